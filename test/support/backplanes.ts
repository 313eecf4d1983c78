// The backplanes that one behaviour suite runs on, and fleets of servers in this process that share one.
import { Redis } from 'ioredis';
import { memoryBackplane } from 'plain-mcp';
import { redisBackplane } from 'plain-mcp/redis';
import { createClient } from 'redis';
import { afterTest } from './cleanup.js';
import { describeRedis, startRedis } from './redis.js';
import { startHttp } from './server.js';

export const SECRET = 'a secret that only these tests use, 0123456789';

/** The clients that a user may pass. A connected one is its owner's to close. Retries are quick, to keep tests short. */
export const REDIS_CLIENTS = {
  redis: (url, options = {}) => createClient({ url, socket: { reconnectStrategy: () => 20 }, ...options }),
  ioredis: (url, options = {}) => new Redis(url, { lazyConnect: true, retryStrategy: () => 20, ...options }),
  'redis, connected, with a keyPrefix': async (url) => {
    const client = await createClient({ url, keyPrefix: 'app:' }).connect();
    afterTest(() => client.destroy());
    return client;
  },
  'ioredis, connecting by itself, with a keyPrefix': (url) => {
    const client = new Redis(url, { keyPrefix: 'app:' });
    afterTest(() => client.disconnect());
    return client;
  },
};

export const PLAIN_CLIENTS = ['redis', 'ioredis'];

/** A fresh Redis for one test. `backplane()` gives what one more process would have; `command` looks from outside. */
export async function redisStore(clientName = 'redis', redisOptions = { isPersistent: false }) {
  const redis = await startRedis(redisOptions);
  afterTest(redis.close);
  return {
    redis,
    backplane: async (options?, clientOptions?) =>
      redisBackplane(await REDIS_CLIENTS[clientName](redis.url, clientOptions), options),
    async command(...args): Promise<any> {
      const client = await createClient({ url: redis.url }).connect();
      return client.sendCommand(args).finally(() => client.destroy());
    },
  };
}

export async function memoryStore() {
  const shared = memoryBackplane();
  return { backplane: async () => shared };
}

/** Defines the same tests in memory and on each Redis client. `openStore` gives a test its own store. */
export function onEachBackplane(title, define, clientNames = Object.keys(REDIS_CLIENTS)) {
  describe(`${title}, in memory`, () => define(memoryStore));
  for (const name of clientNames) describeRedis(`${title}, on ${name}`, () => define(() => redisStore(name)));
}

/** One more server on a store. */
export async function joinFleet(store, config = {}, ...backplaneArgs) {
  const member = await startHttp({ ...config, secret: SECRET, backplane: await store.backplane(...backplaneArgs) });
  await member.server.ready;
  return member;
}

export async function startFleet(store, config = {}, size = 2) {
  const members = [];
  while (members.length < size) members.push(await joinFleet(store, config));
  return members;
}

/** `auth` that takes the caller's name from a header. */
export const NAMED_CALLERS = { identify: (req) => req.headers['x-user'] && { subject: req.headers['x-user'] } };
export const as = (user) => ({ headers: { 'x-user': user } });
