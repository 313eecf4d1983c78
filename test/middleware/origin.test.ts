import { expect } from 'chai';
import request from 'supertest';
import { mcpRouter, modernRouter, sseRouter, streamableHttpRouter } from 'plain-mcp/express';
import { callOf, expectError, expectRefusal } from '../support/probes.js';
import { makeServer, startHttp } from '../support/server.js';
import { modern, openSession, openSse, rpc } from '../support/wire.js';

const PAGE = 'https://app.example.com';
const allowedOrigins = [PAGE];

describe('Origin', () => {
  for (const router of [mcpRouter, modernRouter, streamableHttpRouter, sseRouter]) {
    it(`is checked by ${router.name} on every method`, async () => {
      const { origin } = await startHttp({ allowedOrigins, cors: true }, { router });
      for (const method of ['get', 'post', 'delete', 'options', 'put']) {
        const reply = await request(origin)[method]('/mcp').set('Origin', 'https://other.example').expect(403);
        expectError(reply.body, -32600, 'allowedOrigins');
        expect(reply.headers).not.to.have.property('access-control-allow-origin');
      }
    });
  }

  for (const near of ['', 'null', '*', `${PAGE}/`, `${PAGE}:8443`, `${PAGE}.other.example`, 'http://app.example.com']) {
    it(`"${near}" is not ${PAGE}`, async () => {
      const { origin } = await startHttp({ allowedOrigins });
      await request(origin).post('/mcp').set('Origin', near).send(rpc('ping')).expect(403);
    });
  }

  it("is refused by default, even when it is the server's own", async () => {
    const { url, origin } = await startHttp();
    expectRefusal(await modern(url, 'server/discover', {}, { headers: { origin } }), 403, -32600, 'Origin');
  });

  it('is refused before anything runs, opens or ends', async () => {
    let runs = 0;
    const { url } = await startHttp({ tools: [{ name: 'count', handler: () => ++runs }] });
    const [session, sse] = [await openSession(url), await openSse(url)];
    const stream = await session.get();
    const options = { headers: { origin: PAGE } };
    const replies = [
      await modern(url, 'tools/call', callOf('count'), options),
      await session.request('tools/call', callOf('count'), options),
      await sse.post(rpc('tools/call', callOf('count')), options),
      await session.get(options),
      await session.delete(options),
    ];
    expect(replies.map(({ status }) => status)).to.deep.equal([403, 403, 403, 403, 403]);
    expect((await session.request('ping')).status).to.equal(200);
    expect({ runs, isOver: stream.isOver }).to.deep.equal({ runs: 0, isOver: false });
  });

  it('passes when it is allowed, with no CORS headers unless they are switched on', async () => {
    const { url } = await startHttp({ allowedOrigins });
    const reply = await modern(url, 'server/discover', {}, { headers: { origin: PAGE } });
    expect(reply.status).to.equal(200);
    expect(reply.headers).not.to.have.property('access-control-allow-origin');
  });

  it('cannot be allowed by a wildcard, "null" or an empty string', () => {
    for (const origin of ['*', 'https://*.example.com', 'null', '']) {
      expect(() => makeServer({ allowedOrigins: [origin] })).to.throw('allowedOrigins');
    }
  });
});

describe('cors: true', () => {
  const start = (more = {}) => startHttp({ allowedOrigins, cors: true, ...more });

  it('answers a preflight before auth, and allows the MCP headers', async () => {
    const { origin } = await start({ auth: { identify: () => undefined } });
    const wanted = 'content-type,mcp-method,mcp-name,mcp-param-region,mcp-protocol-version,mcp-session-id';
    await request(origin)
      .options('/mcp')
      .set({ Origin: PAGE, 'Access-Control-Request-Method': 'POST', 'Access-Control-Request-Headers': wanted })
      .expect(204)
      .expect('Access-Control-Allow-Origin', PAGE)
      .expect('Access-Control-Allow-Methods', 'GET,POST,DELETE')
      .expect('Access-Control-Allow-Headers', wanted);
  });

  it('exposes the session id and the challenge on replies, streams and errors', async () => {
    const session = await openSession((await start()).url, { headers: { origin: PAGE } });
    for (const { headers } of [session.handshake, await session.get(), await session.post('not JSON')]) {
      expect(headers).to.include({ 'access-control-allow-origin': PAGE, vary: 'Origin' });
      expect(headers['access-control-expose-headers'].split(',')).to.include.members([
        'Mcp-Session-Id',
        'WWW-Authenticate',
      ]);
    }
  });
});
