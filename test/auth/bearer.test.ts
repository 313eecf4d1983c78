import { expect } from 'chai';
import express from 'express';
import { ErrorCode, McpError } from 'plain-mcp';
import { METADATA_URL, OAUTH, TRANSPORTS, bearer, startCallers } from '../support/callers.js';
import { startHttp } from '../support/server.js';
import { modern, openSession, openSse, rpc, send } from '../support/wire.js';

const tools = [{ name: 'whoami', handler: (_, ctx) => ctx.auth }];
const start = (auth = {}) => startHttp({ tools, auth: { ...OAUTH, ...auth } });
const whoami = (url, headers?) => modern(url, 'tools/call', { name: 'whoami' }, { headers });
const fail = (error) => () => {
  throw error;
};

describe('bearer tokens', () => {
  for (const transport of TRANSPORTS) {
    it(`give handlers the caller on ${transport}`, async () => {
      const alice = await (await startCallers(transport, { tools })).as('alice', ['read']);
      const { result } = await alice.request('tools/call', { name: 'whoami' });
      expect(JSON.parse(result.content[0].text)).to.deep.equal({ subject: 'alice', scopes: ['read'] });
    });
  }

  it('are needed on every HTTP method, for every kind of message, also inside a session', async () => {
    const { url } = await start();
    const session = await openSession(url, { headers: bearer('alice') });
    const sse = await openSse(url, { headers: bearer('alice') });
    const without = { headers: { authorization: undefined } };
    const refused = {
      discover: await modern(url, 'server/discover'),
      listen: await modern(url, 'subscriptions/listen', { notifications: {} }),
      initialize: (await openSession(url)).handshake,
      ping: await session.request('ping', {}, without),
      notification: await session.notify('initialized', {}, without),
      response: await session.respond(1, {}, without),
      get: await session.get(without),
      delete: await session.delete(without),
      sseGet: await send(url, { method: 'GET' }),
      ssePost: await sse.post(rpc('ping'), without),
      put: await send(url, { method: 'PUT' }),
      notJson: await send(url, { body: '{' }),
    };
    for (const [name, { status, headers, body }] of Object.entries(refused)) {
      expect([status, body.error.code], name).to.deep.equal([401, ErrorCode.Unauthorized]);
      expect(headers['www-authenticate'], name).to.equal(`Bearer resource_metadata="${METADATA_URL}"`);
    }
    expect((await session.request('ping')).status).to.equal(200);
  });

  it('are read from the header only, whatever the case of the scheme', async () => {
    const { url } = await start();
    const token = bearer('alice').authorization.slice('Bearer '.length);
    expect((await whoami(`${url}?access_token=${token}`)).status).to.equal(401);
    expect((await whoami(url, { authorization: `bEARER ${token}` })).status).to.equal(200);
  });

  for (const [authorization, status, error] of [
    ['Basic YTpi', 401, ''],
    ['Bearer-ish x', 401, ''],
    ['Bearer', 400, 'error="invalid_request", '],
    ['Bearer two tokens', 400, 'error="invalid_request", '],
    ['Bearer nonsense', 401, 'error="invalid_token", '],
  ]) {
    it(`answer "${authorization}" with ${status}`, async () => {
      const reply = await whoami((await start()).url, { authorization });
      expect(reply.status).to.equal(status);
      expect(reply.headers['www-authenticate']).to.equal(`Bearer ${error}resource_metadata="${METADATA_URL}"`);
    });
  }

  it('are not blamed for a malformed body', async () => {
    const reply = await send((await start()).url, { body: '{', headers: bearer('alice') });
    expect([reply.status, reply.headers['www-authenticate']]).to.deep.equal([400, undefined]);
  });

  for (const [outcome, status, verify] of [
    ['gives nothing', 401, () => undefined],
    ['gives false', 401, async () => false],
    ['throws', 401, fail(new Error('private detail'))],
    ['rejects', 401, () => Promise.reject('private detail')],
    ['gives an expired identity', 401, () => ({ subject: 'a', expiresAt: Date.now() - 1 })],
    ['forbids the caller', 403, fail(new McpError(ErrorCode.Forbidden, 'Suspended.'))],
    ['is unavailable', 503, fail(new McpError(ErrorCode.Unavailable, 'Later.'))],
    ['gives true', 500, () => true],
    ['gives an empty subject', 500, () => ({ subject: '' })],
    ['gives scopes as one string', 500, () => ({ subject: 'a', scopes: 'read' })],
    ['gives an expiry that is no number', 500, () => ({ subject: 'a', expiresAt: NaN })],
  ] as const) {
    it(`get ${status} when the verifier ${outcome}`, async () => {
      const reply = await whoami((await start({ verify })).url, bearer('alice'));
      expect(reply.status).to.equal(status);
      expect(reply.text).not.to.include('private detail');
      expect('www-authenticate' in reply.headers).to.equal(status === 401);
      expect('retry-after' in reply.headers).to.equal(status === 503);
    });
  }

  it('are not looked at for a foreign origin', async () => {
    const { url, logged } = await start();
    const reply = await whoami(url, { authorization: 'Bearer nonsense', origin: 'https://other.example.com' });
    expect([reply.status, reply.headers['www-authenticate'], logged]).to.deep.equal([403, undefined, []]);
  });
});

describe('protected-resource metadata', () => {
  const PATH = '/.well-known/oauth-protected-resource';

  it('is served without a token, with and without the mount path, and nowhere else', async () => {
    const { origin } = await start({ requiredScopes: ['mcp'], scopesSupported: ['read', 'offline_access'] });
    for (const path of [PATH, `${PATH}/mcp`]) {
      expect((await send(origin + path, { method: 'GET' })).body).to.deep.equal({
        resource: OAUTH.resource,
        authorization_servers: OAUTH.authorizationServers,
        scopes_supported: ['mcp', 'read'],
        bearer_methods_supported: ['header'],
        resource_name: 'test',
      });
    }
    for (const path of [`${PATH}/other`, `${PATH}/mcp/more`, '/.well-known/oauth-authorization-server']) {
      expect((await send(origin + path, { method: 'GET' })).status, path).to.equal(404);
    }
    expect((await send(origin + PATH, { body: {} })).status).to.equal(404);
  });

  for (const [resource, path] of [
    ['https://h.example.com', ''],
    ['https://h.example.com/a/mcp/', '/a/mcp'],
    ['HTTPS://H.example.com/mcp', '/mcp'],
  ]) {
    it(`is where the challenge for ${resource} says, whatever host the request names`, async () => {
      const { url, origin, app } = await start({ resource, scopesSupported: ['read', 'offline_access'] });
      app.set('trust proxy', true);
      const { headers } = await whoami(url, { 'x-forwarded-host': 'other.example.com' });
      expect(headers['www-authenticate']).to.equal(
        `Bearer scope="read", resource_metadata="https://h.example.com${PATH}${path}"`,
      );
      expect((await send(origin + PATH + path, { method: 'GET' })).body.resource).to.equal(resource);
    });
  }

  it('is absent without OAuth', async () => {
    for (const auth of [undefined, { identify: () => null }]) {
      expect((await send((await startHttp({ auth })).origin + PATH, { method: 'GET' })).status).to.equal(404);
    }
  });
});

describe('auth.identify', () => {
  function startWithLogin(auth = {}) {
    const app = express().use((req: any, _res, next) => {
      req.user = req.headers.cookie?.replace('user=', '');
      next();
    });
    const identify = async (req) => req.user && { subject: req.user, team: 'blue' };
    return startHttp({ tools, auth: { identify, ...auth } }, { app });
  }

  it("uses the app's login, and passes its further keys on", async () => {
    const { body } = await whoami((await startWithLogin()).url, { cookie: 'user=alice' });
    expect(JSON.parse(body.result.content[0].text)).to.deep.equal({ subject: 'alice', team: 'blue', scopes: [] });
  });

  it('refuses others with 401 and no OAuth challenge', async () => {
    const { status, headers } = await whoami((await startWithLogin()).url);
    expect([status, headers['www-authenticate']]).to.deep.equal([401, undefined]);
  });

  it("treats a throw as the app's fault, so that nobody is logged out by it", async () => {
    const { url, logged } = await startWithLogin({ identify: fail(new Error('The store is down.')) });
    const reply = await whoami(url);
    expect(reply.status).to.equal(500);
    expect(reply.text).to.include(logged[0].reference).and.not.include('store');
  });

  it('serves metadata and challenges when it has a resource beside it', async () => {
    const { resource, authorizationServers } = OAUTH;
    const { url, origin } = await startWithLogin({ resource, authorizationServers, requiredScopes: ['mcp'] });
    const challenge = `scope="mcp", resource_metadata="${METADATA_URL}"`;
    expect((await whoami(url)).headers['www-authenticate']).to.equal(`Bearer ${challenge}`);
    expect((await whoami(url, { cookie: 'user=alice' })).headers['www-authenticate']).to.equal(
      `Bearer error="insufficient_scope", ${challenge}`,
    );
    const { body } = await send(origin + new URL(METADATA_URL).pathname, { method: 'GET' });
    expect(body).to.include({ resource });
  });
});
