import { FORMAT, checkFormat } from '../backplane/format.js';
import type { LogEntry } from '../backplane/types.js';
import type { Core } from '../core.js';
import type { Stream } from '../dispatch/channel.js';
import { ignore, type MaybePromise } from '../support/async.js';
import { randomId } from '../support/ids.js';

/** `o` opens a log and holds its request's id, if any; `m` is a message; `z` is the last entry, a reply or nothing. */
type EventKind = 'o' | 'm' | 'z';

export interface LoggedEvent {
  sequence: number;
  kind: EventKind;
  json: string;
}

/** A call's stream, or the session's own. The first letter of a stream's id says which. */
export const CALL_STREAM = 'c';
export const SESSION_STREAM = 's';

/** More than this on its way to the backplane, and an awaited notifier waits. */
const PENDING_BYTES = 256 * 1024;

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
  return { sequence, kind: data[1] as EventKind, json: data.slice(2) };
}

/** A stream whose events also go into a log, so that it outlives its connection. */
export class LoggedStream implements Stream {
  readonly key: string;
  /** Called after each event is stored, once a reader follows the log. */
  onStored: (() => void) | undefined;
  readonly #core: Core;
  readonly #streamId: string;
  #connection: Stream | undefined;
  #sequence = -1;
  /** Messages that came before the stream was started. */
  #early: string[] | undefined = [];
  /** The sizes of the events that the log keeps, oldest first. */
  readonly #sizes: number[] = [];
  #keptBytes = 0;
  #pendingBytes = 0;
  #stored: Promise<void> = Promise.resolve();

  constructor(core: Core, sessionId: string, streamId: string, connection: Stream) {
    this.#core = core;
    this.key = logKey(sessionId, streamId);
    this.#streamId = streamId;
    this.#connection = connection;
  }

  get isAttached(): boolean {
    return this.#connection?.isAttached === true;
  }

  /** Starts a new log. A primed client gets an empty event, whose id lets it resume before any message has come. */
  open(isPrimed: boolean, requestIdJson = ''): void {
    this.#store('o', requestIdJson);
    if (isPrimed) void this.#connection?.send('', true, eventId(this.#streamId, 0));
    this.continueAfter(0);
  }

  /** Goes on with a log that ends at `sequence` and keeps events of these sizes. */
  continueAfter(sequence: number, sizes: number[] = []): void {
    this.#sequence = sequence;
    for (const size of sizes) this.#count(size);
    const early = this.#early!;
    this.#early = undefined;
    for (const json of early) void this.send(json);
  }

  send(json: string): MaybePromise<void> {
    if (this.#early) return void this.#early.push(json);
    this.#store('m', json);
    const behind = this.#connection?.send(json, false, eventId(this.#streamId, this.#sequence));
    return behind ?? (this.#pendingBytes > PENDING_BYTES ? this.#stored : undefined);
  }

  /** Ends the log, with a reply or without. */
  finish(json = ''): Promise<void> {
    this.#store('z', json);
    if (json) void this.#connection?.send(json, true, eventId(this.#streamId, this.#sequence));
    return this.close();
  }

  /** Lets go of the connection; the log goes on. Resolves once all that was sent is stored. */
  close(): Promise<void> {
    void this.#connection?.close();
    this.#connection = undefined;
    return this.#stored;
  }

  #store(kind: EventKind, json: string): void {
    const { cluster, settings } = this.#core;
    const entry = { sequence: ++this.#sequence, data: FORMAT + kind + json };
    this.#count(json.length);
    this.#pendingBytes += json.length;
    const options = { keepFrom: entry.sequence + 1 - this.#sizes.length, ttlMs: settings.resumable!.maxAgeMs };
    // If storing fails the connection still has the event, and a reader is told of the gap.
    this.#stored = cluster.backplane
      .append(this.key, entry, options)
      .catch(ignore)
      .then(() => {
        this.#pendingBytes -= json.length;
        this.onStored?.();
      });
  }

  #count(size: number): void {
    this.#sizes.push(size);
    this.#keptBytes += size;
    while (this.#keptBytes > this.#core.settings.resumable!.maxBytes && this.#sizes.length > 1)
      this.#keptBytes -= this.#sizes.shift()!;
  }
}
