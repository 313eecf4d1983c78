import { expect } from 'chai';
import { callOf, expectRefusal, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { httpText, openSocket } from '../support/socket.js';
import { until } from '../support/wait.js';
import { MODERN, modern, openSession, rpc, send } from '../support/wire.js';

const tools = [
  { name: 'revision', handler: (_args, ctx) => `${ctx.protocolVersion} ${ctx.session}` },
  { name: 'asks', ask: (_args, ctx) => ctx.confirm('sure', 'Sure?'), handler: () => 'ran' },
  { name: 'counts', streaming: true, handler: (_args, _ctx, notify) => notify.progress(1).then(() => 'counted') },
];

describe('sessions: false', () => {
  const start = (more = {}) => startHttp({ sessions: false, tools, ...more });
  const post = (url, body, version?) => send(url, { body, headers: { 'mcp-protocol-version': version } });

  it('answers the handshake with no session id, and promises no notifications', async () => {
    const { url } = await start({ resources: [{ name: 'a', uri: 'a://a', handler: () => '' }] });
    const { id, handshake, notify } = await openSession(url, { version: '2025-06-18' });
    expect(id).to.equal(undefined);
    expect(handshake.body.result.protocolVersion).to.equal('2025-06-18');
    expect(handshake.body.result.capabilities).to.deep.include({ tools: {}, resources: {} });
    expect(await notify('initialized')).to.include({ status: 202, text: '' });
    expectRefusal(await post(url, rpc('resources/subscribe', { uri: 'a://a' })), 200, -32601, 'resources/subscribe');
  });

  it('serves each request by itself, at the revision in its header', async () => {
    const { url } = await start();
    const revisionFor = async (version) =>
      textOf((await post(url, rpc('tools/call', callOf('revision')), version)).body);
    expect(await revisionFor('2025-11-25')).to.equal('2025-11-25 undefined');
    expect(await revisionFor(undefined)).to.equal('2025-03-26 undefined');
    expect(textOf((await modern(url, 'tools/call', callOf('revision'))).body)).to.equal(`${MODERN} undefined`);
    expectRefusal(await post(url, rpc('ping'), '1999-01-01'), 400, -32600, '1999-01-01');
  });

  it('answers GET and DELETE with 405, so there is no HTTP+SSE', async () => {
    const { url } = await start();
    for (const method of ['GET', 'DELETE']) {
      for (const headers of [{}, { 'mcp-session-id': 'any' }]) {
        const reply = await send(url, { method, headers });
        expectRefusal(reply, 405, -32600, method);
        expect(reply.headers.allow).to.equal('POST');
      }
    }
  });

  it("still streams a call's progress", async () => {
    const reply = await post(
      (await start()).url,
      rpc('tools/call', callOf('counts', {}, { _meta: { progressToken: 1 } })),
    );
    await reply.done;
    expect(reply.messages.map(({ method }) => method)).to.deep.equal(['notifications/progress', undefined]);
  });

  it('says why a definition cannot ask for input', async () => {
    const { body } = await post((await start()).url, rpc('tools/call', callOf('asks')), '2025-11-25');
    expect(body.result.isError).to.equal(true);
    expect(textOf(body)).to.include('session');
  });

  it('cancels on a disconnect, and not by id', async () => {
    const { tool, started } = holder();
    const { url } = await start({ tools: [tool] });
    const { socket } = openSocket(url, httpText(url, { body: rpc('tools/call', callOf('hold'), 1) }));
    const { signal } = await started();
    await post(url, { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } });
    expect(signal.aborted).to.equal(false);
    socket.destroy();
    await until(() => signal.aborted);
  });
});
