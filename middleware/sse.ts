// HTTP+SSE, from 2024-11-05: one stream for all that the server says, and POSTs for all that the client says.
import { receiveOnSession } from '../lib/dispatch/receive.js';
import type { Message } from '../lib/protocol/incoming.js';
import type { Reply } from '../lib/protocol/outgoing.js';
import { Session } from '../lib/session/session.js';
import { andThen, ignore, recover, type MaybePromise } from '../lib/support/async.js';
import { EventStream } from './event-stream.js';
import type { Exchange } from './exchange.js';
import { HttpChannel } from './post-channel.js';

const SESSION_PARAMETER = 'sessionId';

function queryOf({ url }: Exchange): URLSearchParams | undefined {
  const start = url.indexOf('?');
  return start === -1 ? undefined : new URLSearchParams(url.slice(start));
}

export function sseSessionId(exchange: Exchange): string | undefined {
  return queryOf(exchange)?.get(SESSION_PARAMETER) ?? undefined;
}

export async function openSse(exchange: Exchange): Promise<void> {
  const { core } = exchange;
  exchange.kind = 'sse';
  exchange.requireStream();
  core.assertOpen();
  const session = new Session('sse', exchange.auth?.subject);
  const closeStream = core.load.openStream();
  try {
    await core.sessions.add(session);
  } catch (error) {
    closeStream();
    throw error;
  }

  const events = new EventStream(exchange);
  core.streams.hold(session, events, exchange);
  events.onClose(() => {
    closeStream();
    core.streams.abandon(session, events);
    endSession(exchange, session);
  });
  events.sendEndpoint(endpointOf(exchange, session));
}

/** A path, because clients refuse an endpoint on another origin. It keeps the query that the client came with. */
function endpointOf(exchange: Exchange, session: Session): string {
  const { publicUrl } = exchange.core.settings;
  const path = new URL(publicUrl ?? `http://host/${exchange.req.baseUrl.replace(/^[/\\]+/, '')}`).pathname;
  const query = queryOf(exchange) ?? new URLSearchParams();
  query.set(SESSION_PARAMETER, session.id);
  return `${path}?${query.toString()}`;
}

function endSession({ core }: Exchange, session: Session): void {
  core.finishBeforeClosing(Promise.resolve(recover(() => core.sessions.end(session), ignore)));
}

export function postSse(exchange: Exchange, sessionId: string, message: Message): MaybePromise<void> {
  const { core } = exchange;
  exchange.kind = 'sse';
  return andThen(core.sessions.find(sessionId, 'sse', exchange.auth), (session) => {
    if (message.kind === 'request') core.assertOpen();
    return andThen(receiveOnSession(core, session, message, new SseChannel(exchange, session)), () =>
      exchange.sendEmpty(202),
    );
  });
}

class SseChannel extends HttpChannel {
  /** Everything goes on the session's stream. */
  readonly canSend = false;
  readonly send = ignore;
  readonly abandon = ignore;
  readonly #session: Session;
  #hasHadTurn = false;

  constructor(exchange: Exchange, session: Session) {
    super(exchange);
    this.#session = session;
  }

  /** A client that does not read its replies gets no more of them made. */
  takeTurn(): MaybePromise<void> {
    this.#hasHadTurn = true;
    return this.#session.stream?.caughtUp?.();
  }

  reply({ text }: Reply): void {
    const { core } = this.exchange;
    const session = this.#session;
    // Pings and refusals wait for no turn, so their replies count against the stream's buffer as notifications do.
    if (session.stream) return void session.stream.send(text, this.#hasHadTurn);
    const delivery = core.streams.deliverPatiently(session, text, this.#hasHadTurn).then((isDelivered) => {
      // The process that held the stream is gone, and the session with it.
      if (isDelivered === false) endSession(this.exchange, session);
    });
    core.finishBeforeClosing(delivery);
  }
}
