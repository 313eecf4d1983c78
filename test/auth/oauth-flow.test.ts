import * as v2 from '@modelcontextprotocol/client';
import * as v1 from '@modelcontextprotocol/sdk/client/auth.js';
import { expect } from 'chai';
import express from 'express';
import { mcpRouter } from 'plain-mcp/express';
import { jwtVerifier } from 'plain-mcp/jwt';
import { oauthClient, startAuthorizationServer } from '../support/authorization-server.js';
import { PAIRINGS, connect, namePairing } from '../support/clients.js';
import { listen, makeServer } from '../support/server.js';
import { rejection } from '../support/wait.js';
import { MODERN, modern } from '../support/wire.js';

const whoami = (_, { auth }) => `${auth.subject}: ${auth.scopes.toSorted().join(' ')}`;
const tools = [
  { name: 'read', handler: whoami },
  { name: 'write', scopes: ['write'], handler: whoami },
];
const SCOPES = ['read', 'write'];

async function startResourceServer(issuer) {
  const app = express();
  const url = `${await listen(app)}/api/mcp`;
  const verify = jwtVerifier({ issuer, audience: url });
  const auth = { resource: url, authorizationServers: [issuer], requiredScopes: ['read'], verify };
  const router = mcpRouter(makeServer({ tools, auth }).server);
  app.use('/api/mcp', router).use(router.wellKnown);
  return url;
}

/** From nothing but the server's URL to a connected client: challenge, discovery, registration, login and tokens. */
async function authorize(pairing, url, user) {
  const sdk: any = pairing.sdk === 'v1' ? v1 : v2;
  const options = { ...pairing, url, transportOptions: { authProvider: user.authProvider } };
  async function logIn() {
    const query = await user.logIn();
    await sdk.auth(user.authProvider, { serverUrl: url, authorizationCode: query.get('code'), iss: query.get('iss') });
  }
  await rejection(connect(options));
  await logIn();
  const { callTool } = await connect(options);
  return { logIn, call: async (name) => (await callTool(name)).content[0].text };
}

describe('the official clients and oidc-provider', () => {
  const pairings = PAIRINGS.filter(
    ({ transport, version }) => transport !== 'stdio' && ['2025-11-25', MODERN].includes(version),
  );
  for (const pairing of pairings) {
    it(`log in, and refresh a token that is refused: ${namePairing(pairing)}`, async () => {
      const { issuer, grants } = await startAuthorizationServer(SCOPES);
      const user = oauthClient({ refreshes: true });
      const { call } = await authorize(pairing, await startResourceServer(issuer), user);
      expect(await call('read')).to.equal('alice: read');
      user.saved.tokens.access_token = 'no-longer-good';
      expect(await call('read')).to.equal('alice: read');
      expect(new Set(grants)).to.deep.equal(new Set(['authorization_code', 'refresh_token']));
    });
  }

  // HTTP+SSE acknowledges a request before it runs, so there is no 403 to start a step-up.
  for (const pairing of pairings.filter(({ transport }) => transport === 'http')) {
    it(`step up on the same connection, and keep the first scope: ${namePairing(pairing)}`, async () => {
      const { issuer } = await startAuthorizationServer(SCOPES);
      const user = oauthClient();
      const { call, logIn } = await authorize(pairing, await startResourceServer(issuer), user);
      await rejection(call('write'));
      expect(user.saved.authorizationUrl.searchParams.get('scope').split(' ')).to.include.members(SCOPES);
      await logIn();
      expect(await call('write')).to.equal('alice: read write');
    });
  }

  it('step up past a refresh token with 2.x, where 1.x only refreshes', async () => {
    const { issuer } = await startAuthorizationServer(SCOPES);
    const url = await startResourceServer(issuer);
    const older = await authorize({ sdk: 'v1' }, url, oauthClient({ refreshes: true }));
    expect((await rejection(older.call('write'))).code).to.equal(403);

    const newer = await authorize({ sdk: 'v2' }, url, oauthClient({ refreshes: true }));
    await rejection(newer.call('write'));
    await newer.logIn();
    expect(await newer.call('write')).to.equal('alice: read write');
  });

  it('get a token that another server of the same issuer refuses', async () => {
    const { issuer } = await startAuthorizationServer(SCOPES);
    const urls = [await startResourceServer(issuer), await startResourceServer(issuer)];
    const user = oauthClient();
    await authorize({ sdk: 'v2', version: MODERN }, urls[0], user);
    const headers = { authorization: `Bearer ${user.saved.tokens.access_token}` };
    const replies = await Promise.all(urls.map((url) => modern(url, 'tools/list', {}, { headers })));
    expect(replies.map(({ status }) => status)).to.deep.equal([200, 401]);
  });
});
