import { expect } from 'chai';
import { ErrorCode, McpError, ToolError } from 'plain-mcp';
import { TRANSPORTS, startCallers } from '../support/callers.js';
import { startPipe } from '../support/pipe.js';
import { startHttp } from '../support/server.js';
import { gate, sleep, until } from '../support/wait.js';
import { modern } from '../support/wire.js';

const handler = () => 'done';
const definitions = {
  tools: [{ name: 'tool', handler }],
  prompts: [{ name: 'prompt', handler }],
  resources: [{ name: 'note', uriTemplate: 'note://{id}', handler }],
};

/** An interceptor that keeps what `next()` gave or threw. */
function recorder() {
  const outcomes = [];
  async function record(_call, next) {
    const outcome = next();
    outcomes.push(await outcome.catch((error) => error));
    return outcome;
  }
  return { outcomes, record };
}

/** A tool that never finishes and ignores its signal. */
function stuckTool(more = {}) {
  const signals = [];
  return {
    signals,
    tools: [{ name: 'stuck', handler: (_, ctx) => signals.push(ctx.signal) && gate().opened, ...more }],
  };
}

function startCancellable({ write }) {
  write({ jsonrpc: '2.0', id: 'call', method: 'tools/call', params: { name: 'stuck' } });
  return () => write({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'call' } });
}

describe('interceptors', () => {
  for (const transport of TRANSPORTS) {
    it(`see who did what, outermost first, on ${transport}`, async () => {
      const seen = [];
      const audit = (label) => async (call, next) => {
        if (call.method === 'initialize') return next();
        seen.push([label, call.method, call.name, call.ctx.auth.subject, call.ctx.transport.kind]);
        const result = await next();
        seen.push([label, call.definition.name, result.contents[0].text]);
        return result;
      };
      const { as } = await startCallers(transport, { ...definitions, interceptors: [audit('outer'), audit('inner')] });
      await (await as('alice')).request('resources/read', { uri: 'note://7' });
      const request = ['resources/read', 'note://7', 'alice', transport];
      expect(seen).to.deep.equal([
        ['outer', ...request],
        ['inner', ...request],
        ['inner', 'note', 'done'],
        ['outer', 'note', 'done'],
      ]);
    });

    it(`can refuse a call before its handler runs, on ${transport}`, async () => {
      const { tools, signals } = stuckTool();
      const policy = (call, next) => {
        if (call.name === 'stuck') throw new McpError(ErrorCode.Forbidden, 'Not today.');
        return next();
      };
      const { as } = await startCallers(transport, { tools, interceptors: [policy] });
      const { error } = await (await as('alice')).request('tools/call', { name: 'stuck' });
      expect([error, signals]).to.deep.equal([{ code: ErrorCode.Forbidden, message: 'Not today.' }, []]);
    });

    it(`see a timeout as the client does, on ${transport}`, async () => {
      const { outcomes, record } = recorder();
      const { as } = await startCallers(transport, {
        tools: stuckTool({ timeoutMs: 10 }).tools,
        interceptors: [record],
      });
      const { result } = await (await as('alice')).request('tools/call', { name: 'stuck' });
      expect(result.content[0].text).to.include('timeoutMs');
      expect(outcomes.at(-1)).to.deep.equal({ content: result.content, isError: true });
    });
  }

  it('get the name that the method acts on, not a stray one beside it', async () => {
    const names = [];
    const pipe = await startPipe({ ...definitions, interceptors: [(call, next) => names.push(call.name) && next()] });
    const argument = { name: 'id', value: '' };
    await pipe.modern('resources/read', { uri: 'note://7', name: 'stray' });
    await pipe.modern('prompts/get', { name: 'prompt', uri: 'stray' });
    await pipe.modern('completion/complete', { ref: { type: 'ref/prompt', name: 'prompt', uri: 'stray' }, argument });
    await pipe.modern('completion/complete', {
      ref: { type: 'ref/resource', uri: 'note://{id}', name: 'x' },
      argument,
    });
    await pipe.modern('tools/list', { name: 'stray' });
    expect(names).to.deep.equal(['note://7', 'prompt', 'prompt', 'note://{id}', undefined]);
  });

  it("can change one caller's list, which is then private and leaves the cached one alone", async () => {
    async function hideFromBob({ ctx }, next) {
      const result = await next();
      if (ctx.auth.subject === 'bob') result.tools.pop();
      return result;
    }
    const listCache = { ttlMs: 1000, cacheScope: 'public' };
    const { as } = await startCallers('modern-http', { ...definitions, listCache, interceptors: [hideFromBob] });
    const listOf = async (subject) => (await (await as(subject)).request('tools/list')).result;
    expect(await listOf('bob')).to.deep.include({ tools: [], cacheScope: 'private' });
    expect(await listOf('alice')).to.nested.include({ 'tools[0].name': 'tool', cacheScope: 'public' });
  });

  for (const [fault, interceptor, text, logs] of [
    ['a ToolError', () => Promise.reject(new ToolError('Ask a person.')), /^Ask a person/, 0],
    ['a bug', () => Promise.reject(new Error('private')), /^Internal error/, 1],
    ['a forgotten return', async (_call, next) => void (await next()), /^Internal error/, 1],
  ] as const) {
    it(`show ${fault} to the outer ones as the client gets it`, async () => {
      const { outcomes, record } = recorder();
      const pipe = await startPipe({ ...definitions, interceptors: [record, interceptor] });
      const { result } = await pipe.modern('tools/call', { name: 'tool' });
      expect(result.content[0].text).to.match(text);
      expect(outcomes).to.deep.equal([{ content: result.content, isError: true }]);
      expect(pipe.logged).to.have.length(logs);
    });
  }

  it('learn of a disconnect, though the handler ignores it', async () => {
    const { outcomes, record } = recorder();
    const { tools } = stuckTool({ streaming: true });
    const { url, logged } = await startHttp({ tools, heartbeatMs: 5, interceptors: [record] });
    (await modern(url, 'tools/call', { name: 'stuck' })).abort();
    expect((await until(() => outcomes[0])).name).to.equal('AbortError');
    expect(logged).to.deep.equal([]);
  });

  it('learn of a cancellation while an inner one waits, which then cannot start the handler', async () => {
    const { outcomes, record } = recorder();
    const { tools, signals } = stuckTool();
    const [reached, approval, late] = [gate(), gate(), gate()];
    async function approve({ method }, next) {
      if (method !== 'tools/call') return next();
      reached.open();
      await approval.opened;
      return next().finally(late.open);
    }
    const cancel = startCancellable(
      await startPipe({ tools, interceptors: [record, approve] }, { version: '2025-11-25' }),
    );
    await reached.opened;
    cancel();
    expect((await until(() => outcomes[1])).name).to.equal('AbortError');
    approval.open();
    await late.opened;
    expect(signals).to.deep.equal([]);
  });

  it('abort the handler when they answer without waiting for it', async () => {
    const { tools, signals } = stuckTool();
    async function impatient(_call, next) {
      void next();
      await until(() => signals[0]);
      throw new ToolError('Too slow.');
    }
    const pipe = await startPipe({ tools, interceptors: [impatient] });
    expect((await pipe.modern('tools/call', { name: 'stuck' })).result.content[0].text).to.equal('Too slow.');
    expect(signals[0].aborted).to.equal(true);
    // Mocha would report an unhandled rejection from the abandoned next() by now.
    await sleep(0);
  });

  it('leave the signal of a finished call alone', async () => {
    let signal;
    const tools = [{ name: 'tool', handler: (_, ctx) => void (signal = ctx.signal) }];
    await (await startPipe({ tools, interceptors: [recorder().record] })).modern('tools/call', { name: 'tool' });
    expect(signal.aborted).to.equal(false);
  });
});
