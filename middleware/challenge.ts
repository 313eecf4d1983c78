import { SCOPES_RULE } from '../lib/define/compiled.js';
import { ErrorCode, Refusal, type McpError } from '../lib/protocol/errors.js';
import { isObject, isStringList } from '../lib/support/objects.js';
import { triesBearer } from './bearer.js';
import type { Exchange } from './exchange.js';
import { advertised, firstScopes, metadataUrl, oauthOptions } from './well-known.js';

/** The `WWW-Authenticate` header that tells a client how to get past a refusal of its credentials. */
export function challengeFor({ core, auth, req }: Exchange, refusal: McpError): string | undefined {
  const options = oauthOptions(core.settings);
  if (!options) return undefined;
  const challenge = (error: string | undefined, scopes: readonly string[]): string => {
    // A token's scopes are someone else's text: only well-formed ones go into a header.
    const scope = advertised(scopes.filter((name) => SCOPES_RULE.test([name]))).join(' ');
    const parameters = Object.entries({ error, scope, resource_metadata: metadataUrl(options) });
    return `Bearer ${parameters.flatMap(([name, value]) => (value ? `${name}="${value}"` : [])).join(', ')}`;
  };

  const { code, data } = refusal;
  if (code === ErrorCode.Unauthorized) {
    return challenge(triesBearer(req) ? 'invalid_token' : undefined, firstScopes(options));
  }
  // Before the caller is known, the Authorization header is all that can be malformed.
  if (!auth && refusal instanceof Refusal && refusal.reason === 'malformed') return challenge('invalid_request', []);
  if (code !== ErrorCode.Forbidden || !isObject(data) || !isStringList(data.requiredScopes)) return undefined;
  // Older clients replace their scopes with these, so those already held are repeated.
  return challenge('insufficient_scope', [
    ...(auth?.scopes ?? []),
    ...(options.requiredScopes ?? []),
    ...data.requiredScopes,
  ]);
}
