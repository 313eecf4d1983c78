import { expect } from 'chai';
import { PLAIN_CLIENTS, SECRET, joinFleet, redisStore, startFleet } from '../support/backplanes.js';
import { describeRedis } from '../support/redis.js';
import { heard, lastEventId, resume, steeredTool } from '../support/resumable.js';
import { startHttp } from '../support/server.js';
import { taskClient } from '../support/tasks.js';
import { rejection, sleep, until } from '../support/wait.js';
import { modern, openSession } from '../support/wire.js';

const echo = { name: 'echo', handler: () => 'echoed' };
const resources = [{ name: 'note', uri: 'note://1', handler: () => '' }];

const count = ({ logged }, pattern) => logged.filter(({ message }) => pattern.test(message)).length;
const allLog = (members, pattern) => until(() => members.every((member) => count(member, pattern) > 0));
const wentDown = (members) => allLog(members, /is not reachable/);
const cameBack = (members) => allLog(members, /reachable again/);

for (const clientName of PLAIN_CLIENTS) {
  describeRedis(`when Redis fails under ${clientName}`, () => {
    const durableStore = () => redisStore(clientName, { isPersistent: true });

    it('work that needs it gets 503, stateless calls go on, and all recovers', async () => {
      const store = await durableStore();
      const limited = { ...echo, name: 'limited', rateLimit: { limit: 9, windowMs: 1000 } };
      const members = await startFleet(store, { tools: [echo, limited, { ...echo, name: 'job', task: true }] });
      const session = await openSession(members[0].url);
      const needRedis = ({ url }) => [
        session.request('ping', {}, { url }),
        session.get({ url }),
        openSession(url).then(({ handshake }) => handshake),
        modern(url, 'tools/call', { name: 'limited' }),
        taskClient(url).send('tools/call', { name: 'job' }),
        taskClient(url).send('tasks/get', { taskId: 'any' }),
      ];

      await store.redis.stop();
      await wentDown(members);
      for (const reply of await Promise.all([...members.flatMap(needRedis), session.delete()])) {
        expect([reply.status, reply.headers['retry-after']]).to.deep.equal([503, '1']);
      }
      expect((await modern(members[0].url, 'tools/call', { name: 'echo' })).body).to.have.property('result');

      await store.redis.start();
      await cameBack(members);
      for (const reply of await Promise.all(members.flatMap(needRedis))) expect(reply.status).to.equal(200);
      expect(count(members[0], /is not reachable/)).to.equal(1);
    });

    it('no process trusts its cache afterwards, and listeners are told that they may have missed changes', async () => {
      const store = await durableStore();
      const members = await startFleet(store, { resources });
      const session = await openSession(members[0].url);
      const stream = await session.get({ url: members[1].url });
      const listen = await modern(members[1].url, 'subscriptions/listen', {
        notifications: { resourceSubscriptions: ['note://1'] },
      });
      // As if a third process had ended the session, and its message were lost.
      await store.command('DEL', `plain-mcp:test:session:${session.id}`);
      await store.command('CLIENT', 'KILL', 'TYPE', 'pubsub');
      await cameBack(members);

      await stream.done;
      for (const { url } of members) expect((await session.request('ping', {}, { url })).status).to.equal(404);
      await listen.next(({ params }) => params.uri === 'note://1');
    });

    it('a change that one process could not publish still reaches the listeners of the others', async () => {
      const store = await redisStore(clientName);
      await store.command('ACL', 'SETUSER', 'cut', 'on', '>pw', '~*', '&*', '+@all', '-publish');
      const cut = await joinFleet(store, { resources }, {}, { username: 'cut', password: 'pw' });
      const { url } = await joinFleet(store, { resources });
      const listen = await modern(url, 'subscriptions/listen', {
        notifications: { resourceSubscriptions: ['note://1'] },
      });
      cut.server.resources.resourceUpdated('note://1');
      await until(() => cut.logged.some(({ err }) => err?.message.includes('NOPERM')));
      await store.command('ACL', 'SETUSER', 'cut', '+publish');
      await listen.next(({ params }) => params.uri === 'note://1');
    });

    it('a write that lands after its timeout leaves no stale cache', async () => {
      const store = await redisStore(clientName);
      const members = await startFleet(store);
      const session = await openSession(members[0].url);
      for (const { url } of members) await session.request('ping', {}, { url });
      store.redis.pause();
      expect((await session.delete()).status).to.equal(503);
      store.redis.resume();
      for (const { url } of members) {
        await until(async () => (await session.request('ping', {}, { url })).status === 404);
      }
    });

    it('a task and a resumed call that end meanwhile deliver their results afterwards', async () => {
      const store = await durableStore();
      const { tool, next } = steeredTool({ task: true });
      const members = await startFleet(store, { tools: [tool], resumable: true, tasks: { leaseMs: 600 } });
      const { taskId } = await taskClient(members[0].url).call('steered');
      const task = await next();
      const session = await openSession(members[0].url);
      const post = await session.request('tools/call', { name: 'steered' });
      const call = await next();
      await until(() => post.events.length > 0);
      const resumed = await resume(session, lastEventId(post), members[1].url);

      await store.redis.stop();
      await wentDown(members);
      await call.say('during the outage');
      for (const run of [task, call]) run.finish('result');
      // Long enough for the task's lease to lapse.
      await sleep(650);
      await store.redis.start();
      await resumed.done;
      expect(heard(resumed)).to.deep.equal(['during the outage', 'result']);
      await taskClient(members[1].url).reaches(taskId, 'completed');
    });

    it('a server that starts before Redis serves once it is there', async () => {
      const store = await redisStore(clientName);
      await store.redis.stop();
      const member = await startHttp({ secret: SECRET, backplane: await store.backplane() });
      const opening = openSession(member.url);
      await until(() => member.logged.some(({ err }) => err?.message.includes('ECONNREFUSED')));
      await store.redis.start();
      expect((await (await opening).request('ping')).status).to.equal(200);
    });
  });
}

describeRedis('when Redis stays away', () => {
  it('"ready" fails and requests get 503, until it comes; when it freezes, so do warm sessions', async function () {
    this.timeout(40_000);
    const [absent, frozen] = [await redisStore(), await redisStore()];
    await absent.redis.stop();
    const late = await startHttp({ secret: SECRET, backplane: await absent.backplane() });
    const warm = await joinFleet(frozen, {}, { timeoutMs: 3000 });
    const session = await openSession(warm.url);
    frozen.redis.pause();

    expect((await rejection(late.server.ready)).message).to.match(/backplane could not be reached/);
    expect((await modern(late.url, 'server/discover')).status).to.equal(503);
    await until(async () => (await session.request('ping')).status === 503);
    expect(warm.logged[0].err.message).to.equal('Redis did not answer within 3000 ms.');
    frozen.redis.resume();
    await absent.redis.start();
    await until(async () => (await modern(late.url, 'server/discover')).status === 200);
    await until(async () => (await session.request('ping')).status === 200);
  });

  it('a result that a full Redis refuses fails its task, and the log says why', async () => {
    const store = await redisStore();
    const { tool, next } = steeredTool({ task: true });
    const { url, logged } = await joinFleet(store, { tools: [tool], tasks: { leaseMs: 60 } });
    const { taskId } = await taskClient(url).call('steered');
    await store.command('CONFIG', 'SET', 'maxmemory', '1');
    (await next()).finish('result');
    await until(async () => Number(/OOM:count=(\d+)/.exec(await store.command('INFO', 'errorstats'))?.[1]) > 10);
    await store.command('CONFIG', 'SET', 'maxmemory', '0');
    expect((await taskClient(url).reaches(taskId, 'failed')).statusMessage).to.match(/^The result could not be kept/);
    expect(logged.filter(({ err }) => err?.message.includes('OOM'))).to.have.length.within(1, 2);
  });
});
