// Streamable HTTP, as the revisions with sessions have it.
import type { Call } from '../lib/dispatch/call.js';
import { receiveOnSession, receiveWithoutSession } from '../lib/dispatch/receive.js';
import { Refusal } from '../lib/protocol/errors.js';
import type { Message } from '../lib/protocol/incoming.js';
import type { Reply } from '../lib/protocol/outgoing.js';
import { UNNAMED_REVISION, findRevision, type Revision } from '../lib/protocol/revisions.js';
import type { LoggedStream } from '../lib/session/logged-stream.js';
import { Session } from '../lib/session/session.js';
import { andThen, type MaybePromise } from '../lib/support/async.js';
import { quote } from '../lib/support/objects.js';
import { EventStream } from './event-stream.js';
import type { Exchange } from './exchange.js';
import { PostChannel } from './post-channel.js';

export function postStreamable(exchange: Exchange, message: Message): MaybePromise<unknown> {
  const { core, accepts } = exchange;
  if (message.kind === 'request' && !accepts.json && !accepts.stream) {
    throw new Refusal('notAcceptable', 'The Accept header must allow application/json or text/event-stream.');
  }
  if (!core.settings.sessions) return postWithoutSession(exchange, message);

  if (
    message.kind === 'request' &&
    message.method === 'initialize' &&
    exchange.header('mcp-session-id') === undefined
  ) {
    namedRevision(exchange);
    const session = new Session('streamable-http', exchange.auth?.subject);
    return receiveOnSession(core, session, message, new SessionChannel(exchange, session));
  }
  return andThen(findSession(exchange), (session) => {
    const received = receiveOnSession(core, session, message, new SessionChannel(exchange));
    return message.kind === 'request' ? undefined : andThen(received, () => exchange.sendEmpty(202));
  });
}

function postWithoutSession(exchange: Exchange, message: Message): void {
  const { sessionRevisions } = exchange.core.settings;
  const revision =
    namedRevision(exchange) ?? findRevision(sessionRevisions, UNNAMED_REVISION.version) ?? sessionRevisions[0]!;
  if (message.kind === 'request') receiveWithoutSession(exchange.core, message, new SessionChannel(exchange), revision);
  else exchange.sendEmpty(202);
}

export async function getStreamable(exchange: Exchange): Promise<void> {
  const { core } = exchange;
  exchange.requireStream();
  const session = await findSession(exchange);
  core.sessions.touch(session);
  const events = new EventStream(exchange);
  try {
    if (!core.resumption) return await openSessionStream(exchange, session, events);
    if (await core.resumption.serve(session, exchange.header('last-event-id'), events, exchange)) return;
    events.discard();
    exchange.sendEmpty(204);
  } catch (error) {
    events.discard();
    throw error;
  }
}

async function openSessionStream(exchange: Exchange, session: Session, events: EventStream): Promise<void> {
  const { core } = exchange;
  core.assertOpen();
  // The stream that this one replaces must not count against it.
  void core.streams.release(session);
  events.onClose(core.load.openStream());
  const takenOver = core.streams.takeOver(session, events, exchange);
  events.onClose(() => core.streams.abandon(session, events));
  await takenOver;
  events.open();
}

export async function deleteStreamable(exchange: Exchange): Promise<void> {
  await exchange.core.sessions.end(await findSession(exchange));
  exchange.sendEmpty(204);
}

/** The revision in the version header, if there is one. Throws for one that sessions do not have. */
function namedRevision(exchange: Exchange): Revision | undefined {
  const version = exchange.header('mcp-protocol-version');
  if (version === undefined) return undefined;
  const { sessionRevisions } = exchange.core.settings;
  const revision = findRevision(sessionRevisions, version);
  if (revision) return revision;
  const supported = sessionRevisions.map((offered) => offered.version).join(', ');
  throw new Refusal('malformed', `Unsupported MCP-Protocol-Version ${quote(version)}. Supported: ${supported}.`);
}

function findSession(exchange: Exchange): MaybePromise<Session> {
  const { core, auth } = exchange;
  const isNamed = namedRevision(exchange) !== undefined;
  const id = exchange.header('mcp-session-id');
  if (id === undefined) {
    throw new Refusal('malformed', 'The Mcp-Session-Id header is missing. Send "initialize" to get one.');
  }
  return andThen(core.sessions.find(id, 'streamable-http', auth), (session) => {
    if (!isNamed && core.settings.strictLifecycle && session.dialect!.revision.versionHeader) {
      throw new Refusal(
        'malformed',
        `The MCP-Protocol-Version header is missing. Send ${session.dialect!.revision.version}.`,
      );
    }
    return session;
  });
}

/** Answers with JSON, unless the call has had something to say before its result, or must be resumable. */
class SessionChannel extends PostChannel {
  readonly #opening: Session | undefined;
  #logged: LoggedStream | undefined;

  /** `opening` is the session that this request starts, if it succeeds. */
  constructor(exchange: Exchange, opening?: Session) {
    super(exchange);
    this.#opening = opening;
  }

  override get canSend(): boolean {
    return this.#logged !== undefined || super.canSend;
  }

  begin(call: Call, isStreaming: boolean): void {
    const { accepts, core } = this.exchange;
    this.call = call;
    if (!accepts.stream) return;
    if (core.resumption && call.session) {
      this.#logged = core.resumption.startCall(call, this.stream());
      // The call goes on, and the client resumes with a new token.
      this.stream().onTokenExpired = undefined;
    } else if (isStreaming) {
      // Starts the heartbeats.
      this.stream();
    }
  }

  override send(json: string): MaybePromise<void> {
    return this.#logged ? this.#logged.send(json) : super.send(json);
  }

  override reply(reply: Reply): void {
    if (this.#opening && !reply.error) this.exchange.openedSessionId = this.#opening.id;
    if (this.#logged) void this.#logged.finish(reply.text);
    else super.reply(reply);
  }

  override abandon(): void {
    if (this.#logged) void this.#logged.finish();
    else super.abandon();
  }

  /** Only a primed client is sure to have an event id to come back with. */
  closeStream(): void {
    if (this.call?.revision.primedStreams) void this.#logged?.close();
  }

  protected answersAsStream(): boolean {
    return !this.exchange.accepts.json;
  }
}
