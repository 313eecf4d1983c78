import { expect } from 'chai';
import { ErrorCode } from 'plain-mcp';
import { startPipe } from '../../support/pipe.js';
import { callOf, echo, expectError, holder, textOf } from '../../support/probes.js';
import { until } from '../../support/wait.js';
import { CLIENT_INFO, envelope, rpc } from '../../support/wire.js';

const ONE_AND_ONE = { workers: 1, queueCapacity: 1 };
const modernCall = (name, args, id) => rpc('tools/call', callOf(name, args, { _meta: envelope() }), id);
const cancellation = (requestId) => ({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
const asLines = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');

describe('the workers of a stdio server', () => {
  it('run 16 calls and let 256 wait, in order; the next is told that the server is busy', async () => {
    const { tool, calls } = holder();
    const pipe = await startPipe({ tools: [tool] });
    const tags = Array.from({ length: 16 + 256 }, (_, index) => String(index));
    pipe.input.write(asLines(tags.map((tag) => modernCall('hold', { tag }, tag))));
    const refused = await pipe.modern('tools/call', callOf('hold'));
    expectError(refused, ErrorCode.Unavailable, 'stdio.workers (16) and stdio.queueCapacity (256)');
    expect(calls).to.have.length(16);

    await until(() => (calls.forEach((call) => call.finish()), pipe.messages.length > tags.length));
    expect(calls.map(({ tag }) => tag)).to.deep.equal(tags);
    expect(pipe.messages.slice(1).map((message) => [message.id, textOf(message)])).to.deep.equal(
      tags.map((tag) => [tag, tag]),
    );
  });

  it('are not made busy by a burst of calls that are quick', async () => {
    const pipe = await startPipe({ tools: [{ ...echo, handler: async ({ text }) => text }] });
    const texts = Array.from({ length: 3000 }, (_, index) => String(index));
    pipe.input.write(asLines(texts.map((text) => modernCall('echo', { text }, text))));
    await until(() => pipe.messages.length === texts.length);
    expect(pipe.messages.map(textOf)).to.deep.equal(texts);
  });

  it('let the handshake, ping, listens, cancellation and answers through when they are busy', async () => {
    const { tool, calls, started } = holder();
    const roots = [];
    const pipe = await startPipe({
      tools: [tool],
      stdio: ONE_AND_ONE,
      onRootsChanged: async (id) => roots.push(await pipe.server.listRoots(id)),
    });
    pipe.input.write(
      asLines([modernCall('hold', { tag: 'runs' }, 'runs'), modernCall('hold', { tag: 'waits' }, 'waits')]),
    );
    expectError(await pipe.modern('tools/list'), ErrorCode.Unavailable, 'busy');

    const handshake = {
      protocolVersion: '2025-11-25',
      capabilities: { roots: { listChanged: true } },
      clientInfo: CLIENT_INFO,
    };
    expect(await pipe.request('initialize', handshake)).to.have.property('result');
    expect(await pipe.request('ping')).to.have.property('result');
    expect(await pipe.modern('server/discover')).to.have.property('result');
    pipe.write(rpc('subscriptions/listen', { notifications: {}, _meta: envelope() }));
    await pipe.next(({ method }) => method === 'notifications/subscriptions/acknowledged');
    pipe.write({ jsonrpc: '2.0', method: 'notifications/initialized' });
    pipe.write({ jsonrpc: '2.0', method: 'notifications/roots/list_changed' });
    pipe.write({
      jsonrpc: '2.0',
      id: (await pipe.next(({ method }) => method === 'roots/list')).id,
      result: { roots: [] },
    });
    expect(await until(() => roots[0])).to.deep.equal({ roots: [] });

    pipe.write(cancellation('runs'));
    await started(2);
    expect(calls.map(({ tag, signal }) => [tag, signal.aborted])).to.deep.equal([
      ['runs', true],
      ['waits', false],
    ]);
  });

  it('never run a call that was cancelled while it waited, and give its place to another', async () => {
    const { tool, calls, started } = holder();
    const pipe = await startPipe({ tools: [tool], stdio: ONE_AND_ONE });
    const hold = (tag) => modernCall('hold', { tag }, tag);
    pipe.input.write(asLines([hold('first'), hold('dropped'), cancellation('dropped'), hold('last')]));
    await pipe.request('ping');
    calls[0].finish();
    (await started(2)).finish();
    await pipe.next(({ id }) => id === 'last');
    expect(calls.map(({ tag }) => tag)).to.deep.equal(['first', 'last']);
    expect(pipe.messages.slice(1).map(textOf)).to.deep.equal(['first', 'last']);
  });

  it('are not held by a listen, or by a call that waits for its client', async () => {
    const asks = { name: 'asks', ask: (_args, ctx) => ctx.roots(), handler: () => 'asked' };
    const pipe = await startPipe(
      { tools: [asks, echo], stdio: ONE_AND_ONE },
      { version: '2025-11-25', capabilities: { roots: {} } },
    );
    pipe.write(rpc('subscriptions/listen', { notifications: {}, _meta: envelope() }));
    const asking = pipe.request('tools/call', callOf('asks'));
    const question = await pipe.next(({ method }) => method === 'roots/list');
    expect(textOf(await pipe.request('tools/call', callOf('echo', { text: 'meanwhile' })))).to.equal('meanwhile');
    pipe.write({ jsonrpc: '2.0', id: question.id, result: { roots: [] } });
    expect(textOf(await asking)).to.equal('asked');
  });

  it('are freed by a call that fails or times out', async () => {
    const stuck = { name: 'stuck', timeoutMs: 5, handler: () => new Promise(() => {}) };
    const fails = { name: 'fails', handler: () => Promise.reject(new Error('no')) };
    const pipe = await startPipe({ tools: [stuck, fails, echo], stdio: { workers: 1, queueCapacity: 3 } });
    const names = ['stuck', 'fails', 'unknown', 'echo'];
    const replies = await Promise.all(names.map((name) => pipe.modern('tools/call', callOf(name, { text: 'free' }))));
    expect(textOf(replies.at(-1))).to.equal('free');
  });
});
