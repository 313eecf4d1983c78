import type { StdioLimits } from '../../lib/config/types.js';
import { unavailable } from '../../lib/protocol/errors.js';
import { deferred, type Deferred } from '../../lib/support/async.js';

/** Lets so many calls run, and so many more wait. A holder is whatever stands for one call. */
export class Workers {
  readonly #limits: StdioLimits;
  readonly #waiting = new Map<Holder, Deferred<void>>();
  #busy = 0;

  constructor(limits: StdioLimits) {
    this.#limits = limits;
  }

  get isFull(): boolean {
    return this.#busy >= this.#limits.workers && this.#waiting.size >= this.#limits.queueCapacity;
  }

  /** A call that has run before, and paused for its client, is never refused. */
  take(holder: Holder, hasRunBefore: boolean): Promise<void> | undefined {
    if (holder.hasWorker) return undefined;
    if (this.#busy < this.#limits.workers) return this.#assign(holder);
    if (this.isFull && !hasRunBefore) {
      const { workers, queueCapacity } = this.#limits;
      throw unavailable(
        `The server is busy: stdio.workers (${workers}) and stdio.queueCapacity (${queueCapacity}) are full. Try again shortly.`,
      );
    }
    if (!this.#waiting.has(holder)) this.#waiting.set(holder, deferred());
    return this.#waiting.get(holder)!.promise;
  }

  /** Frees the holder's worker, or its place in the queue. */
  release(holder: Holder): void {
    if (!holder.hasWorker) return this.#stopWaiting(holder);
    holder.hasWorker = false;
    this.#busy--;
    if (this.#waiting.size === 0) return;
    const next = this.#waiting.keys().next().value!;
    this.#assign(next);
    this.#stopWaiting(next);
  }

  #assign(holder: Holder): undefined {
    this.#busy++;
    holder.hasWorker = true;
  }

  #stopWaiting(holder: Holder): void {
    this.#waiting.get(holder)?.resolve();
    this.#waiting.delete(holder);
  }
}

export interface Holder {
  hasWorker: boolean;
}
