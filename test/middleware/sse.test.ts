import { expect } from 'chai';
import express from 'express';
import { mcpRouter } from 'plain-mcp/express';
import { callOf, echo, expectError, expectRefusal, holder, textOf } from '../support/probes.js';
import { listen, makeServer, startHttp } from '../support/server.js';
import { until } from '../support/wait.js';
import { envelope, openSse, rpc, send } from '../support/wire.js';

describe('HTTP+SSE', () => {
  const firstEvent = async (url) => {
    const { stream, id } = await openSse(url, { initialized: false });
    return { ...stream.events[0], data: stream.events[0].data.replace(id, 'ID') };
  };

  it('opens with an endpoint event: a path under the mount, with the query that the client came with', async () => {
    const origin = await listen(express().use('/api', express.Router().use('/mcp', mcpRouter(makeServer().server))));
    expect(await firstEvent(`${origin}/api/mcp?key=1`)).to.deep.equal({
      event: 'endpoint',
      data: '/api/mcp?key=1&sessionId=ID',
    });
  });

  it('takes that path from publicUrl behind a rewriting proxy', async () => {
    const { url } = await startHttp({ publicUrl: 'https://example.com/outside/mcp' });
    expect((await firstEvent(url)).data).to.equal('/outside/mcp?sessionId=ID');
  });

  it('escapes line breaks from the query', async () => {
    const { url } = await startHttp();
    expect((await firstEvent(`${url}?a=%0A%0Adata:x`)).data).to.equal('/mcp?a=%0A%0Adata%3Ax&sessionId=ID');
  });

  it('opens no stream for a client that does not accept one', async () => {
    const reply = await send((await startHttp()).url, { method: 'GET', headers: { accept: 'application/json' } });
    expectRefusal(reply, 406, -32600, 'text/event-stream');
  });

  it('acknowledges a POST with 202 whatever it accepts, and answers on the stream, errors too', async () => {
    const { post, stream } = await openSse((await startHttp({ tools: [echo] })).url);
    for (const body of [rpc('tools/call', callOf('echo', { text: 'hi' }), 'good'), rpc('nope', {}, 'bad')]) {
      expect(await post(body, { headers: { accept: 'text/html' } })).to.include({ status: 202, text: '' });
    }
    expect(textOf(await stream.next(({ id }) => id === 'good'))).to.equal('hi');
    expectError(await stream.next(({ id }) => id === 'bad'), -32601, 'nope');
  });

  it('needs the handshake, and does not let a probing client go modern', async () => {
    const { request } = await openSse((await startHttp({ tools: [echo] })).url, { initialized: false });
    expectError(await request('server/discover', { _meta: envelope() }), -32601, 'server/discover');
    expectError(await request('tools/list'), -32600, '"initialize"');
    expect((await request('ping')).result).to.deep.equal({});
  });

  it('sends progress before the reply, and nothing for a cancelled call', async () => {
    const { tool, started } = holder({ streaming: true });
    const { post, request, stream } = await openSse((await startHttp({ tools: [tool] })).url);
    for (const id of ['kept', 'cancelled']) {
      await post(rpc('tools/call', callOf('hold', {}, { _meta: { progressToken: id } }), id));
    }
    const calls = [await started(1), await started(2)];
    await post({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'cancelled' } });
    for (const call of calls) await call.notify.progress(1).then(call.finish);
    await request('ping', {}, { id: 'last' });
    const seen = stream.messages.slice(1).map(({ id, params }) => id ?? `progress of ${params.progressToken}`);
    expect(seen).to.deep.equal(['progress of kept', 'kept', 'last']);
  });

  it('ends the session and its calls on a disconnect', async () => {
    const { tool, started } = holder();
    const ended = [];
    const { url, logged } = await startHttp({ tools: [tool], onSessionEnded: (id) => ended.push(id) });
    const { post, stream, id } = await openSse(url);
    await post(rpc('tools/call', callOf('hold')));
    const { signal } = await started();
    stream.abort();
    await until(() => signal.aborted);
    expectRefusal(await post(rpc('ping')), 404, -32600, 'session');
    expect({ ended, logged }).to.deep.equal({ ended: [id], logged: [] });
  });
});
