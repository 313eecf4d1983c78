import { SCOPES_RULE } from '../lib/define/compiled.js';
import { ErrorCode, type McpError } from '../lib/protocol/errors.js';
import { isObject } from '../lib/support/objects.js';
import type { Exchange } from './exchange.js';
import { metadataUrl, oauthOptions } from './well-known.js';

const OFFLINE_ACCESS = 'offline_access';

/** The `WWW-Authenticate` header that tells a client how to get past a 401 or a 403. */
export function challengeFor({ core, auth, req }: Exchange, { code, data }: McpError): string | undefined {
  const options = oauthOptions(core.settings);
  if (!options) return undefined;
  const { requiredScopes = [], scopesSupported = requiredScopes } = options;
  const challenge = (error: string | undefined, scopes: readonly string[]): string => {
    // A token's scopes are someone else's text: only well-formed ones go into a header.
    const scope = [...new Set(scopes)].filter((name) => name !== OFFLINE_ACCESS && SCOPES_RULE.test([name])).join(' ');
    const parameters = Object.entries({ error, scope, resource_metadata: metadataUrl(options) });
    return `Bearer ${parameters.flatMap(([name, value]) => (value ? `${name}="${value}"` : [])).join(', ')}`;
  };

  if (code === ErrorCode.Unauthorized) {
    const sentToken = /^bearer /i.test(req.headers.authorization ?? '');
    return challenge(sentToken ? 'invalid_token' : undefined, [...requiredScopes, ...scopesSupported]);
  }
  if (code !== ErrorCode.Forbidden || !isObject(data) || !Array.isArray(data.requiredScopes)) return undefined;
  // Older clients replace their scopes with these, so those already held are repeated.
  return challenge('insufficient_scope', [
    ...(auth?.scopes ?? []),
    ...requiredScopes,
    ...(data.requiredScopes as string[]),
  ]);
}
