import { expect } from 'chai';
import { NAMED_CALLERS, as, joinFleet, onEachBackplane, redisStore, startFleet } from '../support/backplanes.js';
import { MINUTE, holdClock } from '../support/clock.js';
import { callOf, holder } from '../support/probes.js';
import { describeRedis } from '../support/redis.js';
import { gate, until } from '../support/wait.js';
import { openSession, openSse } from '../support/wire.js';

const tools = [
  { name: 'whoami', handler: (_, ctx) => ({ version: ctx.protocolVersion, ...ctx.client }) },
  {
    name: 'chatter',
    streaming: true,
    async handler(_args, _ctx, notify) {
      for (const level of ['debug', 'info', 'error']) await notify.log(level, level);
    },
  },
];
const resources = [{ name: 'note', uriTemplate: 'note://{id}', handler: ({ id }) => id }];

async function levelsHeard(session, url) {
  const reply = await session.request('tools/call', { name: 'chatter' }, { url });
  await reply.done;
  return reply.messages.flatMap(({ params }) => params?.level ?? []);
}

const statuses = (session, members, options = {}) =>
  Promise.all(members.map(async ({ url }) => (await session.request('ping', {}, { url, ...options })).status));

onEachBackplane('a shared session', (openStore) => {
  it('can have each step of its handshake on another process, and outlives them all', async () => {
    const store = await openStore();
    const [a, b] = await startFleet(store, { tools });
    const session = await openSession(a.url, {
      version: '2025-06-18',
      capabilities: { roots: {} },
      initialized: false,
    });
    expect((await session.request('tools/list')).body).to.have.property('error');
    await session.notify('initialized', {}, { url: b.url });
    expect((await session.request('tools/list')).body).to.have.property('result');

    await Promise.all([a.server.close(), b.server.close()]);
    const { url } = await joinFleet(store, { tools });
    const { body } = await session.request('tools/call', { name: 'whoami' }, { url });
    expect(JSON.parse(body.result.content[0].text)).to.deep.equal({
      version: '2025-06-18',
      info: { name: 'wire', version: '1.0.0' },
      capabilities: { roots: {} },
    });
  });

  it('has its new log level everywhere as soon as the change is answered', async () => {
    const [a, b] = await startFleet(await openStore(), { tools });
    const session = await openSession(a.url);
    expect(await levelsHeard(session, b.url)).to.deep.equal(['info', 'error']);
    await session.request('logging/setLevel', { level: 'error' });
    expect(await levelsHeard(session, b.url)).to.deep.equal(['error']);
    await session.request('logging/setLevel', { level: 'debug' }, { url: b.url });
    expect(await levelsHeard(session, a.url)).to.deep.equal(['debug', 'info', 'error']);
  });

  it('keeps subscriptions that were made at once on different processes, until they are undone', async () => {
    const [a, b, c] = await startFleet(await openStore(), { resources }, 3);
    const session = await openSession(a.url);
    const stream = await session.get({ url: c.url });
    await Promise.all(
      [a, b, a].map(({ url }, id) => session.request('resources/subscribe', { uri: `note://${id}` }, { url })),
    );
    await session.request('resources/unsubscribe', { uri: 'note://0' }, { url: b.url });
    for (const id of [0, 1, 2]) a.server.resources.resourceUpdated(`note://${id}`);
    await stream.next(({ params }) => params.uri === 'note://2');
    expect(stream.messages.map(({ params }) => params.uri)).to.deep.equal(['note://1', 'note://2']);
  });

  it('belongs to its owner on every process', async () => {
    const members = await startFleet(await openStore(), { auth: NAMED_CALLERS });
    const session = await openSession(members[0].url, as('ada'));
    expect(await statuses(session, members, as('bob'))).to.deep.equal([404, 404]);
    expect((await session.delete({ url: members[1].url, ...as('bob') })).status).to.equal(404);
    expect(await statuses(session, members)).to.deep.equal([200, 200]);
  });

  it('is ended everywhere by one DELETE: caches, running calls and its stream', async () => {
    const started = gate();
    const wait = { name: 'wait', handler: (_, ctx) => new Promise(() => started.open(ctx.signal)) };
    const members = await startFleet(await openStore(), { tools: [wait] }, 3);
    const session = await openSession(members[0].url);
    const stream = await session.get({ url: members[1].url });
    const call = session.request('tools/call', { name: 'wait' });
    const signal: any = await started.opened;

    expect((await session.delete({ url: members[2].url })).status).to.equal(204);
    expect(await statuses(session, members)).to.deep.equal([404, 404, 404]);
    expect(signal.aborted).to.equal(true);
    await Promise.all([call, stream.done]);
  });

  it('is not pushed out of the process that holds its stream when it is in use on another', async () => {
    const [a, b] = await startFleet(await openStore(), { limits: { sessions: 1 } });
    const sse = await openSse(a.url);
    await sse.request('ping', {}, { url: b.url });
    expect((await openSession(a.url)).handshake.status).to.equal(503);
    expect(await sse.request('ping')).to.have.property('result');
  });

  it('has one stream in the fleet: the newer takes over', async () => {
    const [a, b] = await startFleet(await openStore(), { tools });
    const session = await openSession(a.url);
    const older = await session.get();
    const newer = await session.get({ url: b.url });
    await older.done;
    a.server.changes.listChanged('tools');
    await newer.next(({ method }) => method === 'notifications/tools/list_changed');
    expect(older.messages).to.deep.equal([]);
  });
});

describeRedis("a shared session's expiry", () => {
  it('waits for a call on any process, and then comes on all of them', async () => {
    const store = await redisStore();
    const pass = holdClock();
    const ended = [];
    const { tool, started } = holder();
    const config = { tools: [tool], sessionIdleTimeoutMs: MINUTE, onSessionEnded: (id) => ended.push(id) };
    const members = await startFleet(store, config);
    const session = await openSession(members[0].url);
    const stream = await session.get();
    const calling = session.request('tools/call', callOf('hold'), { url: members[1].url });
    const call = await started();

    // Redis has a clock of its own, so the test shortens the record's life by hand.
    const key = `plain-mcp:test:session:${session.id}`;
    await until(() => store.command('HEXISTS', key, 'used'));
    await store.command('PEXPIRE', key, String(MINUTE / 2));
    pass(2);
    await until(async () => (await store.command('PTTL', key)) > MINUTE / 2);
    call.finish();
    await calling;
    expect(await statuses(session, members)).to.deep.equal([200, 200]);
    expect(ended).to.deep.equal([]);

    await store.command('PEXPIRE', key, '0');
    pass(2);
    await until(() => ended.length === 2);
    await stream.done;
    expect(await statuses(session, members)).to.deep.equal([404, 404]);
  });
});
