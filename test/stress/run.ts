// `npm run stress`, or `npm run stress -- --scale 0.05` for a quick run. It fails on a crossed or lost reply, or a leak.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { calls } from './calls.js';
import { agent } from './client.js';
import { sessions } from './sessions.js';
import { stalledReaders } from './stalled-readers.js';
import { streams } from './streams.js';

const SCENARIOS = [
  [sessions, 100_000],
  [streams, 5000],
  [stalledReaders, 1000],
  [calls, 200_000],
] as const;
const WARM_UP_SCALE = 0.02;
const MOST_GROWTH = 0.1;

const scale = Number(parseArgs({ options: { scale: { type: 'string', default: '1' } } }).values.scale);
assert.ok(scale > 0 && scale <= 1, '--scale must be above 0 and at most 1.');

const child = fork(new URL('server.ts', import.meta.url), { execArgv: ['--import', 'tsx', '--expose-gc'] });
child.on('exit', (code, signal) => assert.equal(code, 0, `The server stopped with ${code ?? signal}.`));
await once(child, 'message');

async function ask(name, argument?) {
  child.send({ name, argument });
  return (await once(child, 'message'))[0].answer;
}

/** Idle connections are the client's to close, and are no leak. */
function heapAtRest() {
  agent.destroy();
  return ask('heap');
}

const mib = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
const target = { url: await ask('url'), ask };

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`);
for (const [scenario, count] of SCENARIOS) await scenario(target, Math.ceil(count * WARM_UP_SCALE));
const before = await heapAtRest();
console.log(`Heap after the warm-up: ${mib(before)}`);

let after;
for (const [scenario, count] of SCENARIOS) {
  await ask('takePeakHeap');
  const { outcome, heldHeap }: any = await scenario(target, Math.ceil(count * scale));
  const peak = await ask('takePeakHeap');
  after = await heapAtRest();
  console.log(`${scenario.name}: ${outcome}`);
  console.log(`  heap: ${mib(peak)} at its peak, ${heldHeap ? `${mib(heldHeap)} held, ` : ''}${mib(after)} afterwards`);
}

const growth = after / before - 1;
console.log(`The heap ended ${(growth * 100).toFixed(1)}% above where it began.`);
assert.equal((await ask('counts')).errorsLogged, 0, 'The server logged errors.');
assert.ok(growth <= MOST_GROWTH, `That is more than ${MOST_GROWTH * 100}%.`);
child.disconnect();
