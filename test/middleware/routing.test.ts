import { expect } from 'chai';
import express from 'express';
import request from 'supertest';
import { mcpRouter, modernRouter, sseRouter, streamableHttpRouter } from 'plain-mcp/express';
import { callOf, echo, expectError, expectRefusal, textOf } from '../support/probes.js';
import { makeServer, startHttp } from '../support/server.js';
import { CLIENT_INFO, MODERN, envelope, modern, openSession, openSse, rpc, send } from '../support/wire.js';

const where = { name: 'where', handler: (_args, ctx) => `${ctx.transport.kind} ${ctx.protocolVersion}` };
const config = { tools: [echo, where] };
const handshake = (protocolVersion) =>
  rpc('initialize', { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO });

describe('one URL for every client', () => {
  it('serves the three transports side by side, whatever revision each asks for', async () => {
    const { url } = await startHttp(config);
    const session = await openSession(url, { version: '2024-11-05' });
    const sse = await openSse(url, { version: '2025-11-25' });
    expect(textOf((await modern(url, 'tools/call', callOf('where'))).body)).to.equal(`modern-http ${MODERN}`);
    expect(textOf((await session.request('tools/call', callOf('where'))).body)).to.equal('streamable-http 2024-11-05');
    expect(textOf(await sse.request('tools/call', callOf('where')))).to.equal('sse 2025-11-25');
  });

  it('treats an envelope as modern, ignoring session headers and issuing none', async () => {
    const { url } = await startHttp(config);
    const headers = { 'mcp-session-id': 'stale', 'last-event-id': '7' };
    const reply = await modern(url, 'tools/call', callOf('where'), { headers });
    expect(textOf(reply.body)).to.equal(`modern-http ${MODERN}`);
    expect(reply.headers).not.to.have.property('mcp-session-id');
  });

  it('does not take a progress token for an envelope', async () => {
    const session = await openSession((await startHttp(config)).url);
    const reply = await session.request('tools/call', callOf('where', {}, { _meta: { progressToken: 0 } }));
    expect(textOf(reply.body)).to.equal('streamable-http 2025-11-25');
  });

  it('treats a modern version header without an envelope as modern', async () => {
    const { url } = await startHttp(config);
    const headers = { 'mcp-protocol-version': MODERN };
    expectRefusal(await send(url, { headers, body: rpc('tools/list') }), 400, -32602, 'protocolVersion');
    const notified = await send(url, { headers, body: { jsonrpc: '2.0', method: 'notifications/cancelled' } });
    expect(notified).to.include({ status: 202, text: '' });
  });

  it('refuses a POST that has neither an envelope nor a session', async () => {
    const reply = await send((await startHttp(config)).url, { body: rpc('tools/list', {}, 0) });
    expectRefusal(reply, 400, -32600, 'Mcp-Session-Id');
    expect(reply.body.id).to.equal(0);
  });

  for (const [method, headers] of [
    ['put', {}],
    ['patch', {}],
    ['options', {}],
    ['delete', {}],
    ['get', { 'mcp-protocol-version': MODERN }],
  ] as const) {
    it(`answers ${method} without a session with 405 and Allow`, async () => {
      const { origin } = await startHttp(config);
      const { body } = await request(origin)
        [method]('/mcp')
        .set(headers)
        .expect(405)
        .expect('Allow', 'GET, POST, DELETE');
      expectError(body, -32600, method.toUpperCase());
    });
  }

  it('leaves the paths below its own to the app', async () => {
    const { app, origin } = await startHttp(config);
    app.get('/mcp/about', (_req, res) => res.send('mine'));
    await request(origin).get('/mcp/about').expect(200, 'mine');
  });

  it('keeps one transport from using the session of another', async () => {
    const { url } = await startHttp(config);
    const [session, sse] = [await openSession(url), await openSse(url)];
    expectRefusal(await send(`${url}?sessionId=${session.id}`, { body: rpc('ping') }), 404, -32600, 'session');
    expectRefusal(await session.request('ping', {}, { headers: { 'mcp-session-id': sse.id } }), 404, -32600, 'session');
  });

  it('lets a probing client fall back when no modern revision is offered', async () => {
    const { url } = await startHttp({ ...config, protocolVersions: ['2025-06-18'] });
    expectRefusal(await modern(url, 'server/discover'), 400, -32600, '2025-06-18');
    expect((await send(url, { body: handshake('2025-11-25') })).body.result.protocolVersion).to.equal('2025-06-18');
  });
});

describe('a router by itself', () => {
  const start = (router) => startHttp(config, { router });

  it('modernRouter serves modern requests, and tells older clients what it supports', async () => {
    const { url, origin } = await start(modernRouter);
    expect((await modern(url, 'tools/list')).body.result.tools).to.have.length(2);
    const refused = await send(url, { body: handshake('2025-11-25') });
    expectRefusal(refused, 400, -32022, MODERN);
    expect(refused.body.error.data).to.deep.equal({ supported: [MODERN], requested: '2025-11-25' });
    for (const method of ['get', 'delete']) {
      await request(origin)[method]('/mcp').set('Mcp-Session-Id', 'any').expect(405).expect('Allow', 'POST');
    }
  });

  it('streamableHttpRouter serves sessions only', async () => {
    const { url } = await start(streamableHttpRouter);
    expect((await (await openSession(url)).request('tools/list')).body.result.tools).to.have.length(2);
    expectRefusal(await modern(url, 'tools/list'), 400, -32600, MODERN);
    expectRefusal(await send(url, { method: 'GET' }), 405, -32600, 'Mcp-Session-Id');
  });

  it('sseRouter serves HTTP+SSE only, and gives the 4xx on which clients fall back to it', async () => {
    const { url, origin } = await start(sseRouter);
    expect((await (await openSse(url)).request('tools/list')).result.tools).to.have.length(2);
    expectRefusal(await send(url, { body: handshake('2025-11-25') }), 400, -32600, 'GET');
    expectRefusal(await send(url, { body: rpc('tools/list', { _meta: envelope() }) }), 400, -32600, 'GET');
    await request(origin).delete('/mcp').expect(405).expect('Allow', 'GET, POST');
  });

  it('shares a server with the others, on paths of their own', async () => {
    const { server, origin, url, app } = await start(modernRouter);
    app.use('/sse', sseRouter(server));
    server.tools.add({ name: 'late', handler: () => 'added' });
    expect(textOf((await modern(url, 'tools/call', callOf('late'))).body)).to.equal('added');
    expect(textOf(await (await openSse(`${origin}/sse`)).request('tools/call', callOf('late')))).to.equal('added');
  });

  it('answers every request for its path, so one stacked below it is never reached', async () => {
    const { server, url, app } = await start(modernRouter);
    app.use('/mcp', streamableHttpRouter(server));
    expectRefusal(await send(url, { body: handshake('2025-11-25') }), 400, -32022, MODERN);
  });

  it('fails at start-up if the config leaves it nothing to serve', () => {
    expect(() => modernRouter(makeServer({ protocolVersions: ['2025-11-25'] }).server)).to.throw('nothing to serve');
    expect(() => sseRouter(makeServer({ sessions: false }).server)).to.throw('nothing to serve');
  });

  it('shares no sessions with a router of another server', async () => {
    const { url, origin } = await startHttp(config, { app: express().use('/other', mcpRouter(makeServer().server)) });
    const session = await openSession(url);
    expect((await session.request('ping', {}, { url: `${origin}/other` })).status).to.equal(404);
  });
});
