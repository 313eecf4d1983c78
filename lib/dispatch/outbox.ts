import { deferred, type Deferred } from '../support/async.js';
import type { Load } from './load.js';

/** What an outbox needs of stdout or an HTTP response. */
export interface Sink {
  readonly writableLength: number;
  write(chunk: string | Buffer): boolean;
  on(event: 'drain', listener: () => void): unknown;
}

const BATCH_LENGTH = 64 * 1024;
const LONG_TEXT_LENGTH = 4 * BATCH_LENGTH;

/** Joins the writes of one tick into one, and keeps count of what the reader has left unread. */
export class Outbox {
  readonly #sink: Sink;
  readonly #load: Load;
  #batch = '';
  #isClosed = false;
  #hearsDrain = false;
  #drained: Deferred<void> | undefined;
  /** What was written since the reader fell behind, by senders that did not wait for it. */
  #backlog = 0;
  #countedBytes = 0;

  constructor(sink: Sink, load: Load) {
    this.#sink = sink;
    this.#load = load;
  }

  /** Pending for as long as the reader is behind. */
  get drained(): Promise<void> | undefined {
    return this.#drained?.promise;
  }

  /** The reader is so far behind that writing more would only grow our memory. */
  get isOverflowing(): boolean {
    if (!this.#drained) return false;
    const unread = this.#sink.writableLength;
    return (
      Math.min(this.#backlog, unread) > this.#load.limits.streamBufferBytes ||
      (unread > BATCH_LENGTH && this.#load.isFull)
    );
  }

  write(text: string, isPaced: boolean): void {
    if (this.#isClosed) return;
    if (this.#drained && !isPaced) this.#backlog += Buffer.byteLength(text);
    if (this.#batch === '') process.nextTick(this.flush);
    this.#batch += text;
    if (this.#batch.length >= BATCH_LENGTH) this.flush();
  }

  writeBytes(bytes: Buffer): void {
    this.flush();
    this.#pass(bytes);
  }

  readonly flush = (): void => {
    if (this.#batch === '') return;
    const batch = this.takeBatch();
    const mayWait = this.#drained !== undefined || batch.length > LONG_TEXT_LENGTH;
    // A sink keeps text that has to wait on the heap, and counts it in characters.
    this.#pass(mayWait ? Buffer.from(batch) : batch);
  };

  /** What has not been passed to the sink yet, for a caller that writes it itself. */
  takeBatch(): string {
    const batch = this.#batch;
    this.#batch = '';
    return batch;
  }

  close(): void {
    this.#isClosed = true;
    this.#batch = '';
    this.#caughtUp();
  }

  #pass(chunk: string | Buffer): void {
    if (this.#isClosed || this.#sink.write(chunk)) return;
    if (!this.#hearsDrain) this.#sink.on('drain', () => this.#caughtUp());
    this.#hearsDrain = true;
    this.#drained ??= deferred();
    this.#count(this.#sink.writableLength);
  }

  #caughtUp(): void {
    this.#count(0);
    this.#backlog = 0;
    this.#drained?.resolve();
    this.#drained = undefined;
  }

  #count(unread: number): void {
    this.#load.unsentBytes += unread - this.#countedBytes;
    this.#countedBytes = unread;
  }
}
