import { FORMAT, checkFormat } from '../backplane/format.js';
import type { LogEntry } from '../backplane/types.js';
import type { Core } from '../core.js';
import type { Stream } from '../dispatch/channel.js';
import { deferred, sleep, type MaybePromise } from '../support/async.js';
import { randomId } from '../support/ids.js';

/** `o` opens a log; `m` is a message; `z` is the last entry, a reply or nothing. */
type EventKind = 'o' | 'm' | 'z';

export interface LoggedEvent {
  sequence: number;
  kind: EventKind;
  /** The id of the call, as JSON. Every entry has it, because the oldest are dropped. */
  requestId: string;
  json: string;
}

/** A call's stream, or the session's own. The first letter of a stream's id says which. */
export const CALL_STREAM = 'c';
export const SESSION_STREAM = 's';

/** More than this on its way to the backplane, and an awaited notifier waits. */
const PENDING_BYTES = 256 * 1024;

const RETRY_MS = 250;
/** A write that fails this often with no outage to explain it is given up. */
const MOST_REFUSALS = 3;

export function newStreamId(kind: typeof CALL_STREAM | typeof SESSION_STREAM): string {
  return kind + randomId();
}

/** The session's id is part of the key, so no event id can reach another session's log. */
export function logKey(sessionId: string, streamId: string): string {
  return `log:${sessionId}:${streamId}`;
}

export function eventId(streamId: string, sequence: number): string {
  return `${streamId}.${sequence}`;
}

export function readEvent({ sequence, data }: LogEntry): LoggedEvent {
  checkFormat(data[0]);
  const end = data.indexOf('\n');
  return { sequence, kind: data[1] as EventKind, requestId: data.slice(2, end), json: data.slice(end + 1) };
}

/** A stream whose events also go into a log, so that it outlives its connection. */
export class LoggedStream implements Stream {
  readonly key: string;
  /** The reply came while no connection was there to take it. */
  hasUnsentReply = false;
  /** Called after events are stored, once a reader follows the log. */
  onStored: (() => void) | undefined;
  readonly #core: Core;
  readonly #streamId: string;
  readonly #requestId: string;
  #connection: Stream | undefined;
  #sequence = -1;
  /** Messages that came before the stream was started. */
  #early: string[] | undefined = [];
  readonly #started = deferred();
  /** The sizes of the events that the log keeps, oldest first. */
  readonly #sizes: number[] = [];
  #keptBytes = 0;
  /** The next write: what has been sent since the last one began. */
  readonly #pending: LogEntry[] = [];
  #pendingBytes = 0;
  #stored: Promise<void> = Promise.resolve();

  constructor(core: Core, sessionId: string, streamId: string, connection: Stream, requestId = '') {
    this.#core = core;
    this.key = logKey(sessionId, streamId);
    this.#streamId = streamId;
    this.#requestId = requestId;
    this.#connection = connection;
  }

  get isAttached(): boolean {
    return this.#connection?.isAttached === true;
  }

  /** Starts a new log. A primed client gets an empty event, whose id lets it resume before any message has come. */
  open(isPrimed: boolean): void {
    this.#store('o', '');
    if (isPrimed) void this.#connection?.send('', true, eventId(this.#streamId, 0));
    this.continueAfter(0, []);
  }

  /** Goes on with a log that holds `events`, for a client that has had everything up to `sequence`. */
  continueAfter(sequence: number, events: LoggedEvent[]): void {
    this.#sequence = Math.max(sequence, events.at(-1)?.sequence ?? 0);
    for (const { json } of events) this.#count(json.length);
    const early = this.#early!;
    this.#early = undefined;
    this.#started.resolve();
    // While a stream changes hands, its old holder logs the same messages that the new one is keeping back.
    const replayed = events.filter((event) => event.sequence > Math.max(sequence, this.#sequence - early.length));
    for (const json of early) {
      const twin = replayed.findIndex((event) => event.json === json);
      if (twin === -1) void this.send(json);
      else replayed.splice(twin, 1);
    }
  }

  /** The stream will never start, so its successor need not wait for it. */
  failToStart(): void {
    this.#started.resolve();
  }

  send(json: string): MaybePromise<void> {
    if (this.#early) return void this.#early.push(json);
    this.#store('m', json);
    const behind = this.#connection?.send(json, false, eventId(this.#streamId, this.#sequence));
    return behind ?? (this.#pendingBytes > PENDING_BYTES && this.#core.cluster.isOnline ? this.#stored : undefined);
  }

  /** Ends the log, with a reply or without. */
  finish(json = ''): Promise<void> {
    this.#store('z', json);
    this.hasUnsentReply = json !== '' && !this.isAttached;
    if (json) void this.#connection?.send(json, true, eventId(this.#streamId, this.#sequence));
    return this.close();
  }

  /** Lets go of the connection; the log goes on. Resolves once all that was sent is stored. */
  close(): Promise<void> {
    void this.#connection?.close();
    this.#connection = undefined;
    // One that is overtaken as it starts still has to log what it kept back, before its successor reads the log.
    return this.#early ? this.#started.promise.then(() => this.#stored) : this.#stored;
  }

  #store(kind: EventKind, json: string): void {
    if (this.#pending.length === 0) this.#stored = this.#stored.then(() => this.#write());
    this.#pending.push({ sequence: ++this.#sequence, data: `${FORMAT}${kind}${this.#requestId}\n${json}` });
    this.#pendingBytes += json.length;
    this.#count(this.#requestId.length + json.length);
    // What the log would drop anyway need not wait for it.
    while (this.#pending.length > this.#sizes.length) this.#pending.shift();
  }

  /** Waits out an outage. If it gives up, the connection still had the events, and a reader is told of the gap. */
  async #write(): Promise<void> {
    const { cluster, settings } = this.#core;
    const { maxAgeMs } = settings.resumable!;
    const entries = this.#pending.splice(0);
    const options = { keepFrom: this.#sequence + 1 - this.#sizes.length, ttlMs: maxAgeMs };
    const staleAt = Date.now() + maxAgeMs;
    this.#pendingBytes = 0;
    for (let refusals = 0; ; await sleep(RETRY_MS)) {
      try {
        await cluster.backplane.append(this.key, entries, options);
        return this.onStored?.();
      } catch {
        if (this.#core.isClosed || Date.now() > staleAt || (cluster.isOnline && ++refusals === MOST_REFUSALS)) return;
      }
    }
  }

  #count(size: number): void {
    this.#sizes.push(size);
    this.#keptBytes += size;
    while (this.#keptBytes > this.#core.settings.resumable!.maxBytes && this.#sizes.length > 1) {
      this.#keptBytes -= this.#sizes.shift()!;
    }
  }
}
