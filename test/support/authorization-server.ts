// A real authorization server on loopback, and the part of an OAuth client that an application has to supply.
import express from 'express';
import { exportJWK, generateKeyPair } from 'jose';
import { listen } from './server.js';

const REDIRECT_URL = 'http://127.0.0.1/callback';

/** oidc-provider warns at import on Node 20, where all that these tests use works. */
async function importProvider() {
  const { warn } = console;
  console.warn = () => {};
  return import('oidc-provider').finally(() => (console.warn = warn));
}

let signingKey;

/** Registers any client, logs "alice" in and grants what is asked. `grants` lists the token endpoint's grant types. */
export async function startAuthorizationServer(scopes) {
  const { Provider } = await importProvider();
  signingKey ??= await exportJWK((await generateKeyPair('RS256', { extractable: true })).privateKey);
  const app = express();
  const issuer = await listen(app);
  const provider = new Provider(issuer, {
    adapter: mapAdapter(),
    jwks: { keys: [signingKey] },
    cookies: { keys: ['for tests only'] },
    scopes: ['openid', 'offline_access', ...scopes],
    // The official clients register for their first scopes only, which would rule out a step-up.
    extraClientMetadata: {
      properties: ['scope'],
      validator: (_ctx, _key, _value, metadata) => void delete metadata.scope,
    },
    findAccount: (_ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    issueRefreshToken: (_ctx, client) => client.grantTypeAllowed('refresh_token'),
    interactions: { url: (_ctx, { uid }) => `/interaction/${uid}` },
    ttl: { AccessToken: 600, Grant: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_ctx, audience) => ({ audience, scope: scopes.join(' '), accessTokenFormat: 'jwt' }),
      },
    },
  });
  const grants = [];
  provider.on('grant.success', ({ oidc }) => grants.push(oidc.params.grant_type));

  app.get('/interaction/:uid', async (req, res) => {
    const { params } = await provider.interactionDetails(req, res);
    const grant = new provider.Grant({ accountId: 'alice', clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, params.scope);
    const consent = { grantId: await grant.save() };
    await provider.interactionFinished(req, res, { login: { accountId: 'alice' }, consent });
  });
  app.use(provider.callback());
  return { issuer, grants };
}

function mapAdapter() {
  const records = new Map();
  return (model) => ({
    upsert: async (id, payload) => void records.set(model + id, payload),
    find: async (id) => records.get(model + id),
    findByUid: async (uid) => [...records.values()].find((record) => record.uid === uid && record.kind === model),
    consume: async (id) => void (records.get(model + id).consumed = Date.now() / 1000),
    destroy: async (id) => void records.delete(model + id),
    revokeByGrantId: async () => {},
  });
}

/** An `authProvider` for either official client. `logIn()` plays the user's browser and gives the callback's query. */
export function oauthClient({ refreshes = false } = {}) {
  const saved: any = {};
  const authProvider = {
    redirectUrl: REDIRECT_URL,
    clientMetadata: {
      redirect_uris: [REDIRECT_URL],
      token_endpoint_auth_method: 'none',
      grant_types: ['authorization_code', ...(refreshes ? ['refresh_token'] : [])],
    },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    redirectToAuthorization: (url) => void (saved.authorizationUrl = url),
  };

  async function logIn() {
    const cookies = new Map();
    let url = saved.authorizationUrl;
    while (!url.href.startsWith(REDIRECT_URL)) {
      const response = await fetch(url, { redirect: 'manual', headers: { cookie: [...cookies.values()].join('; ') } });
      const [text, location] = [await response.text(), response.headers.get('location')];
      if (!location) throw new Error(`The login stopped with ${response.status}: ${text}`);
      for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
      url = new URL(location, url);
    }
    if (url.searchParams.has('error')) throw new Error(`The login was refused: ${url.search}`);
    return url.searchParams;
  }
  return { authProvider, saved, logIn };
}
