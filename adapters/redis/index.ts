import { consumeWith } from '../../lib/backplane/rate-limiters.js';
import type { Backplane, BackplaneClient, BackplaneConnection } from '../../lib/backplane/types.js';
import { unavailable } from '../../lib/protocol/errors.js';
import lazy from '../../lib/support/lazy.cjs';
import * as rules from '../../lib/support/rules.js';
import { linkTo, type Link, type RedisClient } from './client.js';
import { answersWithin, watchHealth } from './health.js';
import * as scripts from './scripts.js';

export type { RedisClient } from './client.js';

/** How a server uses Redis. */
export interface RedisBackplaneOptions {
  /** Goes before every key and channel, to keep servers apart. Default: `plain-mcp:<the server's name>:`. */
  prefix?: string;
  /** How long one operation may take before its request gets 503. Default 2 s. */
  timeoutMs?: number;
}

/**
 * Lets any request go to any process: sessions, streams, tasks and limits are shared through Redis 6.2 or later.
 *
 * @example
 * defineConfig({ ...config, backplane: redisBackplane(createClient({ url })), secret: process.env.MCP_SECRET });
 */
export function redisBackplane(redis: RedisClient, options: RedisBackplaneOptions = {}): Backplane {
  rules.checkKeys('redisBackplane', options, { prefix: rules.nonEmptyString, timeoutMs: rules.duration });
  const commands = linkTo(redis);
  let users = 0;
  let isOurs = false;

  return {
    connect(client: BackplaneClient): BackplaneConnection {
      const { prefix = `plain-mcp:${client.name}:`, timeoutMs = 2000 } = options;
      const subscriber = linkTo(redis.duplicate());
      const channels = client.channels.map((channel) => prefix + channel);
      const stopWatching = watchHealth(commands, subscriber, { ...client, channels }, timeoutMs);
      users++;
      isOurs = commands.open() || isOurs;
      subscriber.open();
      return {
        ...operations(redis, commands, prefix, timeoutMs),
        async close() {
          stopWatching();
          subscriber.destroy();
          // A client that its owner connected is its owner's to close.
          if (--users === 0 && isOurs) commands.destroy();
        },
      };
    },
  };
}

function operations(
  redis: RedisClient,
  link: Link,
  prefix: string,
  timeoutMs: number,
): Omit<BackplaneConnection, 'close'> {
  // Both packages would queue commands while Redis is down, and requests would hang.
  async function quickly<T>(operation: () => Promise<T>): Promise<T> {
    try {
      if (!link.isReady) throw new Error('The client is not connected.');
      return await answersWithin(operation(), timeoutMs);
    } catch (cause) {
      throw Object.assign(unavailable('The backplane is not available. Try again shortly.'), { cause });
    }
  }
  const run = (script: string, key: string, ...args: (string | number)[]): Promise<unknown> =>
    quickly(() => link.command('EVAL', script, '1', prefix + key, ...args.map(String)));
  const consume = consumeWith((rule) => {
    const storage = { storeClient: redis, useRedisPackage: link.isNodeRedis, keyPrefix: `${prefix}rate` };
    return new (lazy.rateLimiters().RateLimiterRedis)({ ...rule, ...storage });
  });

  return {
    create: async (key, fields, ttlMs) =>
      (await run(scripts.CREATE, key, ttlMs, ...Object.entries(fields).flat())) === 1,
    async read(key) {
      const fields = toPairs(await run(scripts.READ, key));
      return fields.length > 0 ? Object.fromEntries(fields) : undefined;
    },
    async update(key, fields, { ttlMs = '', unless = '' }: { ttlMs?: number | ''; unless?: string } = {}) {
      const changes = Object.entries(fields).flatMap(([name, value]) => [
        value === null ? 'remove' : 'set',
        name,
        value ?? '',
      ]);
      return (await run(scripts.UPDATE, key, ttlMs, unless, ...changes)) === 1;
    },
    delete: async (key, unless = '') => void (await run(scripts.DELETE, key, unless)),
    append: async (key, { sequence, data }, { keepFrom, ttlMs }) =>
      void (await run(scripts.APPEND, key, sequence, data, keepFrom, ttlMs)),
    readLog: async (key, from) =>
      toPairs(await run(scripts.READ_LOG, key, from)).map(([id, data]) => ({
        sequence: Number.parseInt(id, 10),
        data,
      })),
    publish: async (channel, message) =>
      Number(await quickly(() => link.command('PUBLISH', prefix + channel, message))),
    consume: (key, rule) => quickly(() => consume(key, rule)),
  };
}

function toPairs(reply: unknown): [string, string][] {
  const flat = reply as string[];
  return Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index]!, flat[2 * index + 1]!]);
}
