import { nameLimit } from '../config/limits.js';
import { serverInfoFor } from '../config/settings.js';
import type { Call } from '../dispatch/call.js';
import { TASKS_EXTENSION } from '../protocol/capabilities.js';
import { unknownLogLevel, unsupportedVersion } from '../protocol/envelope.js';
import { ErrorCode, McpError, Refusal } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import { findRevision, type Revision } from '../protocol/revisions.js';
import { isLogLevel } from '../protocol/types.js';
import type { Session } from '../session/session.js';
import { andThen, type MaybePromise } from '../support/async.js';
import type { JsonObject } from '../support/objects.js';
import { objectParam, stringParam } from './params.js';

export function initialize(call: Call): MaybePromise<Result> {
  const { core, params, session } = call;
  const { settings } = core;
  const requested = stringParam(params, 'protocolVersion');
  const revision = findRevision(settings.sessionRevisions, requested) ?? settings.sessionRevisions.at(-1);
  if (!revision) throw unsupportedVersion(settings.modernRevisions, requested);

  const client = JSON.stringify({
    capabilities: objectParam(params, 'capabilities'),
    info: objectParam(params, 'clientInfo'),
  });
  if (Buffer.byteLength(client) > settings.limits.initializeBytes) {
    throw new Refusal(
      'tooLarge',
      `The client's info and capabilities are past ${nameLimit(settings.limits, 'initializeBytes')}.`,
    );
  }
  return andThen(session && core.sessions.introduce(session, revision, client), () => ({
    protocolVersion: revision.version,
    capabilities: capabilitiesFor(call, revision),
    serverInfo: serverInfoFor(settings, revision),
    instructions: settings.instructions,
  }));
}

export function discover(call: Call): Result {
  const { modernRevisions, instructions, listCache } = call.core.settings;
  return {
    supportedVersions: modernRevisions.map(({ version }) => version),
    capabilities: capabilitiesFor(call, call.revision),
    instructions,
    ttlMs: listCache?.ttlMs ?? 0,
    cacheScope: listCache?.cacheScope ?? 'private',
  };
}

export function setLogLevel({ core, params: { level }, session }: Call): MaybePromise<Result> {
  if (!isLogLevel(level)) throw unknownLogLevel('level');
  return andThen(session && core.sessions.change(session, { logLevel: level }), () => ({}));
}

export function checkLifecycle(session: Session, { core, request: { method } }: Call): void {
  if (method === 'initialize') {
    if (session.dialect) throw new Refusal('malformed', 'This session is initialized already.');
  } else if (method !== 'ping' && !session.isOperating(core.settings)) {
    const awaited = session.dialect ? 'notifications/initialized' : 'initialize';
    throw new McpError(ErrorCode.InvalidRequest, `The handshake is not complete: send "${awaited}" first.`);
  }
}

function capabilitiesFor({ core: { catalog, settings }, session }: Call, revision: Revision): JsonObject {
  const canPush = revision.isModern || session !== undefined;
  const watchable = canPush ? { listChanged: true } : {};
  const offersTools = catalog.offers('tools');
  const extensions = { ...(offersTools && { [TASKS_EXTENSION]: {} }), ...settings.extensions };
  return {
    logging: {},
    tools: offersTools ? watchable : undefined,
    prompts: catalog.offers('prompts') ? watchable : undefined,
    resources: catalog.offers('resources') ? { ...watchable, subscribe: canPush || undefined } : undefined,
    completions: revision.completionsCapability && catalog.offersCompletions ? {} : undefined,
    extensions: revision.isModern ? extensions : undefined,
  };
}
