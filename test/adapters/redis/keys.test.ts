import { expect } from 'chai';
import { Cluster } from 'ioredis';
import { ConfigError } from 'plain-mcp';
import { redisBackplane } from 'plain-mcp/redis';
import { createClient, createCluster } from 'redis';
import { PLAIN_CLIENTS, joinFleet, redisStore, startFleet } from '../../support/backplanes.js';
import { describeRedis } from '../../support/redis.js';
import { until } from '../../support/wait.js';
import { modern, openSession } from '../../support/wire.js';

const tools = [{ name: 'echo', handler: () => 'echoed' }];
const resources = [{ name: 'note', uriTemplate: 'note://{id}', handler: ({ id }) => id }];

describe('redisBackplane', () => {
  const mistakes = {
    'a URL': [() => redisBackplane('redis://127.0.0.1' as any), /takes a client/],
    'a promise': [() => redisBackplane(Promise.resolve(createClient()) as any), /Await it/],
    'a redis cluster': [() => redisBackplane(createCluster({ rootNodes: [] })), /Redis Cluster/],
    'an ioredis cluster': [() => redisBackplane(new Cluster([], { lazyConnect: true })), /Redis Cluster/],
    'an unknown option': [() => redisBackplane(createClient(), { keyPrefix: 'a' } as any), /keyPrefix/],
  };
  for (const [given, [make, message]] of Object.entries<any>(mistakes)) {
    it(`refuses ${given}`, () => void expect(make).to.throw(ConfigError, message));
  }
});

for (const clientName of PLAIN_CLIENTS) {
  describeRedis(`what a server does to Redis through ${clientName}`, () => {
    const separators = {
      prefix: [{ prefix: 'other:' }],
      "client's keyPrefix": [{}, { keyPrefix: 'other:' }],
      database: [{}, { [clientName === 'redis' ? 'database' : 'db']: 1 }],
    };
    for (const [separator, backplaneArgs] of Object.entries(separators)) {
      it(`shares no session, limit or change with a server that has another ${separator}`, async () => {
        const store = await redisStore(clientName);
        const config = { tools, resources, rateLimit: { limit: 1, windowMs: 60_000 } };
        const [ours, twin] = await startFleet(store, config);
        const other = await joinFleet(store, config, ...backplaneArgs);
        const session = await openSession(ours.url);
        expect((await session.request('ping', {}, { url: other.url })).status).to.equal(404);
        for (const { url } of [ours, other]) {
          expect((await modern(url, 'tools/call', { name: 'echo' })).status).to.equal(200);
        }

        const notifications = { resourceSubscriptions: ['note://other', 'note://twin'] };
        const listen = await modern(ours.url, 'subscriptions/listen', { notifications });
        other.server.resources.resourceUpdated('note://other');
        // This needs Redis, so its answer shows that the change has gone out.
        await modern(other.url, 'tools/call', { name: 'echo' });
        twin.server.resources.resourceUpdated('note://twin');
        expect((await listen.next(({ params }) => params.uri)).params.uri).to.equal('note://twin');
      });
    }

    it('puts every key under both prefixes, and lets every key expire', async () => {
      const store = await redisStore(clientName);
      const config = { tools, resumable: true, rateLimit: { limit: 9, windowMs: 60_000 } };
      const { url } = await joinFleet(store, config, { prefix: 'mcp:' }, { keyPrefix: 'app:' });
      await (
        await (await openSession(url)).request('tools/call', { name: 'echo' })
      ).done;
      await until(async () => (await store.command('DBSIZE')) === 3);
      const keys = await store.command('KEYS', '*');
      const kinds = keys.map((key) => /^app:mcp:(\w+):/.exec(key)?.[1]);
      expect(kinds).to.have.members(['session', 'log', 'rate']);
      for (const key of keys) expect(await store.command('PTTL', key), key).to.be.above(0);
    });

    it("sends no command for a warm session's calls, nor for stateless ones", async () => {
      const store = await redisStore(clientName);
      const members = await startFleet(store, { tools });
      const session = await openSession(members[0].url);
      const countCommands = async () => {
        const stats = [...String(await store.command('INFO', 'commandstats')).matchAll(/cmdstat_(\w+).*?calls=(\d+)/g)];
        // The health check pings, and the connection that counts says hello.
        const ours = stats.filter(([, name]) => !['ping', 'info', 'hello', 'client'].includes(name));
        return ours.reduce((sum, [, , calls]) => sum + Number(calls), 0);
      };
      const callEverywhere = async () => {
        for (const { url } of members) {
          expect((await session.request('tools/call', { name: 'echo' }, { url })).body).to.have.property('result');
          expect((await modern(url, 'tools/call', { name: 'echo' })).body).to.have.property('result');
        }
      };

      const cold = await countCommands();
      await callEverywhere();
      const warm = await countCommands();
      expect(warm).to.be.above(cold);
      for (let round = 0; round < 10; round++) await callEverywhere();
      expect(await countCommands()).to.equal(warm);
    });
  });
}
