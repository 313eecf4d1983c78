import type { Definition } from '../define/types.js';
import { recover } from '../support/async.js';
import { errorFields, type Logger } from '../support/logger.js';

/** A list that clients can watch. */
export type ListName = 'tools' | 'resources' | 'prompts';

export const LIST_NAMES: readonly ListName[] = ['tools', 'resources', 'prompts'];

/** Something that clients may want to hear of. */
export type Change =
  | {
      /** What changed. */
      kind: 'list';
      list: ListName;
      /** Present when only callers who can see one of these may be told. */
      restrictedTo?: readonly Definition[];
    }
  | { kind: 'resource'; uri: string }
  | { kind: 'task'; taskId: string };

/** Long enough to gather a loop of adds, too short for anyone to notice. */
const BURST_MS = 10;

/** The one feed of a server's changes, from which every client's notifications come. */
export class ChangeFeed {
  readonly #subscribers = new Set<(change: Change) => unknown>();
  readonly #logger: Logger;
  readonly #bursts = new Map<ListName, { restrictedTo: Definition[] | undefined }>();

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  /** Says that a list has changed. Name the definition, and callers who cannot see it are not told. */
  listChanged(list: ListName, definition?: Definition): void {
    if (!LIST_NAMES.includes(list)) throw new TypeError(`listChanged takes one of: ${LIST_NAMES.join(', ')}.`);
    if (!this.#bursts.has(list)) {
      this.#bursts.set(list, { restrictedTo: [] });
      setTimeout(() => this.#endBurst(list), BURST_MS).unref();
    }
    const burst = this.#bursts.get(list)!;
    if (definition?.visible || definition?.needsSession) burst.restrictedTo?.push(definition);
    else burst.restrictedTo = undefined;
  }

  /** Says that a resource's contents have changed. */
  resourceUpdated(uri: string): void {
    this.publish({ kind: 'resource', uri });
  }

  /** Sends one change at once. */
  publish(change: Change): void {
    for (const subscriber of this.#subscribers) {
      void recover(
        () => subscriber(change),
        (error) => this.#logger.error(errorFields(error), 'A change subscriber failed.'),
      );
    }
  }

  /** Calls `subscriber` for each change made in this process, until the function it returns is called. */
  subscribe(subscriber: (change: Change) => unknown): () => void {
    this.#subscribers.add(subscriber);
    return () => void this.#subscribers.delete(subscriber);
  }

  #endBurst(list: ListName): void {
    const { restrictedTo } = this.#bursts.get(list)!;
    this.#bursts.delete(list);
    this.publish({ kind: 'list', list, restrictedTo });
  }
}
