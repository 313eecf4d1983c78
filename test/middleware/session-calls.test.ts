import { expect } from 'chai';
import { callOf, echo, expectRefusal, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { until } from '../support/wait.js';
import { openSession } from '../support/wire.js';

const chatty = {
  name: 'chatty',
  streaming: true,
  async handler(_args, _ctx, notify) {
    for (const level of ['debug', 'info', 'error']) await notify.log(level, level);
    return 'said';
  },
};
const accepting = (accept) => ({ headers: { accept } });
const logsOf = ({ messages }) => messages.flatMap(({ params }) => params?.data ?? []);

describe('the answer to a POST on a session', () => {
  let url, session;
  beforeEach(async () => {
    const samples = { name: 'samples', requiredCapabilities: ['sampling'], handler: () => '' };
    const prompts = [samples, { name: 'crashes', handler: () => Promise.reject(new Error('secret')) }];
    ({ url } = await startHttp({ tools: [echo, chatty, samples], prompts }));
    session = await openSession(url);
  });

  for (const [accept, isStream] of [
    ['application/json, text/event-stream', false],
    ['application/json', false],
    ['application/json; charset=utf-8', false],
    ['*/*', false],
    ['application/*', false],
    ['text/event-stream', true],
    ['application/json;q=0, */*', true],
  ]) {
    it(`is ${isStream ? 'a stream' : 'JSON'} for Accept: ${accept}`, async () => {
      const reply = await session.request('tools/call', callOf('echo', { text: 'hi' }), accepting(accept));
      expect(textOf(await reply.final())).to.equal('hi');
      expect(reply.isStream).to.equal(isStream);
    });
  }

  it('is 406 only when nothing is acceptable', async () => {
    expectRefusal(await session.request('ping', {}, accepting('text/html')), 406, -32600, 'Accept');
    expectRefusal(await session.get(accepting('application/json')), 406, -32600, 'text/event-stream');
  });

  it("carries the call's own notifications, which stay off the GET stream", async () => {
    const stream = await session.get();
    const reply = await session.request('tools/call', callOf('chatty'));
    await reply.done;
    expect(logsOf(reply)).to.deep.equal(['info', 'error']);
    expect(textOf(reply.messages.at(-1))).to.equal('said');
    await session.delete();
    await stream.done;
    expect(stream.events).to.deep.equal([]);
  });

  it('leaves them to the GET stream for a client that accepts only JSON', async () => {
    const stream = await session.get();
    expect(
      textOf((await session.request('tools/call', callOf('chatty'), accepting('application/json'))).body),
    ).to.equal('said');
    await until(() => stream.messages.length === 2);
    expect(logsOf(stream)).to.deep.equal(['info', 'error']);
  });

  it("holds the logs that reach its own session's threshold", async () => {
    const other = await openSession(url);
    await session.request('logging/setLevel', { level: 'debug' });
    await other.request('logging/setLevel', { level: 'emergency' });
    expectRefusal(await session.request('logging/setLevel', { level: 'loud' }), 200, -32602, 'level');
    const replies = [
      await session.request('tools/call', callOf('chatty')),
      await other.request('tools/call', callOf('chatty')),
    ];
    await Promise.all(replies.map(({ done }) => done));
    expect(replies.map(logsOf)).to.deep.equal([['debug', 'info', 'error'], []]);
  });

  it('is 200 for a missing capability and for a crash', async () => {
    const refused = await session.request('tools/call', callOf('samples'));
    expect([refused.status, refused.body.result.isError]).to.deep.equal([200, true]);
    expectRefusal(await session.request('prompts/get', { name: 'samples' }), 200, -32603, 'sampling');
    expectRefusal(await session.request('prompts/get', { name: 'crashes' }), 200, -32603, 'reference');
  });
});

describe('a running call on a session', () => {
  async function start(more = {}) {
    const held = holder(more);
    const { url } = await startHttp({ tools: [held.tool], heartbeatMs: 10 });
    const hold = (session, id, tag, headers?) =>
      session.request('tools/call', callOf('hold', { tag }), { id, headers });
    return { ...held, url, hold, session: await openSession(url) };
  }

  it('is cancelled only by its own client, though another uses the same id', async () => {
    const { url, session, hold, started } = await start();
    const mine = hold(session, 1, 'mine');
    const myCall = await started(1);
    const theirs = hold(await openSession(url), 1, 'theirs');
    const theirCall = await started(2);
    await session.notify('cancelled', { requestId: '1' });
    expect(myCall.signal.aborted).to.equal(false);
    await session.notify('cancelled', { requestId: 1 });
    expect([myCall.signal.aborted, theirCall.signal.aborted]).to.deep.equal([true, false]);
    theirCall.finish();
    expect(textOf((await theirs).body)).to.equal('theirs');
    await (
      await mine
    ).done;
    expect((await mine).messages).to.deep.equal([]);
  });

  it('ends its POST with an empty 202 when a client that accepts only JSON cancels it', async () => {
    const { session, hold, started } = await start();
    const calling = hold(session, 0, 'zero', { accept: 'application/json' });
    await started();
    await session.notify('cancelled', { requestId: 0 });
    expect(await calling).to.include({ status: 202, text: '' });
  });

  it('keeps its id to itself until it ends', async () => {
    const { session, hold, started } = await start();
    const calling = hold(session, 1, 'first');
    const call = await started();
    expectRefusal(await hold(session, 1, 'second'), 200, -32600, 'still running');
    call.finish();
    expect(textOf((await calling).body)).to.equal('first');
    expect((await session.request('ping', {}, { id: 1 })).body.result).to.deep.equal({});
  });

  it('survives a disconnect, and can still be cancelled', async () => {
    const { session, hold, started } = await start({ streaming: true });
    const stream = await session.get();
    (await hold(session, 1, 'left')).abort();
    const call = await started();
    // Its messages move to the GET stream once the server has seen the disconnect.
    await until(() => call.notify.log('info', 'still here').then(() => stream.messages.length > 0));
    expect(call.signal.aborted).to.equal(false);
    await session.notify('cancelled', { requestId: 1 });
    expect(call.signal.aborted).to.equal(true);
  });
});
