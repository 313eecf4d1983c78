import type { BackplaneClient } from '../../lib/backplane/types.js';
import { withTimeout } from '../../lib/support/async.js';
import type { Link } from './client.js';

/** A connection can die without closing, so silence is checked too. */
const CHECK_MS = 2000;
const GRACE_MS = 50;

/** Subscribes, and reports whether both connections work, until the function it returns is called. */
export function watchHealth(commands: Link, subscriber: Link, client: BackplaneClient, timeoutMs: number): () => void {
  let isSubscribed = false;
  let isStopped = false;
  let disconnects = 0;

  async function probe(): Promise<boolean> {
    if (!isSubscribed) await subscriber.subscribe([...client.channels], (message) => client.onMessage(message));
    isSubscribed = true;
    // The answer to this ping comes after that to the resubscription, so from then on no message is missed.
    await Promise.all([subscriber.command('PING'), commands.command('PING')]);
    return true;
  }

  async function check(): Promise<void> {
    if (!commands.isReady || !subscriber.isReady) {
      disconnects++;
      return client.onStatus(false);
    }
    const disconnectsBefore = disconnects;
    const isOnline = await answersWithin(probe(), timeoutMs).catch((error: unknown) => {
      if (!isStopped) client.onError(error);
      return false;
    });
    if (!isStopped && disconnects === disconnectsBefore) client.onStatus(isOnline);
  }

  function onEvent(error?: unknown): void {
    if (error instanceof Error) client.onError(error);
    void check();
  }

  const timer = setInterval(onEvent, CHECK_MS).unref();
  const unwatch = [commands.watch(onEvent), subscriber.watch(onEvent)];
  return () => {
    isStopped = true;
    clearInterval(timer);
    for (const stop of unwatch) stop();
  };
}

/** Rejects after `ms`, but first lets in a reply that arrived while this process itself was busy. */
export async function answersWithin<T>(reply: Promise<T>, ms: number): Promise<T> {
  const late = Symbol('late');
  const first = await withTimeout<T | typeof late>(reply, ms, () => late);
  if (first !== late) return first;
  return withTimeout(reply, GRACE_MS, () => {
    throw new Error(`Redis did not answer within ${ms} ms.`);
  });
}
