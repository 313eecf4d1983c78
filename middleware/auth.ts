import type { Config, Identity, TokenVerifier } from '../lib/config/types.js';
import type { Auth } from '../lib/define/context.js';
import { hasExpired, holdsScopes, insufficientScope } from '../lib/methods/access.js';
import { ErrorCode, McpError, Refusal } from '../lib/protocol/errors.js';
import { andThen, recover, type MaybePromise } from '../lib/support/async.js';
import { isStringList, messageOf } from '../lib/support/objects.js';
import { logSparingly } from '../lib/support/sparing-log.js';
import { bearerToken, triesBearer } from './bearer.js';
import type { Exchange } from './exchange.js';

/** As milliseconds this is in 1973, and as seconds in the year 5138. */
const LATEST_TIME_IN_SECONDS = 1e11;
const LONGEST_REASON = 500;
const MOST_CAUSES = 4;
/** Shorter pieces of a token give nothing away, and would match ordinary words. */
const SHORTEST_SECRET = 8;

export function unauthorized(message: string): McpError {
  return new McpError(ErrorCode.Unauthorized, message);
}

/** Sets `exchange.auth`, or throws the refusal. */
export function authenticate(exchange: Exchange, options: NonNullable<Config['auth']>): MaybePromise<void> {
  const { settings } = exchange.core;
  const found = 'identify' in options ? options.identify(exchange.req) : verifyToken(exchange, options);
  return andThen(found, (identity) => {
    if (!identity) {
      throw unauthorized('identify' in options ? 'The request is not logged in.' : 'The token is not valid.');
    }
    const auth = (exchange.auth = toAuth(identity));
    if (hasExpired(auth)) {
      if (auth.expiresAt! > 0 && auth.expiresAt! < LATEST_TIME_IN_SECONDS) {
        logSparingly(
          settings,
          'warn',
          {},
          'A caller was refused: "expiresAt" seems to be in seconds. Give milliseconds.',
        );
      }
      throw unauthorized('The token has expired.');
    }
    if (!holdsScopes(settings, auth, options.requiredScopes)) throw insufficientScope(options.requiredScopes!);
  });
}

function verifyToken({ req, core }: Exchange, options: { verify: TokenVerifier }): MaybePromise<Identity> {
  const token = bearerToken(req);
  if (token === undefined) {
    if (triesBearer(req)) throw new Refusal('malformed', 'The Authorization header must be "Bearer" and one token.');
    throw unauthorized('The request needs a bearer token in its Authorization header.');
  }
  return recover<Identity>(
    () => options.verify(token),
    (error) => {
      const fields = { reason: reasonOf(error, token) };
      const isOutage = error instanceof McpError && error.code === ErrorCode.Unavailable;
      if (isOutage) logSparingly(core.settings, 'error', fields, 'Tokens cannot be checked.');
      else logSparingly(core.settings, 'warn', fields, 'A token was refused.');
      if (error instanceof McpError) throw error;
      return undefined;
    },
  );
}

/** The messages of an error and its causes. They may quote the token, or a part of it, which is taken out. */
function reasonOf(error: unknown, token: string): string {
  const chain = [error];
  for (let link = error; link instanceof Error && link.cause instanceof Error && chain.length <= MOST_CAUSES;) {
    chain.push((link = link.cause));
  }
  const pieces = token.split('.').filter((piece) => piece.length >= SHORTEST_SECRET);
  let reason = chain.map(messageOf).join(' < ');
  for (const secret of [token, encodeURIComponent(token), ...pieces]) reason = reason.replaceAll(secret, '*');
  return reason.slice(0, LONGEST_REASON);
}

function toAuth(identity: Exclude<Identity, null | undefined | false>): Auth {
  const { subject, scopes = [], expiresAt = Infinity } = identity;
  const hasTime = typeof expiresAt === 'number' && !Number.isNaN(expiresAt);
  if (typeof subject !== 'string' || subject === '' || !isStringList(scopes) || !hasTime) {
    throw new TypeError(
      'auth.verify and auth.identify must give { subject: string, scopes?: string[], expiresAt?: number }.',
    );
  }
  return { ...identity, subject, scopes };
}
