import { expect } from 'chai';
import { ErrorCode } from 'plain-mcp';
import { OAUTH, bearer } from '../support/callers.js';
import { holder } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { gate, until } from '../support/wait.js';
import { modern, openSession, openSse, rpc, send } from '../support/wire.js';

const [alice, bob] = [{ headers: bearer('alice') }, { headers: bearer('bob') }];

describe('what belongs to one subject', () => {
  it('includes a session, which looks missing to others and outlives its first token', async () => {
    const { url } = await startHttp({ auth: OAUTH });
    const session = await openSession(url, alice);
    const missing = { headers: { 'mcp-session-id': 'missing' } };
    for (const use of [(as) => session.request('ping', {}, { ...as, id: 1 }), session.get, session.delete]) {
      const [foreign, absent] = [await use(bob), await use(missing)];
      expect([foreign.status, foreign.text]).to.deep.equal([404, absent.text]);
    }
    expect((await session.request('ping', {}, { headers: bearer('alice', ['new']) })).status).to.equal(200);
  });

  it('includes an HTTP+SSE session', async () => {
    const sse = await openSse((await startHttp({ auth: OAUTH })).url, alice);
    expect((await sse.post(rpc('ping'), bob)).status).to.equal(404);
    expect((await sse.request('ping')).result).to.deep.equal({});
  });

  it('includes a task', async () => {
    const { opened, open } = gate();
    const { url } = await startHttp({ auth: OAUTH, tools: [{ name: 'slow', task: true, handler: () => opened }] });
    const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
    const ask = (who, method, params) => modern(url, method, params, { ...who, capabilities, id: 1 });
    const { taskId } = (await ask(alice, 'tools/call', { name: 'slow' })).body.result;
    for (const method of ['tasks/get', 'tasks/update', 'tasks/cancel']) {
      const foreign = await ask(bob, method, { taskId, inputResponses: {} });
      expect(foreign.body.error.code).to.equal(ErrorCode.InvalidParams);
      expect(foreign.text).to.equal((await ask(bob, method, { taskId: 'missing', inputResponses: {} })).text);
    }
    const listen = await ask(bob, 'subscriptions/listen', { notifications: { taskIds: [taskId] } });
    expect((await listen.next(() => true)).params.notifications.taskIds).to.deep.equal([]);
    open('done');
    await until(async () => (await ask(alice, 'tasks/get', { taskId })).body.result.status === 'completed');
  });

  it('includes sealed state', async () => {
    const ranFor = [];
    const pay = {
      name: 'pay',
      ask: (_, ctx) => ctx.confirm('sure', 'Pay?'),
      handler: (_, ctx) => ranFor.push(ctx.auth.subject),
    };
    const { url } = await startHttp({ auth: OAUTH, tools: [pay] });
    const call = async (who, params = {}) =>
      (await modern(url, 'tools/call', { name: 'pay', ...params }, { ...who, capabilities: { elicitation: {} } })).body;
    const { requestState } = (await call(alice)).result;
    const answer = { requestState, inputResponses: { sure: { action: 'accept', content: { confirm: true } } } };
    expect((await call(bob, answer)).error.code).to.equal(ErrorCode.InvalidParams);
    await call(alice, answer);
    expect(ranFor).to.deep.equal(['alice']);
  });
});

describe('when a token expires', () => {
  it('every kind of stream ends, streaming calls are aborted, and the session goes on with a new token', async () => {
    const signals = [];
    async function handler(_, ctx, notify) {
      signals.push(ctx.signal);
      await notify.progress(1);
      await gate().opened;
    }
    // Each request gets its full lifetime from when it is checked, however busy the machine is.
    const verify = (token) => ({ subject: 'alice', expiresAt: Date.now() + (token === 'brief' ? 400 : 600_000) });
    const { url } = await startHttp({
      auth: { ...OAUTH, verify },
      tools: [{ name: 'slow', streaming: true, handler }],
    });
    const [brief, lasting] = ['brief', 'lasting'].map((token) => ({ headers: { authorization: `Bearer ${token}` } }));
    const session = await openSession(url, lasting);
    const listen = (as) => modern(url, 'subscriptions/listen', { notifications: {} }, as);
    const lastingListen = await listen(lasting);
    const meta = { progressToken: 1 };
    const streams = await Promise.all([
      modern(url, 'tools/call', { name: 'slow' }, { ...brief, meta }),
      session.request('tools/call', { name: 'slow', _meta: meta }, brief),
      listen(brief),
      session.get(brief),
      send(url, { method: 'GET', ...brief }),
    ]);

    await until(() => streams.every(({ isStream, isOver }) => isStream && isOver));
    for (const stream of streams.slice(0, 3)) {
      expect((await stream.final()).error.code).to.equal(ErrorCode.Unauthorized);
    }
    expect(signals.map(({ aborted }) => aborted)).to.deep.equal([true, true]);
    expect(lastingListen.isOver).to.equal(false);
    expect((await session.get()).status).to.equal(200);
  });

  it('does not become a 401 once the handler has started, because clients send such a request again', async () => {
    const verify = () => ({ subject: 'alice', expiresAt: Date.now() + 1000 });
    const { tool, calls } = holder({ streaming: true });
    const { url } = await startHttp({ auth: { ...OAUTH, verify }, tools: [tool] });
    const as = { headers: { authorization: 'Bearer brief' } };
    const session = await openSession(url, as);
    const params = { name: 'hold' };
    const replies = await Promise.all([modern(url, 'tools/call', params, as), session.request('tools/call', params)]);
    expect(calls.map(({ signal }) => signal.aborted)).to.deep.equal([true, true]);
    for (const reply of replies) {
      expect(reply.status).to.equal(200);
      expect((await reply.final()).error.code).to.equal(ErrorCode.Unauthorized);
    }
  });
});
