import { createRemoteJWKSet, errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from 'jose';
import { LRUCache } from 'lru-cache';
import type { TokenVerifier } from '../lib/config/types.js';
import type { Auth } from '../lib/define/context.js';
import { unavailable } from '../lib/protocol/errors.js';
import { ignore } from '../lib/support/async.js';
import { isObject, isStringList, toList } from '../lib/support/objects.js';
import * as rules from '../lib/support/rules.js';

/** Whose tokens to accept, and for which server. */
export interface JwtVerifierOptions {
  /** The authorization server, exactly as its tokens name it. */
  issuer: string;
  /** What the tokens must be issued for: usually `auth.resource`. */
  audience: string | readonly string[];
  /** Where the issuer's keys are. Default: found through its metadata. */
  jwksUri?: string;
  /** The least time between two fetches of the keys for an unknown key id. Default 5 s. */
  keyCooldownMs?: number;
}

const JWT_RULES = {
  issuer: rules.required(rules.url),
  audience: rules.required(
    rules.rule(
      'a non-empty string or an array of them',
      (value) => toList(value).length > 0 && toList(value).every(rules.nonEmptyString.test),
    ),
  ),
  jwksUri: rules.url,
  keyCooldownMs: rules.integer(0),
};

const FETCH_TIMEOUT_MS = 5000;
/** A client sends one token with every request. Its signature is checked again after this long, in case its key is gone. */
const VERIFIED_TOKEN_MS = 60_000;
const VERIFIED_TOKEN_BYTES = 16 * 1024 * 1024;

/**
 * An `auth.verify` for JWT access tokens. It checks the signature, issuer, audience and expiry, and follows key rotation.
 * `ctx.auth` also gets the token's `clientId` and `claims`.
 */
export function jwtVerifier(options: JwtVerifierOptions): TokenVerifier {
  rules.checkKeys('jwtVerifier', options, JWT_RULES);
  const checks = { issuer: options.issuer, audience: [...toList(options.audience)], requiredClaims: ['exp', 'sub'] };
  const findKey = keyFinder(options);
  const verified = new LRUCache<string, Auth>({
    maxSize: VERIFIED_TOKEN_BYTES,
    sizeCalculation: (_, token) => 4 * token.length,
  });

  async function verify(token: string): Promise<Auth> {
    const auth = toAuth((await jwtVerify(token, findKey, checks).catch(explain)).payload);
    verified.set(token, auth, {
      ttl: Math.max(1, Math.floor(Math.min(VERIFIED_TOKEN_MS, auth.expiresAt! - Date.now()))),
    });
    return auth;
  }

  /** For the log. Claims are checked after the signature, so the values quoted here are the issuer's own. */
  function explain(error: unknown): never {
    if (error instanceof errors.JWTClaimValidationFailed && (error.claim === 'iss' || error.claim === 'aud')) {
      const option = error.claim === 'iss' ? 'issuer' : 'audience';
      const [found, expected] = [error.payload[error.claim] ?? null, options[option]].map((value) =>
        JSON.stringify(value),
      );
      throw new Error(`The token's "${error.claim}" is ${found}, but "${option}" is ${expected}.`);
    }
    // Some of jose's other messages quote the header, which anyone can write.
    if (error instanceof errors.JOSENotSupported) throw new Error("The token's algorithm or header is not supported.");
    throw error;
  }

  return (token) => verified.get(token) ?? verify(token);
}

function toAuth(claims: JWTPayload): Auth {
  if (!rules.nonEmptyString.test(claims.sub)) throw new Error('The token\'s "sub" is not a non-empty string.');
  const granted = claims.scope ?? claims.scp;
  const scopes =
    typeof granted === 'string' ? granted.split(' ').filter(Boolean) : isStringList(granted) ? granted : [];
  return {
    subject: claims.sub!,
    scopes: Object.freeze(scopes),
    expiresAt: claims.exp! * 1000,
    clientId: claims.client_id ?? claims.azp,
    claims: Object.freeze(claims),
  };
}

/** A token that names no known key is the client's fault. Any other failure is the issuer's, and must not log anyone out. */
function keyFinder({ issuer, jwksUri, keyCooldownMs = 5000 }: JwtVerifierOptions): JWTVerifyGetKey {
  let keys: Promise<JWTVerifyGetKey> | undefined;
  async function connect(): Promise<JWTVerifyGetKey> {
    try {
      const url = new URL(jwksUri ?? (await discoverKeys(issuer)));
      return createRemoteJWKSet(url, { cooldownDuration: keyCooldownMs, timeoutDuration: FETCH_TIMEOUT_MS });
    } catch (error) {
      keys = undefined;
      throw error;
    }
  }
  return async (header, token) => {
    try {
      const findKey = await (keys ??= connect());
      return await findKey(header, token);
    } catch (cause) {
      const tokenFaults = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
      if (tokenFaults.some((fault) => cause instanceof fault)) throw cause;
      throw Object.assign(unavailable("The token cannot be checked: its issuer's keys are not reachable."), {
        cause: new Error(`No keys from ${jwksUri ?? issuer}.`, { cause }),
      });
    }
  };
}

/** Looks where RFC 8414 and OpenID Connect put an issuer's metadata. */
async function discoverKeys(issuer: string): Promise<string> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  const places = new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
  let problem = `No metadata for the issuer ${issuer} names its keys.`;
  for (const place of places) {
    const response = await fetch(place, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    const metadata: unknown = await response.json().catch(ignore);
    if (!response.ok || !isObject(metadata) || typeof metadata.jwks_uri !== 'string') continue;
    if (metadata.issuer === issuer) return metadata.jwks_uri;
    problem = `The metadata at ${place} is for the issuer ${JSON.stringify(metadata.issuer)}, not "${issuer}".`;
  }
  throw new Error(`${problem} Check "issuer", or set "jwksUri".`);
}
