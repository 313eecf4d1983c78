const KiB = 1024;
const MiB = 1024 * KiB;

/** What one server takes on. Each refusal names its key. */
export interface Limits {
  /** Bytes in one message. Default 16 MiB. */
  messageBytes: number;
  /** Nesting of arrays and objects in one message. Default 100. */
  depth: number;
  /** JSON values in one message. Default 500,000. */
  values: number;
  /** Memory held for uploads, running calls and unread output together. Default 256 MiB. */
  bytesInFlight: number;
  /** What a session keeps of its `initialize`: the client's info and capabilities. Default 64 KiB. */
  initializeBytes: number;
  /** Sessions in this process. Default 100,000. */
  sessions: number;
  /** Bytes kept by all sessions together. Default 128 MiB. */
  sessionBytes: number;
  /** Open GET, HTTP+SSE and listen streams. Default 10,000. */
  streams: number;
  /** Calls in flight. Default 10,000. */
  calls: number;
  /** Running tasks. Default 1,000. */
  tasks: number;
  /** Subscriptions of one session or one listen request. Default 1,000. */
  subscriptions: number;
  /** Characters in a resource URI. Default 8,192. */
  uriLength: number;
  /** Size of a sealed `requestState`. Default 1 MiB. */
  stateBytes: number;
  /** Rounds of questions in one call. Default 10. */
  rounds: number;
  /** Validation issues reported at once. Default 20. */
  issues: number;
  /** Notifications waiting for one client to read them. Default 8 MiB. */
  streamBufferBytes: number;
  /** Task records and spent state in the in-memory backplane, and as much again for event logs. Default 256 MiB. */
  storedBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  messageBytes: 16 * MiB,
  depth: 100,
  values: 500_000,
  bytesInFlight: 256 * MiB,
  initializeBytes: 64 * KiB,
  sessions: 100_000,
  sessionBytes: 128 * MiB,
  streams: 10_000,
  calls: 10_000,
  tasks: 1000,
  subscriptions: 1000,
  uriLength: 8192,
  stateBytes: MiB,
  rounds: 10,
  issues: 20,
  streamBufferBytes: 8 * MiB,
  storedBytes: 256 * MiB,
};

/** `limits.calls (10000)`, for a refusal's message. */
export function nameLimit(limits: Limits, key: keyof Limits): string {
  return `limits.${key} (${limits[key]})`;
}
