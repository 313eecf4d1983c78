// Tells whether code is running inside a `once`, even after an await. A question there could never be answered:
// the round waits for the value, and the value would wait for the round.
import { AsyncLocalStorage } from 'node:async_hooks';

const storage = new AsyncLocalStorage<symbol>();
let running = 0;

export async function computeFor(owner: symbol, compute: () => unknown): Promise<unknown> {
  running++;
  try {
    // Awaited inside, so that returning a question counts as waiting for it.
    return await storage.run(owner, async () => await compute());
  } finally {
    // Before Node 24, a storage that is left on slows every promise in the process.
    if (--running === 0) storage.disable();
  }
}

export function isComputingFor(owner: symbol): boolean {
  return storage.getStore() === owner;
}
