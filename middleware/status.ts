import { ErrorCode, Refusal, type McpError, type RefusalReason } from '../lib/protocol/errors.js';

const BY_REASON: Record<RefusalReason, number> = {
  malformed: 400,
  foreignOrigin: 403,
  unknownSession: 404,
  // On a session, 404 would mean that the session is gone.
  unknownMethod: 200,
  methodNotAllowed: 405,
  notAcceptable: 406,
  expiredStream: 410,
  tooLarge: 413,
  unsupportedMedia: 415,
};

const BY_CODE: Record<number, number> = {
  [ErrorCode.HeaderMismatch]: 400,
  [ErrorCode.MissingCapability]: 400,
  [ErrorCode.UnsupportedVersion]: 400,
  [ErrorCode.Unauthorized]: 401,
  [ErrorCode.Forbidden]: 403,
  [ErrorCode.RateLimited]: 429,
  [ErrorCode.Unavailable]: 503,
};

/** An error that a request ran into, as against one that kept it from running, travels with 200. */
export function statusOf(error: McpError, isModern: boolean): number {
  if (!(error instanceof Refusal)) return BY_CODE[error.code] ?? 200;
  return isModern && error.reason === 'unknownMethod' ? 404 : BY_REASON[error.reason];
}
