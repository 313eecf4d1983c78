import type { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { DEFAULT_LIMITS } from '../config/limits.js';
import { unavailable } from '../protocol/errors.js';
import lazy from '../support/lazy.cjs';
import type { Backplane, BackplaneClient, BackplaneConnection, Fields, LogEntry } from './types.js';

/** What a record or a log costs beside its text: the map's slot, the objects and the expiry timer. */
const OVERHEAD_BYTES = 400;
const ENTRY_OVERHEAD_BYTES = 64;

type Records = Pick<BackplaneConnection, 'create' | 'read' | 'update' | 'delete'>;
type Logs = Pick<BackplaneConnection, 'append' | 'readLog'>;

/** The default backplane, in plain maps. Give one to several servers of one name and they act as a fleet. */
export function memoryBackplane({ storedBytes = DEFAULT_LIMITS.storedBytes } = {}): Backplane {
  const fleets = new Map<string, Backplane>();
  return {
    connect(client) {
      if (!fleets.has(client.name)) fleets.set(client.name, memoryFleet(storedBytes));
      return fleets.get(client.name)!.connect(client);
    },
  };
}

function memoryFleet(storedBytes: number): Backplane {
  const clients = new Set<BackplaneClient>();
  const stores = { ...memoryRecords(storedBytes), ...memoryLogs(storedBytes), consume: memoryCounters() };
  return {
    connect(client) {
      clients.add(client);
      queueMicrotask(() => client.onStatus(true));
      return {
        ...stores,
        async publish(channel, message) {
          const listeners = [...clients].filter(({ channels }) => channels.includes(channel));
          for (const listener of listeners) queueMicrotask(() => listener.onMessage(message));
          return listeners.length;
        },
        close: async () => void clients.delete(client),
      };
    },
  };
}

function memoryRecords(storedBytes: number): Records {
  const records = new (lazy.lruCache())<string, Fields>({ maxSize: storedBytes, ttlAutopurge: true, ttl: 1 });

  // A record is never evicted to make room: that would let spent state be used again.
  function store(key: string, fields: Fields, ttl: number | undefined): boolean {
    const size = Object.entries(fields).reduce(
      (sum, [name, value]) => sum + name.length + value.length,
      OVERHEAD_BYTES,
    );
    if (records.calculatedSize - (records.info(key)?.size ?? 0) + size > storedBytes) {
      throw unavailable(`The server holds limits.storedBytes (${storedBytes}) already. Try again later.`);
    }
    records.set(key, fields, { size, ttl, noUpdateTTL: ttl === undefined });
    return true;
  }

  function readUnless(key: string, unless?: string): Fields | undefined {
    const record = records.get(key);
    return unless !== undefined && record?.[unless] !== undefined ? undefined : record;
  }

  return {
    create: async (key, fields, ttlMs) => !records.has(key) && store(key, fields, ttlMs),
    read: async (key) => records.get(key),
    async update(key, fields, { ttlMs, unless } = {}) {
      const record = readUnless(key, unless);
      if (!record) return false;
      const merged = Object.entries({ ...record, ...fields }).filter(([, value]) => value !== null);
      return store(key, Object.fromEntries(merged) as Fields, ttlMs);
    },
    async delete(key, unless) {
      if (readUnless(key, unless)) records.delete(key);
    },
  };
}

function memoryLogs(storedBytes: number): Logs {
  const logs = new (lazy.lruCache())<string, { entries: LogEntry[]; size: number }>({
    maxSize: storedBytes,
    ttlAutopurge: true,
    ttl: 1,
  });
  const weigh = ({ data }: LogEntry): number => data.length + ENTRY_OVERHEAD_BYTES;
  /** Readers and writers work near the end of a log, so the search starts there. */
  const indexOf = (entries: LogEntry[], from: number): number =>
    entries.findLastIndex(({ sequence }) => sequence < from) + 1;

  return {
    async append(key, added, { keepFrom, ttlMs }) {
      const log = logs.get(key);
      const entries = log?.entries ?? [];
      let size = log?.size ?? OVERHEAD_BYTES;
      for (const entry of added) {
        if (entry.sequence <= (entries.at(-1)?.sequence ?? -1)) continue;
        entries.push(entry);
        size += weigh(entry);
      }
      while (entries[0] && entries[0].sequence < keepFrom) size -= weigh(entries.shift()!);
      logs.set(key, { entries, size }, { size, ttl: ttlMs });
    },
    async readLog(key, from) {
      const entries = logs.get(key)?.entries ?? [];
      return entries.slice(indexOf(entries, from));
    },
  };
}

function memoryCounters(): BackplaneConnection['consume'] {
  const limiters = new Map<string, RateLimiterMemory>();
  return async (key, { limit, windowMs }) => {
    const rule = `${limit}/${windowMs}`;
    if (!limiters.has(rule)) {
      limiters.set(rule, new (lazy.rateLimiters().RateLimiterMemory)({ points: limit, duration: windowMs / 1000 }));
    }
    return limiters
      .get(rule)!
      .consume(key)
      .then(
        () => 0,
        (refusal: RateLimiterRes) => Math.max(1, refusal.msBeforeNext),
      );
  };
}
