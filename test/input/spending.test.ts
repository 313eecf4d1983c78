import { expect } from 'chai';
import { inputRequired, memoryBackplane } from 'plain-mcp';
import { startHttp } from '../support/server.js';
import { gate } from '../support/wait.js';
import { ROOTS, YES, round, textOf } from './callers.js';

const SECRET = 'the secret that these processes all share';

async function start(keys = {}, config = {}) {
  const runs = [];
  const ask = async (_args, ctx) => [await ctx.confirm('a', 'A?'), await ctx.confirm('b', 'B?')];
  const tools = [{ name: 'pay', ask, handler: () => `paid ${runs.push(1)}`, ...keys }];
  const { url } = await startHttp({ tools, ...config });
  const answer = async (previous, key) => ({
    requestState: (await round(url, 'pay', previous)).result.requestState,
    inputResponses: { [key]: YES },
  });
  const second = await answer({}, 'a');
  return { url, runs, tools, second, last: await answer(second, 'b') };
}

describe('the state of ask is spent when the handler starts', () => {
  it('so the last request, sent again, starts the questions anew', async () => {
    const { url, runs, last } = await start();
    expect(textOf((await round(url, 'pay', last)).result)).to.equal('paid 1');
    let { result } = await round(url, 'pay', last);
    expect(result.inputRequests).to.have.keys('a');
    expect(runs).to.have.length(1);

    for (const key of ['a', 'b']) {
      ({ result } = await round(url, 'pay', { requestState: result.requestState, inputResponses: { [key]: YES } }));
    }
    expect(textOf(result)).to.equal('paid 2');
  });

  it('together with the state of every earlier round', async () => {
    const { url, second, last } = await start();
    const fork = (await round(url, 'pay', second)).result.requestState;
    await round(url, 'pay', last);
    for (const params of [second, { ...last, requestState: fork }]) {
      expect((await round(url, 'pay', params)).result.inputRequests).to.have.keys('a');
    }
  });

  it('by one of many requests that arrive at once, in any process', async () => {
    const shared = { backplane: memoryBackplane(), secret: SECRET };
    const together = gate();
    let arrived = 0;
    // Each request has found the state unspent before any goes on.
    async function ask(_args, ctx) {
      for (const key of ['a', 'b']) await ctx.confirm(key, 'Sure?');
      if (++arrived === 10) together.open();
      await together.opened;
    }
    const { url, runs, tools, last } = await start({ ask }, shared);
    const urls = [url, (await startHttp({ tools, ...shared })).url];
    const responses = await Promise.all(Array.from({ length: 10 }, (_, index) => round(urls[index % 2], 'pay', last)));
    expect(responses.filter(({ result }) => result.resultType === 'input_required')).to.have.length(9);
    expect(runs).to.have.length(1);
  });

  it('also if the handler then fails', async () => {
    const { url, last } = await start({ handler: () => Promise.reject(new Error('Half done.')) });
    expect((await round(url, 'pay', last)).result.isError).to.equal(true);
    expect((await round(url, 'pay', last)).result.inputRequests).to.have.keys('a');
  });

  it('and a repeat is refused when ask has no question left to put', async () => {
    let runs = 0;
    const ask = (_args, ctx) => runs > 0 || ctx.confirm('a', 'A?');
    const { url } = await startHttp({ tools: [{ name: 'pay', ask, handler: () => ++runs }] });
    const last = { requestState: (await round(url, 'pay')).result.requestState, inputResponses: { a: YES } };
    await round(url, 'pay', last);
    expect((await round(url, 'pay', last)).error.message).to.include('used already');
    expect(runs).to.equal(1);
  });

  it('but not by a malformed answer', async () => {
    const { url, last } = await start();
    expect((await round(url, 'pay', { ...last, inputResponses: { b: 'yes' } })).error.code).to.equal(-32602);
    expect(textOf((await round(url, 'pay', last)).result)).to.equal('paid 1');
  });

  it('and a handler that asks for more gets fresh state, which is spent in its turn', async () => {
    const handler = (_args, ctx) =>
      ctx.inputResponse('roots') ? ctx.answers : inputRequired({ inputRequests: { roots: inputRequired.roots() } });
    const { url, last } = await start({ handler });
    const more = {
      requestState: (await round(url, 'pay', last)).result.requestState,
      inputResponses: { roots: ROOTS },
    };
    expect(textOf((await round(url, 'pay', more)).result)).to.equal('[true,true]');
    expect((await round(url, 'pay', more)).result.inputRequests).to.have.keys('a');
  });

  it('or the handler does not start, when that cannot be recorded', async () => {
    const { url, runs, last } = await start({}, { limits: { storedBytes: 1 } });
    expect((await round(url, 'pay', last)).error.message).to.include('limits.storedBytes');
    expect(runs).to.deep.equal([]);
  });
});
