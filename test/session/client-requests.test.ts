import { expect } from 'chai';
import { ROOTS, YES, isQuestion, startSession, textOf } from '../input/callers.js';
import { startHttp } from '../support/server.js';
import { gate, rejection, until } from '../support/wait.js';
import { openSession } from '../support/wire.js';

const capabilities = { roots: {}, elicitation: {} };

function asking(keys = {}) {
  const runs = [];
  const signals = [];
  const ask = (_args, ctx) => signals.push(ctx.signal) && ctx.confirm('sure', 'Sure?');
  return { runs, signals, tools: [{ name: 'ask', ask, handler: () => `ran ${runs.push(1)}`, ...keys }] };
}

for (const transport of ['http', 'sse', 'stdio']) {
  describe(`a request to a session's client over ${transport}`, () => {
    async function start(config = {}, keys = {}) {
      const { tools, ...notes } = asking(keys);
      const session = await startSession({ tools, ...config }, { transport, capabilities });
      const id = await session.begin('tools/call', { name: 'ask' });
      const question = await session.next(isQuestion);
      const withdrawn = () =>
        session.next(({ method, params }) => method === 'notifications/cancelled' && params.requestId === question.id);
      /** Answers, and waits until the server has certainly read the answer. */
      const answerLate = async () => [await session.respond(question.id, YES), await session.request('ping')];
      return { session, id, question, withdrawn, answerLate, ...notes };
    }

    it('times out, is withdrawn, and its late answer runs nothing', async () => {
      const { session, id, withdrawn, answerLate, runs } = await start({ clientRequestTimeoutMs: 30 });
      expect(textOf((await session.replyTo(id)).result)).to.include('did not answer elicitation/create within 30 ms');
      await withdrawn();
      await answerLate();
      expect(runs).to.deep.equal([]);
    });

    it("ends with its call's timeoutMs", async () => {
      const { session, id, withdrawn } = await start({}, { timeoutMs: 200 });
      expect(textOf((await session.replyTo(id)).result)).to.include('timeoutMs (200)');
      await withdrawn();
    });

    it('is withdrawn when its call is cancelled', async () => {
      const { session, id, withdrawn, answerLate, runs, signals } = await start();
      await session.notify('cancelled', { requestId: id });
      await withdrawn();
      await answerLate();
      expect([runs, signals.map(({ aborted }) => aborted), session.logged]).to.deep.equal([[], [true], []]);
      expect(session.received().filter((message) => message.id === id && !message.method)).to.deep.equal([]);
    });

    it('ends when the session does', async () => {
      const outcome = gate();
      const handler = (_args, ctx) => ctx.session.listRoots().catch(outcome.open);
      const { session } = await start({}, { ask: undefined, handler });
      await session.end();
      expect(await outcome.opened)
        .to.have.property('message')
        .that.matches(/session.*ended/);
    });

    it('fails its call when the client answers with an error', async () => {
      const { session, id, question } = await start();
      await session.post({ jsonrpc: '2.0', id: question.id, error: { code: -1, message: 'User rejected' } });
      const { result } = await session.replyTo(id);
      expect([result.isError, textOf(result).includes('User rejected')]).to.deep.equal([true, true]);
    });

    it('takes only the first answer with its id', async () => {
      const { session, id, question, answerLate, runs } = await start();
      await session.respond(String(question.id), { action: 'decline' });
      await session.respond(question.id, YES);
      expect(textOf((await session.replyTo(id)).result)).to.equal('ran 1');
      await answerLate();
      expect(runs).to.have.length(1);
    });
  });
}

describe('the timeout of a request to the client', () => {
  async function listRoots(config, timeoutMs) {
    const tools = [{ name: 'roots', handler: (_args, ctx) => ctx.session.listRoots(timeoutMs) }];
    const session = await startSession({ tools, ...config }, { transport: 'stdio', capabilities });
    return { ...session, id: await session.begin('tools/call', { name: 'roots' }) };
  }

  for (const [timeoutMs, expected] of [
    [null, 20],
    [0, 20],
    [undefined, 20],
    [10, 10],
  ]) {
    it(`is ${expected} ms for ${timeoutMs}, with clientRequestTimeoutMs at 20`, async () => {
      const { replyTo, id } = await listRoots({ clientRequestTimeoutMs: 20 }, timeoutMs);
      expect(textOf((await replyTo(id)).result)).to.include(`within ${expected} ms`);
    });
  }

  for (const clientRequestTimeoutMs of [null, 0, undefined]) {
    it(`is 60 s for a clientRequestTimeoutMs of ${clientRequestTimeoutMs}`, async () => {
      const { setTimeout } = globalThis;
      // A minute passes in no time.
      globalThis.setTimeout = ((callback, ms) => setTimeout(callback, ms === 60_000 ? 0 : ms)) as any;
      try {
        const { replyTo, id } = await listRoots({ clientRequestTimeoutMs }, null);
        expect(textOf((await replyTo(id)).result)).to.include('within 60000 ms');
      } finally {
        globalThis.setTimeout = setTimeout;
      }
    });
  }
});

describe('questions over Streamable HTTP', () => {
  it("travel on their call's POST, and cannot be answered by another session", async () => {
    const { url } = await startHttp({ tools: asking().tools });
    const [ada, eve] = [await openSession(url, { capabilities }), await openSession(url, { capabilities })];
    const stream = await ada.get();
    const reply = await ada.request('tools/call', { name: 'ask' });
    const { id } = await reply.next(isQuestion);
    expect((await eve.respond(id, YES)).status).to.equal(202);
    await ada.respond(id, { action: 'decline' });
    expect([(await reply.final()).result.isError, stream.messages]).to.deep.equal([true, []]);
  });

  it('use the GET stream of a client that accepts only JSON, and fail clearly without one', async () => {
    const session = await openSession((await startHttp({ tools: asking().tools })).url, { capabilities });
    const call = () => session.request('tools/call', { name: 'ask' }, { headers: { accept: 'application/json' } });
    expect(textOf((await call()).body.result)).to.include('no event stream open');

    const replying = call();
    const stream = await session.get();
    await session.respond((await stream.next(isQuestion)).id, YES);
    expect(textOf((await replying).body.result)).to.equal('ran 1');
  });
});

describe('a call that waits for its client on stdio', () => {
  it('holds no worker, and takes one again before it goes on', async () => {
    const blocker = gate();
    const { tools, runs } = asking();
    const hasBlocked = gate();
    const block = { name: 'block', handler: () => (hasBlocked.open(), blocker.opened) };
    const config = { tools: [...tools, block], stdio: { workers: 1, queueCapacity: 5 } };
    const session = await startSession(config, { transport: 'stdio', capabilities });
    const ids = [];
    for (const name of ['ask', 'ask', 'ask', 'block']) ids.push(await session.begin('tools/call', { name }));
    await hasBlocked.opened;
    await until(() => session.heard('elicitation/create').length === 3);
    for (const { id } of session.heard('elicitation/create')) await session.respond(id, YES);
    await session.request('ping');
    expect(runs).to.deep.equal([]);

    blocker.open();
    await Promise.all(ids.map(session.replyTo));
    expect(runs).to.have.length(3);
  });

  it('asks nothing again after it was cancelled in the queue', async () => {
    const blocker = gate();
    const { tools, signals } = asking();
    const config = { tools: [...tools, { name: 'block', handler: () => blocker.opened }], stdio: { workers: 1 } };
    const session = await startSession(config, { transport: 'stdio', capabilities });
    const requestId = await session.begin('tools/call', { name: 'ask' });
    const question = await session.next(isQuestion);
    await session.begin('tools/call', { name: 'block' });
    await session.respond(question.id, YES);
    await session.request('ping');
    await session.notify('cancelled', { requestId });
    await session.request('ping');
    blocker.open();
    await session.request('tools/list');
    expect(signals).to.have.length(1);
  });
});

describe('ctx.session', () => {
  it('lists roots, pings, and logs during the call and after it', async () => {
    let handle;
    async function handler(_args, ctx) {
      handle = ctx.session;
      await handle.log('debug', 'below the level');
      await handle.log('info', 'during');
      await handle.ping();
      return handle.listRoots();
    }
    const session = await startSession({ tools: [{ name: 'it', handler }] }, { transport: 'http', capabilities });
    const id = await session.begin('tools/call', { name: 'it' });
    for (const [method, answer] of Object.entries({ ping: {}, 'roots/list': ROOTS })) {
      await session.respond((await session.next((message) => message.method === method)).id, answer);
    }
    expect(JSON.parse(textOf((await session.replyTo(id)).result))).to.deep.equal(ROOTS);

    await handle.log('error', 'after');
    await session.next(({ params }) => params?.data === 'after');
    expect(session.heard('notifications/message').map(({ params }) => params.data)).to.have.members([
      'during',
      'after',
    ]);
    expect((await rejection(handle.ping(-1))).message).to.include('number of milliseconds');
  });
});
