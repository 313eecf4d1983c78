import type { Config, Identity } from '../lib/config/types.js';
import type { Auth } from '../lib/define/context.js';
import { holdsScopes, insufficientScope } from '../lib/methods/access.js';
import { ErrorCode, McpError, Refusal } from '../lib/protocol/errors.js';
import { andThen, recover, type Awaitable, type MaybePromise } from '../lib/support/async.js';
import { isStringList } from '../lib/support/objects.js';
import type { Exchange } from './exchange.js';

const BEARER_TOKEN = /^bearer +(\S+)$/i;

export function unauthorized(message: string): McpError {
  return new McpError(ErrorCode.Unauthorized, message);
}

/** Sets `exchange.auth`, or throws the refusal. */
export function authenticate(exchange: Exchange, options: NonNullable<Config['auth']>): MaybePromise<void> {
  return andThen(identify(exchange, options), (identity) => {
    if (!identity)
      throw unauthorized('identify' in options ? 'The request is not logged in.' : 'The token is not valid.');
    const auth = (exchange.auth = toAuth(identity));
    if (auth.expiresAt !== undefined && auth.expiresAt <= Date.now()) throw unauthorized('The token has expired.');
    if (!holdsScopes(exchange.core.settings, auth, options.requiredScopes))
      throw insufficientScope(options.requiredScopes!);
  });
}

function identify({ req }: Exchange, options: NonNullable<Config['auth']>): Awaitable<Identity> {
  if ('identify' in options) return options.identify(req);
  const { authorization = '' } = req.headers;
  const token = BEARER_TOKEN.exec(authorization)?.[1];
  if (token === undefined) {
    if (/^bearer\b/i.test(authorization))
      throw new Refusal('malformed', 'The Authorization header must be "Bearer" and one token.');
    throw unauthorized('The request needs a bearer token in its Authorization header.');
  }
  // What a verifier throws may quote the token, so it goes neither to the client nor to the log.
  return recover<Identity>(
    () => options.verify(token),
    (error) => {
      if (error instanceof McpError) throw error;
      return undefined;
    },
  );
}

function toAuth(identity: Exclude<Identity, null | undefined | false>): Auth {
  const { subject, scopes = [] } = identity;
  if (typeof subject !== 'string' || subject === '' || !isStringList(scopes)) {
    throw new TypeError('auth.verify and auth.identify must give { subject: string, scopes: string[] }.');
  }
  return { ...identity, scopes };
}
