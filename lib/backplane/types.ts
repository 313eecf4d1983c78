import type { RateLimit } from '../define/types.js';

/** A record's fields. Each is written by itself, so two processes do not overwrite each other's changes. */
export type Fields = Record<string, string>;

/** One event of a resumable stream. */
export interface LogEntry {
  /** Its place in the stream, from 0. */
  sequence: number;
  /** What the core stores there. */
  data: string;
}

/** What a server gives the backplane when it connects. */
export interface BackplaneClient {
  /** The server's name, from which a backplane can keep different servers apart. */
  name: string;
  /** The bus channels to listen on. */
  channels: readonly string[];
  /** Takes each message from those channels, in order. */
  onMessage(message: string): void;
  /** Told `true` once messages flow, and `false` whenever some may be missed. */
  onStatus(isOnline: boolean): void;
  /** Told why a connection or an operation failed, for the server's log. Clients never see the cause. */
  onError(cause: unknown): void;
}

/** One server's use of a backplane. An operation that cannot be done rejects with `ErrorCode.Unavailable`. */
export interface BackplaneConnection {
  /** Stores a record unless the key is taken, and tells which. */
  create(key: string, fields: Fields, ttlMs: number): Promise<boolean>;
  /** The record, unless it has expired. */
  read(key: string): Promise<Fields | undefined>;
  /** Sets fields, and removes those given as `null`. `false` if the record is gone or has the field `unless`. */
  update(
    key: string,
    fields: Record<string, string | null>,
    options?: { ttlMs?: number; unless?: string },
  ): Promise<boolean>;
  /** Removes a record, unless it has the field `unless`. */
  delete(key: string, unless?: string): Promise<void>;
  /** Adds the entries that come after a log's last, drops those before `keepFrom`, and restarts its time to live. */
  append(key: string, entries: readonly LogEntry[], options: { keepFrom: number; ttlMs: number }): Promise<void>;
  /** A log's entries from a sequence number on. */
  readLog(key: string, from: number): Promise<LogEntry[]>;
  /** Sends to every listener of a channel, and tells how many there were. */
  publish(channel: string, message: string): Promise<number>;
  /** Counts one call, and gives the milliseconds until it would be allowed: 0 if it is. */
  consume(key: string, rule: RateLimit): Promise<number>;
  /** Stops listening. Records stay. */
  close(): Promise<void>;
}

/** What the processes of one server share: records that expire, event logs, counters and a bus. */
export interface Backplane {
  /** Called once by each server that uses the backplane. */
  connect(client: BackplaneClient): BackplaneConnection;
}
