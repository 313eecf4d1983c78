import { nameLimit, type Limits } from '../config/limits.js';
import { unavailable, type McpError } from '../protocol/errors.js';
import type { Call } from './call.js';

/** A handler that ignores its signal still holds memory, but one that never returns must not hold its place for ever. */
const ABANDONED_CALL_MS = 60_000;

/** What the server is holding now, against its limits. */
export class Load {
  readonly limits: Limits;
  /** Calls that have not been answered yet. Listens are not among them. */
  readonly running = new Set<Call>();
  /** Output that clients have not read yet. */
  unsentBytes = 0;
  readonly #unreadReplies = new Set<() => void>();
  #heldBytes = 0;
  #calls = 0;
  #streams = 0;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  get isFull(): boolean {
    return this.#heldBytes + this.unsentBytes > this.limits.bytesInFlight;
  }

  /** Every call is answered and every answer read. */
  get isIdle(): boolean {
    return this.running.size === 0 && this.unsentBytes === 0;
  }

  /** Throws unless there is room for one more call. */
  admit(weight: number): void {
    if (this.#calls >= this.limits.calls) throw this.refusal('calls');
    this.#checkRoom(weight);
  }

  reserve(bytes: number): void {
    this.#checkRoom(bytes);
    this.#heldBytes += bytes;
  }

  release(bytes: number): void {
    this.#heldBytes -= bytes;
  }

  /** Counts a call until its work has settled. */
  hold(call: Call, work: Promise<void>): void {
    let isHeld = true;
    let timer: NodeJS.Timeout | undefined;
    const letGo = (): void => {
      clearTimeout(timer);
      if (!isHeld) return;
      isHeld = false;
      this.#calls--;
      this.#heldBytes -= call.request.weight;
    };
    this.#calls++;
    this.#heldBytes += call.request.weight;
    this.running.add(call);
    call.onEnd(() => {
      this.running.delete(call);
      if (call.abortReason && isHeld) timer = setTimeout(letGo, ABANDONED_CALL_MS).unref();
    });
    work.then(letGo, letGo);
  }

  /** Counts a stream until the function it returns is called. */
  openStream(): () => void {
    if (this.#streams >= this.limits.streams) throw this.refusal('streams');
    this.#streams++;
    return () => void this.#streams--;
  }

  /** Counts a finished reply until the function it returns is called. `drop` gives up on its reader. */
  holdUnread(bytes: number, drop: () => void): () => void {
    this.unsentBytes += bytes;
    this.#unreadReplies.add(drop);
    return () => {
      this.unsentBytes -= bytes;
      this.#unreadReplies.delete(drop);
    };
  }

  dropUnread(): void {
    for (const drop of this.#unreadReplies) drop();
  }

  refusal(limit: keyof Limits): McpError {
    return unavailable(`The server is busy: it is at ${nameLimit(this.limits, limit)}. Try again shortly.`);
  }

  #checkRoom(bytes: number): void {
    if (this.#heldBytes + this.unsentBytes + bytes > this.limits.bytesInFlight) throw this.refusal('bytesInFlight');
  }
}
