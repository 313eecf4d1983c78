import type { Backplane, BackplaneClient, BackplaneConnection } from '../../lib/backplane/types.js';
import { unavailable } from '../../lib/protocol/errors.js';
import { ignore } from '../../lib/support/async.js';
import * as rules from '../../lib/support/rules.js';
import { linkTo, type RedisClient } from './client.js';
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
      const channelOf = (channel: string): string => commands.channelPrefix + prefix + channel;
      let isOnline = false;
      const onStatus = (status: boolean): void => client.onStatus((isOnline = status));
      const channels = client.channels.map(channelOf);
      const stopWatching = watchHealth(commands, subscriber, { ...client, channels, onStatus }, timeoutMs);
      users++;
      isOurs = commands.open() || isOurs;
      subscriber.open();

      async function send(name: string, args: string[]): Promise<unknown> {
        // Both packages would queue commands while Redis is down, and requests would hang.
        if (!isOnline) throw notAvailable();
        return answersWithin(commands.command(name, args), timeoutMs).catch((cause: unknown) => {
          client.onError(cause);
          throw notAvailable();
        });
      }

      return {
        ...operations((script, key, args = []) =>
          send('EVAL', [script, '1', commands.keyPrefix + prefix + key, ...args.map(String)]),
        ),
        publish: async (channel, message) => Number(await send('PUBLISH', [channelOf(channel), message])),
        async close() {
          stopWatching();
          // Redis answers in order, so once this is back, the last announcements have gone out.
          const flushed = send('PING', []).catch(ignore);
          isOnline = false;
          await flushed;
          subscriber.destroy();
          // A client that its owner connected is its owner's to close.
          if (--users > 0 || !isOurs) return;
          isOurs = false;
          commands.destroy();
        },
      };
    },
  };
}

function notAvailable(): Error {
  return unavailable('The backplane is not available. Try again shortly.');
}

function operations(
  run: (script: string, key: string, args?: (string | number)[]) => Promise<unknown>,
): Omit<BackplaneConnection, 'publish' | 'close'> {
  return {
    create: async (key, fields, ttlMs) =>
      (await run(scripts.CREATE, key, [ttlMs, ...Object.entries(fields).flat()])) === 1,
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
      return (await run(scripts.UPDATE, key, [ttlMs, unless, ...changes])) === 1;
    },
    delete: async (key, unless = '') => void (await run(scripts.DELETE, key, [unless])),
    async append(key, entries, { keepFrom, ttlMs }) {
      await run(scripts.APPEND, key, [keepFrom, ttlMs, ...entries.flatMap(({ sequence, data }) => [sequence, data])]);
    },
    readLog: async (key, from) =>
      toPairs(await run(scripts.READ_LOG, key, [from])).map(([id, data]) => ({
        sequence: Number.parseInt(id, 10),
        data,
      })),
    consume: async (key, { limit, windowMs }) =>
      Number(await run(scripts.CONSUME, `rate:${limit}/${windowMs}:${key}`, [limit, windowMs])),
  };
}

function toPairs(reply: unknown): [string, string][] {
  const flat = reply as string[];
  return Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index]!, flat[2 * index + 1]!]);
}
