// The three things a row can measure. Each fills `samples` on its entries; in a sample, a lower `cost` is better.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FLOOR, OURS } from '../contestants/index.js';
import { runWindow } from '../load/window.js';
import { percentile } from './statistics.js';

const CONCURRENCY = 16;
const FAR_BEHIND = 1.6;

async function inTurn(entries, step) {
  for (const entry of entries) await entry.attempt(step);
}

const rotated = (list, by) => list.map((_, index) => list[(index + by) % list.length]);

/** Only the best peer reaches the table, so those far behind it give up their later rounds. */
function stillInTheRace(entries) {
  const isPeer = ({ contestant }) => contestant.name !== OURS && contestant.name !== FLOOR;
  const lowest = ({ samples }) => Math.min(...samples.map((sample) => sample.cost));
  const best = Math.min(...entries.filter(isPeer).map(lowest));
  return entries.filter((entry) => !isPeer(entry) || lowest(entry) <= best * FAR_BEHIND);
}

async function recordPeakMemory(entry) {
  const before = await entry.server.command('memory');
  await entry.operation(0, 0);
  entry.peakBytes = (await entry.server.command('memory')).peakRss - before.rss;
}

function warmUpPlan(row, { server }, { warmUp }) {
  if (row.heavy) return warmUp.heavy;
  if (row.interface === 'stdio') return warmUp.stdio;
  if (server.warmed.has(row.interface)) return warmUp.row;
  const plan = server.warmed.size === 0 ? warmUp.process : warmUp.interface;
  server.warmed.add(row.interface);
  return plan;
}

async function sampleCost({ server, operation, samples }, window) {
  const before = await server.command('cpuMicros');
  const { count, elapsedMs, latencies } = await runWindow(operation, window);
  const cpuMicros = (await server.command('cpuMicros')) - before;
  samples.push({ cost: cpuMicros / count, perSecond: (count * 1000) / elapsedMs, p99Ms: percentile(latencies, 0.99) });
}

async function saveProfile({ server, operation }, row, concurrency) {
  const file = join(tmpdir(), `plain-mcp-${row.name.replaceAll(/\W+/g, '-')}-${process.pid}.cpuprofile`);
  await server.command('startProfile');
  await runWindow(operation, { concurrency, ms: 3000 });
  await server.command('saveProfile', file);
  console.error(`Profile: ${file}`);
}

/** Server CPU for each operation, in microseconds. */
async function cost(entries, row, pace) {
  const concurrency = row.heavy ? 1 : CONCURRENCY;
  const ms = row.headline ? pace.headlineWindowMs : pace.windowMs;
  await Promise.all(entries.map((entry) => entry.attempt(() => entry.open())));
  if (row.recordsPeakMemory) await inTurn(entries, recordPeakMemory);
  await inTurn(entries, (entry) => runWindow(entry.operation, { concurrency, ...warmUpPlan(row, entry, pace) }));
  for (let round = 0; round < pace.rounds; round++) {
    const racing = round === 0 ? entries : stillInTheRace(entries);
    await inTurn(rotated(racing, round), (entry) => sampleCost(entry, { concurrency, ms }));
  }
  // In a window of its own, because profiling adds CPU time.
  const profiled = entries.filter(({ contestant }) => pace.profile && contestant.name === OURS);
  await inTurn(profiled, (entry) => saveProfile(entry, row, concurrency));
}

/** Time from spawning the process to its first result, in microseconds. */
async function startUp(entries, _row, pace) {
  for (let round = 0; round < pace.starts; round++) {
    await inTurn(rotated(entries, round), async (entry) => {
      const start = performance.now();
      await entry.open();
      await entry.operation(round, 0);
      entry.samples.push({ cost: (performance.now() - start) * 1000 });
      await entry.close();
    });
  }
}

/** Heap that each operation leaves behind, in bytes. */
async function idleHeap(entries, _row, pace) {
  await inTurn(entries, async (entry) => {
    await entry.open();
    // The first batch keeps compiled code and connections out of the difference.
    await runWindow(entry.operation, { concurrency: CONCURRENCY, ...pace.heapBatch });
    const before = await entry.server.command('memory');
    const { count } = await runWindow(entry.operation, { concurrency: CONCURRENCY, ...pace.heapBatch });
    const after = await entry.server.command('memory');
    entry.samples.push({ cost: (after.heapUsed - before.heapUsed) / count });
  });
}

export const measures = { cost, startUp, idleHeap };
