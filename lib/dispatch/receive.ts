// Where transports hand over a message, once they know which era and session it belongs to.
import type { Core } from '../core.js';
import { dialectOf } from '../protocol/dialect.js';
import { hasEnvelope, readEnvelope, supportedRevision, type Envelope } from '../protocol/envelope.js';
import { ErrorCode, McpError, invalidParams } from '../protocol/errors.js';
import { isRequestId, type Message, type Notification, type Request } from '../protocol/incoming.js';
import { errorReply } from '../protocol/outgoing.js';
import { UNNAMED_REVISION, type Revision } from '../protocol/revisions.js';
import type { Session } from '../session/session.js';
import type { MaybePromise } from '../support/async.js';
import { Call } from './call.js';
import type { Channel } from './channel.js';
import { dispatch } from './dispatch.js';
import { toMcpError } from './failures.js';

export function receiveModern(
  core: Core,
  request: Request,
  channel: Channel,
  revision: Revision,
  envelope: Envelope,
  connection?: Session,
): void {
  void dispatch(new Call(core, request, channel, dialectOf(revision, false), connection, envelope));
}

/** For older clients on a server with `sessions: false`. */
export function receiveWithoutSession(core: Core, request: Request, channel: Channel, revision: Revision): void {
  void dispatch(new Call(core, request, channel, dialectOf(revision, false)));
}

/** The promise, if any, is for the transport to wait on before it acknowledges this message or reads the next. */
export function receiveOnSession(
  core: Core,
  session: Session,
  message: Message,
  channel: Channel,
): MaybePromise<unknown> {
  core.sessions.touch(session);
  if (message.kind === 'notification') return receiveNotification(core, session, message);
  if (message.kind === 'response') return core.clientRequests.receive(session, message);

  const isHandshake = message.method === 'initialize';
  if (!isHandshake) core.sessions.markUsed(session);
  const running = dispatch(
    new Call(core, message, channel, session.dialect ?? dialectOf(UNNAMED_REVISION, false), session),
  );
  return isHandshake ? running : undefined;
}

/** For a transport with one client, whose every message may be of either era. */
export function receiveOnConnection(
  core: Core,
  session: Session,
  message: Message,
  channel: Channel,
): MaybePromise<unknown> {
  if (message.kind !== 'request') return receiveOnSession(core, session, message, channel);
  const { modernRevisions } = core.settings;
  try {
    if (modernRevisions.length > 0 && hasEnvelope(message.params)) {
      const envelope = readEnvelope(message.params);
      return receiveModern(
        core,
        message,
        channel,
        supportedRevision(modernRevisions, envelope.version),
        envelope,
        session,
      );
    }
    if (session.dialect || message.method === 'initialize' || message.method === 'ping') {
      return receiveOnSession(core, session, message, channel);
    }
    if (modernRevisions.length === 0) throw new McpError(ErrorCode.InvalidRequest, 'Send "initialize" first.');
    throw invalidParams('Send "initialize" first, or give each request the _meta envelope of a modern revision.');
  } catch (error) {
    return channel.reply(errorReply(message.id, toMcpError(core, error)));
  }
}

function receiveNotification(core: Core, session: Session, { method, params }: Notification): MaybePromise<unknown> {
  if (method === 'notifications/cancelled' && isRequestId(params.requestId)) {
    return core.sessions.cancel(session, params.requestId);
  }
  if (method === 'notifications/initialized' && session.dialect && !session.isInitialized) {
    return core.sessions.change(session, { isInitialized: true });
  }
  if (method === 'notifications/roots/list_changed' && session.client?.capabilities.roots?.listChanged === true) {
    core.callHook('onRootsChanged', session.id);
  }
  return undefined;
}
