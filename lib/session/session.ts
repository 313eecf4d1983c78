import type { Settings } from '../config/settings.js';
import type { Call } from '../dispatch/call.js';
import type { Stream } from '../dispatch/channel.js';
import { UI_EXTENSION } from '../protocol/capabilities.js';
import { dialectOf, type Dialect } from '../protocol/dialect.js';
import type { Revision } from '../protocol/revisions.js';
import type { Client, LogLevel, RequestId } from '../protocol/types.js';
import { randomId } from '../support/ids.js';

/** `direct` is a client with a connection of its own to this process, as on stdio. It is never stored or expired. */
export type SessionKind = 'streamable-http' | 'sse' | 'direct';

export interface SessionChange {
  handshake?: { revision: Revision; client: string };
  isInitialized?: true;
  logLevel?: LogLevel;
  subscribe?: string;
  unsubscribe?: string;
}

/** One older client. There may be 100,000 of these, so what most never use stays `undefined`. */
export class Session {
  readonly id: string;
  readonly kind: SessionKind;
  /** The subject that opened it. */
  readonly owner: string | undefined;
  /** Set by `initialize`. */
  dialect: Dialect | undefined;
  /** The client's info and capabilities, kept as text: parsed, they could take twenty times the memory. */
  clientJson = '';
  isInitialized = false;
  /** The client can no longer answer, though its calls may still finish. */
  hasHungUp = false;
  logLevel: LogLevel = 'info';
  subscriptions: Set<string> | undefined;
  activeAt = Date.now();
  /** What it is counted as against `limits.sessionBytes`. */
  countedBytes = 0;
  /** Its calls that are running in this process. */
  calls: Map<RequestId, Call> | undefined;
  /** Its own stream, if this process holds it. */
  stream: Stream | undefined;
  /** With a shared backplane: when the record's life was last renewed, and after which outage it was last read. */
  renewedAt = 0;
  readAfterOutage = 0;

  constructor(kind: SessionKind, owner: string | undefined, id = randomId()) {
    this.id = id;
    this.kind = kind;
    this.owner = owner;
  }

  get client(): Client | undefined {
    return this.clientJson ? (JSON.parse(this.clientJson) as Client) : undefined;
  }

  isOperating({ strictLifecycle }: Settings): boolean {
    return strictLifecycle ? this.isInitialized : this.dialect !== undefined;
  }

  apply({ handshake, isInitialized, logLevel, subscribe, unsubscribe }: SessionChange): void {
    if (handshake) {
      const { revision, client } = handshake;
      this.clientJson = client;
      this.dialect = dialectOf(
        revision,
        !revision.itemMeta && Boolean(this.client!.capabilities.extensions?.[UI_EXTENSION]),
      );
    }
    if (isInitialized) this.isInitialized = true;
    if (logLevel) this.logLevel = logLevel;
    if (subscribe !== undefined) (this.subscriptions ??= new Set()).add(subscribe);
    if (unsubscribe !== undefined) this.subscriptions?.delete(unsubscribe);
  }
}
