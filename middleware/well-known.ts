import cors from 'cors';
import express, { type Router } from 'express';
import type { Settings } from '../lib/config/settings.js';
import type { OAuthOptions } from '../lib/config/types.js';

const METADATA_PATH = '/.well-known/oauth-protected-resource';

/** What clients are told about getting a token, whether `verify` or the app's own `identify` checks it. */
type Discovery = Omit<OAuthOptions, 'verify'>;

export function oauthOptions({ auth }: Settings): Discovery | undefined {
  return auth && 'resource' in auth && auth.resource ? (auth as Discovery) : undefined;
}

/** Whether to have a refresh token is between the client and the issuer, so `offline_access` is never named. */
export function advertised(scopes: readonly string[]): string[] {
  return [...new Set(scopes)].filter((scope) => scope !== 'offline_access');
}

/** The scopes that a client should ask for when it has no token. */
export function firstScopes({ requiredScopes = [], scopesSupported = [] }: Discovery): string[] {
  return advertised([...requiredScopes, ...scopesSupported]);
}

/** From the config, never from the `Host` header, which the client controls. */
export function metadataUrl({ resource }: Discovery): string {
  const { origin, pathname } = new URL(resource);
  return origin + METADATA_PATH + pathname.replace(/\/$/, '');
}

/** Serves the protected-resource metadata of RFC 9728. Without OAuth in the config it serves nothing. */
export function wellKnownRouter(settings: Settings): Router {
  const router = express.Router();
  const options = oauthOptions(settings);
  if (!options) return router;

  const paths = new Set([METADATA_PATH, new URL(metadataUrl(options)).pathname]);
  const scopes = firstScopes(options);
  const metadata = {
    resource: options.resource,
    authorization_servers: options.authorizationServers,
    scopes_supported: scopes.length > 0 ? scopes : undefined,
    bearer_methods_supported: ['header'],
    resource_name: settings.title ?? settings.name,
  };
  router.use((req, _res, next) => next(paths.has(req.path) ? undefined : 'router'));
  if (settings.cors) router.use(cors({ origin: [...(settings.allowedOrigins ?? [])], methods: 'GET' }));
  return router.use((req, res, next) =>
    req.method === 'GET' || req.method === 'HEAD' ? void res.json(metadata) : next(),
  );
}
