import { expect } from 'chai';
import express from 'express';
import { SignJWT, UnsecuredJWT, exportJWK, generateKeyPair } from 'jose';
import { jwtVerifier } from 'plain-mcp/jwt';
import { OAUTH, RESOURCE } from '../support/callers.js';
import { listen, startHttp } from '../support/server.js';
import { until } from '../support/wait.js';
import { modern } from '../support/wire.js';

const now = () => Math.floor(Date.now() / 1000);

async function makeKey(kid) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  return { header: { alg: 'ES256', kid }, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}

/** An issuer whose keys and health the test controls. */
async function startIssuer({ path = '', metadataAt = '/.well-known/oauth-authorization-server' } = {}) {
  const app = express();
  const origin = await listen(app);
  const issuer = {
    url: origin + path,
    jwksUri: `${origin}/keys`,
    keys: [await makeKey('first')],
    requests: [],
    isDown: false,
    claims: (more = {}) => ({ iss: issuer.url, aud: RESOURCE, sub: 'alice', exp: now() + 600, ...more }),
    sign: (more = {}, { header, privateKey }: any = issuer.keys[0]) =>
      new SignJWT(issuer.claims(more)).setProtectedHeader(header).sign(privateKey),
  };
  app.use((req, _res, next) => (issuer.requests.push(req.path), issuer.isDown ? req.socket.destroy() : next()));
  app.get(metadataAt, (_req, res) => res.json({ issuer: issuer.url, jwks_uri: issuer.jwksUri }));
  app.get('/keys', (_req, res) => res.json({ keys: issuer.keys.map(({ jwk }) => jwk) }));
  return issuer;
}

async function startServer(issuer, options = {}) {
  const verify = jwtVerifier({ issuer: issuer.url, audience: RESOURCE, ...options });
  const tools = [{ name: 'whoami', handler: (_, ctx) => ctx.auth }];
  const { url, logged } = await startHttp({ tools, auth: { ...OAUTH, verify } });
  const call = async (token) =>
    modern(url, 'tools/call', { name: 'whoami' }, { headers: { authorization: `Bearer ${await token}` } });
  return { logged, call, statusOf: async (token) => (await call(token)).status };
}

describe('jwtVerifier', () => {
  for (const [path, metadataAt] of [
    ['', '/.well-known/oauth-authorization-server'],
    ['/', '/.well-known/openid-configuration'],
    ['/tenant', '/.well-known/oauth-authorization-server/tenant'],
    ['/tenant', '/.well-known/openid-configuration/tenant'],
    ['/tenant', '/tenant/.well-known/openid-configuration'],
  ]) {
    it(`finds the keys through ${metadataAt}`, async () => {
      const issuer = await startIssuer({ path, metadataAt });
      expect(await (await startServer(issuer)).statusOf(issuer.sign())).to.equal(200);
    });
  }

  it('fetches the keys once for many tokens, and no metadata with jwksUri', async () => {
    const issuer = await startIssuer();
    const { statusOf } = await startServer(issuer, { jwksUri: issuer.jwksUri });
    const statuses = await Promise.all(['a', 'b', 'c'].map((sub) => statusOf(issuer.sign({ sub }))));
    expect([statuses, issuer.requests]).to.deep.equal([[200, 200, 200], ['/keys']]);
  });

  for (const claims of [
    { scope: 'a  b', client_id: 'app' },
    { scp: ['a', 'b'], azp: 'app', aud: ['other', RESOURCE] },
  ]) {
    it(`reads the caller from ${Object.keys(claims).join(', ')}`, async () => {
      const issuer = await startIssuer();
      const all = issuer.claims(claims);
      const { body } = await (await startServer(issuer)).call(issuer.sign(all));
      expect(JSON.parse(body.result.content[0].text)).to.deep.equal({
        subject: 'alice',
        scopes: ['a', 'b'],
        expiresAt: all.exp * 1000,
        clientId: 'app',
        claims: all,
      });
    });
  }

  const sharedSecret = { header: { alg: 'HS256', kid: 'first' }, privateKey: new Uint8Array(32) };
  for (const [fault, reason, tokenFrom] of [
    ['another audience', /"aud" is "other", but "audience" is "https:/, ({ sign }) => sign({ aud: 'other' })],
    ['no audience', /"aud" is null/, ({ sign }) => sign({ aud: undefined })],
    ['another issuer', /"iss" is "other", but "issuer" is "http:/, ({ sign }) => sign({ iss: 'other' })],
    ['a past expiry', /"exp"/, ({ sign }) => sign({ exp: now() - 1 })],
    ['no expiry', /"exp"/, ({ sign }) => sign({ exp: undefined })],
    ['a future start', /"nbf"/, ({ sign }) => sign({ nbf: now() + 300 })],
    ['no subject', /"sub"/, ({ sign }) => sign({ sub: undefined })],
    ['an empty subject', /"sub"/, ({ sign }) => sign({ sub: '' })],
    ['a wrong signature', /signature/, async ({ sign }) => sign({}, await makeKey('first'))],
    ['an unknown key', /no applicable key/, async ({ sign }) => sign({}, await makeKey('unknown'))],
    ['no signature', /not supported/, ({ claims }) => new UnsecuredJWT(claims()).encode()],
    ['a shared-secret signature', /not supported/, ({ sign }) => sign({}, sharedSecret)],
    ['no JWT form', /Invalid Compact JWS/, () => 'an-opaque-token'],
  ] as const) {
    it(`refuses a token with ${fault}, and tells only the log why`, async () => {
      const issuer = await startIssuer();
      const { call, logged } = await startServer(issuer);
      const { status, body } = await call(tokenFrom(issuer));
      expect([status, body.error.message]).to.deep.equal([401, 'The token is not valid.']);
      expect(logged[0].reason).to.match(reason);
    });
  }

  it('follows a key rotation, and drops the old key', async () => {
    const issuer = await startIssuer();
    const { statusOf } = await startServer(issuer, { keyCooldownMs: 0 });
    const [old] = issuer.keys;
    expect(await statusOf(issuer.sign())).to.equal(200);
    issuer.keys = [await makeKey('second')];
    expect(await statusOf(issuer.sign())).to.equal(200);
    expect(await statusOf(issuer.sign({ sub: 'bob' }, old))).to.equal(401);
  });

  it('does not fetch the keys again for each unknown key id', async () => {
    const issuer = await startIssuer();
    const { statusOf } = await startServer(issuer, { jwksUri: issuer.jwksUri, keyCooldownMs: 60_000 });
    for (const kid of ['a', 'b', 'c']) expect(await statusOf(issuer.sign({}, await makeKey(kid)))).to.equal(401);
    expect(issuer.requests).to.deep.equal(['/keys']);
  });

  it('stops accepting a remembered token when it expires', async () => {
    const issuer = await startIssuer();
    const { statusOf } = await startServer(issuer);
    await statusOf(issuer.sign());
    const exp = now() + 2;
    const token = await issuer.sign({ exp });
    expect(await statusOf(token)).to.equal(200);
    await until(() => now() >= exp);
    expect(await statusOf(token)).to.equal(401);
  });

  for (const part of ['metadata', 'keys']) {
    it(`answers 503 while the issuer's ${part} cannot be fetched, logs that once, and recovers`, async () => {
      const issuer = await startIssuer();
      const { statusOf, logged } = await startServer(issuer, part === 'keys' ? { jwksUri: issuer.jwksUri } : {});
      issuer.isDown = true;
      for (const sub of ['a', 'b', 'c']) expect(await statusOf(issuer.sign({ sub }))).to.equal(503);
      expect(logged.map(({ level }) => level)).to.deep.equal(['error']);
      expect(logged[0].reason).to.include(issuer.url).and.include('fetch failed');
      issuer.isDown = false;
      expect(await statusOf(issuer.sign())).to.equal(200);
    });
  }

  it('goes on with the keys it has while the issuer is down', async () => {
    const issuer = await startIssuer();
    const { statusOf } = await startServer(issuer);
    await statusOf(issuer.sign());
    issuer.isDown = true;
    expect(await statusOf(issuer.sign({ sub: 'bob' }))).to.equal(200);
  });

  it('names both spellings when the metadata is for a slightly different issuer', async () => {
    const issuer = await startIssuer();
    const { statusOf, logged } = await startServer(issuer, { issuer: `${issuer.url}/` });
    expect(await statusOf(issuer.sign())).to.equal(503);
    expect(logged[0].reason).to.include(`"${issuer.url}", not "${issuer.url}/"`);
  });

  it('cannot be made without an issuer and an audience', () => {
    const issuer = 'https://login.example.com';
    expect(() => jwtVerifier({ audience: RESOURCE } as any)).to.throw('"issuer" is missing');
    for (const audience of [undefined, '', []]) expect(() => jwtVerifier({ issuer, audience })).to.throw('"audience"');
  });
});
