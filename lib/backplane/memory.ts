import { DEFAULT_LIMITS } from '../config/limits.js';
import { unavailable } from '../protocol/errors.js';
import lazy from '../support/lazy.cjs';
import { consumeWith } from './rate-limiters.js';
import type { Backplane, BackplaneClient, BackplaneConnection, Fields, LogEntry } from './types.js';

/** What an entry costs beside its text: the map's slot, the objects and the expiry timer. */
const OVERHEAD_BYTES = 400;

type Records = Pick<BackplaneConnection, 'create' | 'read' | 'update' | 'delete'>;
type Logs = Pick<BackplaneConnection, 'append' | 'readLog'>;

/** The default backplane, in plain maps. Give one to several servers in a process and they act as a fleet. */
export function memoryBackplane({ storedBytes = DEFAULT_LIMITS.storedBytes } = {}): Backplane {
  const clients = new Set<BackplaneClient>();
  const stores = {
    ...memoryRecords(storedBytes),
    ...memoryLogs(storedBytes),
    consume: consumeWith((options) => new (lazy.rateLimiters().RateLimiterMemory)(options)),
  };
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
  function store(key: string, fields: Fields, ttl: number): boolean {
    const size = Object.entries(fields).reduce(
      (sum, [name, value]) => sum + name.length + value.length,
      OVERHEAD_BYTES,
    );
    if (records.calculatedSize - (records.info(key)?.size ?? 0) + size > storedBytes) {
      throw unavailable(`The server holds limits.storedBytes (${storedBytes}) already. Try again later.`);
    }
    records.set(key, fields, { size, ttl: Math.max(1, Math.ceil(ttl)) });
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
      return store(key, Object.fromEntries(merged) as Fields, ttlMs ?? records.getRemainingTTL(key));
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
  return {
    async append(key, entry, { keepFrom, ttlMs }) {
      const { entries, size: sizeBefore } = logs.get(key) ?? { entries: [], size: OVERHEAD_BYTES };
      let size = sizeBefore + entry.data.length;
      entries.push(entry);
      while (entries[0]!.sequence < keepFrom) size -= entries.shift()!.data.length;
      logs.set(key, { entries, size }, { size, ttl: ttlMs });
    },
    readLog: async (key, from) => logs.get(key)?.entries.filter(({ sequence }) => sequence >= from) ?? [],
  };
}
