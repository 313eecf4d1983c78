// A session as the backplane stores it: one field for each thing that can change by itself.
import { FORMAT, checkFormat } from '../backplane/format.js';
import type { Fields } from '../backplane/types.js';
import { REVISIONS, findRevision } from '../protocol/revisions.js';
import type { LogLevel } from '../protocol/types.js';
import { Session, type SessionChange, type SessionKind } from './session.js';

const SUBSCRIPTION = 'subscription:';

/** Set at a session's first request. A record that has it is never evicted. */
export const USED = 'used';

export function sessionKey(id: string): string {
  return `session:${id}`;
}

export function sessionFields({ kind, owner, dialect, clientJson, activeAt }: Session): Fields {
  return {
    format: FORMAT,
    kind,
    activeAt: String(activeAt),
    ...(owner !== undefined && { owner }),
    ...(dialect && { version: dialect.revision.version, client: clientJson }),
  };
}

export function changedFields(change: SessionChange): Record<string, string | null> {
  const { handshake, isInitialized, logLevel, subscribe, unsubscribe } = change;
  return {
    ...(handshake && { version: handshake.revision.version, client: handshake.client }),
    ...(isInitialized && { initialized: '1' }),
    ...(logLevel && { logLevel }),
    ...(subscribe !== undefined && { [SUBSCRIPTION + subscribe]: '1' }),
    ...(unsubscribe !== undefined && { [SUBSCRIPTION + unsubscribe]: null }),
  };
}

/** Brings `cached` up to date with a record, or makes the session if there is none. */
export function readSession(id: string, fields: Fields, cached: Session | undefined): Session {
  checkFormat(fields.format);
  const session = cached ?? new Session(fields.kind as SessionKind, fields.owner, id);
  const revision = findRevision(REVISIONS, fields.version);
  session.apply({
    handshake: revision && { revision, client: fields.client! },
    isInitialized: fields.initialized ? true : undefined,
    logLevel: fields.logLevel as LogLevel | undefined,
  });
  const uris = Object.keys(fields).flatMap((name) =>
    name.startsWith(SUBSCRIPTION) ? name.slice(SUBSCRIPTION.length) : [],
  );
  session.subscriptions = uris.length > 0 ? new Set(uris) : undefined;
  session.renewedAt = Number(fields.activeAt);
  session.activeAt = Math.max(cached?.activeAt ?? 0, session.renewedAt);
  return session;
}
