import { expect } from 'chai';
import { onEachBackplane, startFleet } from '../support/backplanes.js';
import { gate, until } from '../support/wait.js';
import { modern, openSession, openSse } from '../support/wire.js';

const ROOTS = { roots: [{ uri: 'file:///project' }] };
const YES = { action: 'accept', content: { confirm: true } };
const resources = [{ name: 'note', uriTemplate: 'note://{id}', handler: ({ id }) => id }];
const echo = { name: 'echo', handler: () => 'echoed' };
const roots = { name: 'roots', ask: (_, ctx) => ctx.roots(), handler: (_, ctx) => ctx.answers.roots[0].uri };
const textOf = ({ result }) => result.content[0].text;
const isRootsRequest = ({ method }) => method === 'roots/list';

onEachBackplane('between processes', (openStore) => {
  it("a client's answer reaches the call that asked, and only from its own session", async () => {
    const [a, b] = await startFleet(await openStore(), { tools: [roots] });
    const session = await openSession(a.url, { capabilities: { roots: {} } });
    const stranger = await openSession(b.url);
    const call = await session.request('tools/call', { name: 'roots' });
    const { id } = await call.next(isRootsRequest);
    await stranger.respond(id, { roots: [{ uri: 'file:///stranger' }] });
    expect((await session.respond(id, ROOTS, { url: b.url })).status).to.equal(202);
    expect(textOf(await call.final())).to.equal('file:///project');
  });

  it("a cancellation reaches its call, and not another session's with the same id", async () => {
    const signals = new Map();
    const release = gate();
    const wait = { name: 'wait', handler: (_, ctx) => signals.set(ctx.session.id, ctx.signal) && release.opened };
    const [a, b] = await startFleet(await openStore(), { tools: [wait] });
    const sessions = [await openSession(a.url), await openSession(a.url)];
    const calls = sessions.map((session) => session.request('tools/call', { name: 'wait' }, { id: 1 }));
    await until(() => signals.size === 2);
    await sessions[0].notify('cancelled', { requestId: 1 }, { url: b.url });
    expect(sessions.map(({ id }) => signals.get(id).aborted)).to.deep.equal([true, false]);
    release.open();
    await Promise.all(calls);
  });

  it('listRoots and sendProgress find the process that holds the stream', async () => {
    const [a, b, c] = await startFleet(await openStore(), {}, 3);
    const session = await openSession(a.url, { capabilities: { roots: {} } });
    expect(await b.server.sendProgress(session.id, 'job', 0)).to.equal(false);
    const stream = await session.get();
    expect(await b.server.sendProgress(session.id, 'job', 1, 2)).to.equal(true);

    const listed = b.server.listRoots(session.id);
    await session.respond((await stream.next(isRootsRequest)).id, ROOTS, { url: c.url });
    expect(await listed).to.deep.equal(ROOTS);
    expect(stream.messages).to.have.length(2);
    expect(stream.messages[0].params).to.deep.equal({ progressToken: 'job', progress: 1, total: 2 });
  });

  it('an HTTP+SSE client can POST anywhere, and its session ends everywhere with its stream', async () => {
    const [a, b, c] = await startFleet(await openStore(), { tools: [roots] }, 3);
    const sse = await openSse(a.url, { initialized: false });
    const handshake = { protocolVersion: '2024-11-05', capabilities: { roots: {} } };
    await sse.request('initialize', { ...handshake, clientInfo: { name: 'old', version: '1' } }, { url: b.url });
    await sse.post({ jsonrpc: '2.0', method: 'notifications/initialized' }, { url: c.url });
    const call = sse.request('tools/call', { name: 'roots' }, { url: b.url });
    const { id } = await sse.stream.next(isRootsRequest);
    await sse.post({ jsonrpc: '2.0', id, result: ROOTS }, { url: c.url });
    expect(textOf(await call)).to.equal('file:///project');

    sse.stream.abort();
    const notice = { jsonrpc: '2.0', method: 'notifications/progress' };
    await until(async () => (await sse.post(notice, { url: b.url })).status === 404);
  });

  it('each change reaches each listener once, wherever it listens', async () => {
    const [a, b, c] = await startFleet(await openStore(), { tools: [echo], resources }, 3);
    const uris = ['note://1', 'note://end'];
    const session = await openSession(a.url);
    const sse = await openSse(b.url);
    for (const uri of uris) {
      for (const client of [session, sse]) await client.request('resources/subscribe', { uri }, { url: c.url });
    }
    const notifications = { toolsListChanged: true, resourceSubscriptions: uris };
    const streams = [await session.get(), sse.stream, await modern(c.url, 'subscriptions/listen', { notifications })];

    a.server.tools.add({ ...echo, name: 'added' });
    await Promise.all(streams.map((stream) => stream.next(({ method }) => method?.endsWith('list_changed'))));
    for (const uri of ['note://1', 'note://unwatched', 'note://end']) a.server.resources.resourceUpdated(uri);
    for (const stream of streams) {
      await stream.next(({ params }) => params?.uri === 'note://end');
      const changes = stream.messages.filter(({ method }) => /list_changed|updated/.test(method));
      const heard = changes.map(({ method, params }) => params?.uri ?? method);
      expect(heard).to.deep.equal(['notifications/tools/list_changed', ...uris]);
    }
  });

  it('a rate limit is shared', async () => {
    const [a, b] = await startFleet(await openStore(), { tools: [echo], rateLimit: { limit: 3, windowMs: 60_000 } });
    const replies = await Promise.all([a, b, a, b, a].map(({ url }) => modern(url, 'tools/call', { name: 'echo' })));
    expect(replies.map(({ status }) => status)).to.have.members([200, 200, 200, 429, 429]);
  });

  it('consent given to one process is spent once, however many get the retry', async () => {
    let payments = 0;
    const pay = { name: 'pay', ask: (_, ctx) => ctx.confirm('sure', 'Pay?'), handler: () => `paid ${++payments}` };
    const members = await startFleet(await openStore(), { tools: [pay] }, 3);
    const call = async ({ url }, more = {}) =>
      (await modern(url, 'tools/call', { name: 'pay', ...more }, { capabilities: { elicitation: {} } })).body.result;
    const { requestState } = await call(members[0]);
    const retries = members.map((member) => call(member, { requestState, inputResponses: { sure: YES } }));
    const types = (await Promise.all(retries)).map(({ resultType }) => resultType);
    expect(types).to.have.members(['complete', 'input_required', 'input_required']);
    expect(payments).to.equal(1);
  });
});
