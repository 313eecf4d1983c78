import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Polls until `check` gives something truthy, and gives that. */
export async function until(check, timeoutMs = 10_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Still waiting for: ${check}`);
    await sleep(5);
  }
}

/** A promise that the test resolves, to hold a handler at a known point. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** The error that a promise rejects with. Fails if it resolves. */
export async function rejection(promise) {
  const outcome = await promise.then(
    (value) => ({ value }),
    (error) => ({ error }),
  );
  if ('error' in outcome) return outcome.error;
  throw new Error(`Expected a rejection, got ${JSON.stringify(outcome.value)}`);
}
