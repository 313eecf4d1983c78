// The server under stress, with every limit at its default. Its parent steers it over IPC.
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from 'plain-mcp/express';
import { z } from 'zod';

const counts = { running: 0, aborted: 0, sessionsEnded: 0, flooded: 0, errorsLogged: 0 };
let peakHeap = 0;
let isFlooding = false;

function counted(work) {
  return async (args, ctx, ...[notify]) => {
    counts.running++;
    try {
      return await work(args, ctx, notify);
    } finally {
      counts.running--;
      if (ctx.signal.aborted) counts.aborted++;
    }
  };
}

const input = z.object({ tag: z.string(), waitMs: z.number() });
const BLOCK = 'x'.repeat(16 * 1024);

const tools = [
  { name: 'echo', input, handler: counted(({ tag, waitMs }) => (waitMs ? sleep(waitMs, tag) : tag)) },
  {
    name: 'stream',
    input,
    streaming: true,
    handler: counted(async ({ tag, waitMs }, _ctx, notify) => {
      await notify.progress(1, 1, tag);
      return waitMs ? sleep(waitMs, tag) : tag;
    }),
  },
  {
    name: 'flood',
    input: z.object({ awaits: z.boolean(), count: z.int().default(Number.MAX_SAFE_INTEGER) }),
    streaming: true,
    handler: counted(async ({ awaits, count }, { signal }, notify) => {
      while (!isFlooding) await sleep(50);
      for (let step = 1; step <= count && !signal.aborted; step++) {
        const sent = notify.progress(step, undefined, BLOCK);
        counts.flooded++;
        if (awaits) await sent;
        else if (step % 8 === 0) await sleep(1);
      }
      return 'flooded';
    }),
  },
];

const { url, server } = await serve(
  {
    name: 'stress',
    version: '1.0.0',
    tools,
    resources: [{ name: 'note', uriTemplate: 'note://{id}', handler: () => 'text' }],
    onSessionEnded: () => counts.sessionsEnded++,
    logger: { info() {}, warn() {}, error: (...args) => (counts.errorsLogged++, console.error(...args)) },
  },
  { port: 0 },
);

const realNow = Date.now;
let skippedMs = 0;
Date.now = () => realNow() + skippedMs;
setInterval(() => (peakHeap = Math.max(peakHeap, process.memoryUsage().heapUsed)), 50);

const commands = {
  url: () => url,
  counts: () => counts,
  skipMinutes: (minutes) => (skippedMs += minutes * 60_000),
  setFlooding: (value) => (isFlooding = value),
  announce(count) {
    for (let id = 0; id < count; id++) server.resources.resourceUpdated(`note://${id}`);
  },
  takePeakHeap: () => [peakHeap, (peakHeap = 0)][0],
  async heap() {
    // Closed sockets are freed over a few collections.
    for (let round = 0; round < 3; round++) await sleep(100).then(() => globalThis.gc());
    return process.memoryUsage().heapUsed;
  },
};

process.on('message', async ({ name, argument }) => process.send({ answer: await commands[name](argument) }));
process.on('disconnect', () => process.exit());
process.send({});
