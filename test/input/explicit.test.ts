import { expect } from 'chai';
import { inputRequired } from 'plain-mcp';
import { z } from 'zod';
import { startHttp } from '../support/server.js';
import { modern, rpc, send } from '../support/wire.js';
import { ERAS, EVERY_CAPABILITY, ROOTS, accept, nameWay, round, startCaller, textOf } from './callers.js';

const NAME = z.object({ name: z.string() });
const askName = (requestState?) =>
  inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', schema: NAME }) }, requestState });
const greet = (_args, ctx) => ctx.inputResponse('who', NAME)?.content.name ?? askName();

for (const way of ERAS) {
  describe(`inputRequired, over ${nameWay(way)}`, () => {
    async function run(handler, answer?) {
      const { callTool, logged } = await startCaller({ tools: [{ name: 'tool', handler }] }, way);
      return { ...(await callTool('tool', answer)), logged };
    }

    it('carries any JSON value as state, also without a question', async () => {
      const states = [0, '', false, null, [1], { nested: { text: 'é' } }];
      const seen = [];
      await run((_args, ctx) => {
        seen.push(ctx.requestState);
        return seen.length > states.length ? 'done' : inputRequired({ requestState: states[seen.length - 1] });
      });
      expect(seen).to.deep.equal([undefined, ...states]);
    });

    it('keeps the answers of every round, and takes raw protocol requests', async () => {
      const { result } = await run(
        (_args, ctx) => {
          const key = ['first', 'second'].find((candidate) => !ctx.inputResponse(candidate));
          return key ? inputRequired({ inputRequests: { [key]: { method: 'roots/list' } } }) : ctx.inputResponses;
        },
        () => ROOTS,
      );
      expect(JSON.parse(textOf(result))).to.deep.equal({ first: ROOTS, second: ROOTS });
    });

    it('replaces an answer when its question is asked again', async () => {
      const names = ['Bob', 'Ada'];
      const handler = (_args, ctx) => (ctx.inputResponse('who', NAME)?.content.name === 'Ada' ? 'Welcome.' : askName());
      expect(textOf((await run(handler, () => accept({ name: names.shift() }))).result)).to.equal('Welcome.');
    });

    it('refuses an answer that breaks the schema', async () => {
      expect((await run(greet, () => accept({}))).error.code).to.equal(-32602);
    });

    it('stops at limits.rounds', async () => {
      expect(textOf((await run(() => inputRequired({ requestState: 1 }))).result)).to.include('limits.rounds');
    });

    it('is not imitated by data of the same shape', async () => {
      // oxlint-disable-next-line unicorn/prefer-structured-clone -- the data is meant to have come as JSON
      const { result, questions } = await run(() => JSON.parse(JSON.stringify(askName('state'))));
      expect(questions).to.deep.equal([]);
      expect(JSON.parse(textOf(result))).to.have.keys('inputRequests', 'requestState');
    });

    for (const [problem, handler] of Object.entries({
      'inputRequired needs': () => inputRequired({}),
      'An input request must be': () => inputRequired({ inputRequests: { a: { method: 'ping' } as any } }),
      'cannot carry the Set': () => inputRequired({ requestState: new Set([1]) }),
    })) {
      it(`logs a mistake: ${problem}`, async () => {
        const { result, logged } = await run(handler);
        expect(result.isError).to.equal(true);
        expect(JSON.stringify(logged)).to.include(problem);
      });
    }
  });
}

describe('inputRequired, for a modern client', () => {
  const start = () => startHttp({ tools: [{ name: 'greet', handler: greet }] });

  it('sends bare requests, and no state when there is nothing to remember', async () => {
    const { result } = await round((await start()).url, 'greet');
    expect(result).to.have.keys('resultType', 'inputRequests', '_meta');
    expect(result.inputRequests.who).to.have.keys('method', 'params');
  });

  it('takes answers that come without state, and ignores unknown keys', async () => {
    const inputResponses = { who: accept({ name: 'Ada' }), other: 1 };
    expect(textOf((await round((await start()).url, 'greet', { inputResponses })).result)).to.equal('Ada');
  });

  for (const params of [{ inputResponses: [] }, { inputResponses: { who: 'Ada' } }, { requestState: 5 }]) {
    it(`refuses ${JSON.stringify(params)}`, async () => {
      expect((await round((await start()).url, 'greet', params)).error.code).to.equal(-32602);
    });
  }

  it('lets no read be cached that depends on an answer', async () => {
    const resources = [{ name: 'card', uri: 'test://card', ttlMs: 60_000, cacheScope: 'public', handler: greet }];
    const { url } = await startHttp({ resources });
    const read = async (params?) =>
      (await modern(url, 'resources/read', { uri: 'test://card', ...params }, { capabilities: EVERY_CAPABILITY })).body;
    expect((await read()).result).to.not.have.any.keys('ttlMs', 'cacheScope');
    const { result } = await read({ inputResponses: { who: accept({ name: 'Ada' }) } });
    expect(result).to.include({ ttlMs: 0, cacheScope: 'private' });
  });
});

describe('inputRequired, for an older client', () => {
  it('ignores answers and state in the request', async () => {
    const { call } = await startCaller({ tools: [{ name: 'greet', handler: greet }] }, ERAS[0]);
    const params = { name: 'greet', inputResponses: { who: accept({ name: 'Eve' }) }, requestState: 'made up' };
    expect(textOf((await call('tools/call', params, () => accept({ name: 'Ada' }))).result)).to.equal('Ada');
  });

  it('says why it cannot ask with sessions: false', async () => {
    const { url } = await startHttp({ sessions: false, tools: [{ name: 'greet', handler: greet }] });
    const headers = { 'mcp-protocol-version': '2025-11-25' };
    const { body } = await send(url, { headers, body: rpc('tools/call', { name: 'greet' }) });
    expect(body.result.isError).to.equal(true);
    expect(textOf(body.result)).to.include('"sessions: false"');
  });
});
