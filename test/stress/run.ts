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

// The warm-up gets the code compiled, and fills the pool of 1,000 HTTP parsers that Node keeps for good.
const SCENARIOS = [
  { scenario: sessions, count: 100_000, warmUp: 2000 },
  { scenario: streams, count: 5000, warmUp: 1000 },
  { scenario: stalledReaders, count: 1000, warmUp: 20 },
  { scenario: calls, count: 200_000, warmUp: 10_000 },
];
const MOST_GROWTH = 0.1;
/** Twice `limits.bytesInFlight`. A server that held on to what stalled readers leave would run out of it. */
const HEAP_LIMIT_MIB = 512;

const scale = Number(parseArgs({ options: { scale: { type: 'string', default: '1' } } }).values.scale);
assert.ok(scale > 0 && scale <= 1, '--scale must be above 0 and at most 1.');

const execArgv = ['--import', 'tsx', '--expose-gc', `--max-old-space-size=${HEAP_LIMIT_MIB}`];
const child = fork(new URL('server.ts', import.meta.url), { execArgv });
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
for (const { scenario, warmUp } of SCENARIOS) await scenario(target, warmUp);
const before = await heapAtRest();
console.log(`Heap after the warm-up: ${mib(before)}`);

let after;
for (const { scenario, count } of SCENARIOS) {
  await ask('takePeakHeap');
  const { outcome, heldHeap }: any = await scenario(target, Math.ceil(count * scale));
  const peak = await ask('takePeakHeap');
  after = await heapAtRest();
  console.log(`${scenario.name}: ${outcome}`);
  console.log(`  heap: ${mib(peak)} at its peak, ${heldHeap ? `${mib(heldHeap)} held, ` : ''}${mib(after)} afterwards`);
}

const growth = after / before - 1;
console.log(`The heap has changed by ${(growth * 100).toFixed(1)}% since the warm-up.`);
assert.equal((await ask('counts')).errorsLogged, 0, 'The server logged errors.');
assert.ok(growth <= MOST_GROWTH, `That is more than ${MOST_GROWTH * 100}%.`);
child.disconnect();
