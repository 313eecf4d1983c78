// Picks the transport for a request that has passed the guards.
import { hasEnvelope, unsupportedVersion } from '../lib/protocol/envelope.js';
import { Refusal } from '../lib/protocol/errors.js';
import type { Message } from '../lib/protocol/incoming.js';
import { findRevision } from '../lib/protocol/revisions.js';
import { isThenable, type MaybePromise } from '../lib/support/async.js';
import { readMessage } from './body.js';
import type { Exchange } from './exchange.js';
import { postModern } from './modern.js';
import { openSse, postSse, sseSessionId } from './sse.js';
import { deleteStreamable, getStreamable, postStreamable } from './streamable.js';

/** The transports that one router serves. */
export interface Transports {
  modern: boolean;
  streamable: boolean;
  sse: boolean;
}

export function route(exchange: Exchange, transports: Transports): MaybePromise<void> {
  const { req, res, core } = exchange;
  if (req.method === 'POST') {
    return readMessage(exchange, (message) => {
      if (message.kind === 'request') exchange.requestId = message.id;
      const routed = routePost(exchange, message, transports);
      if (isThenable(routed)) routed.then(undefined, exchange.refuse);
    });
  }

  const hasSessions = transports.streamable && core.settings.sessions;
  const namesSession = exchange.header('mcp-session-id') !== undefined;
  const version = exchange.header('mcp-protocol-version');
  if (req.method === 'GET' && transports.sse && !namesSession && (version === undefined || !transports.streamable)) {
    return openSse(exchange);
  }
  if (hasSessions && namesSession) {
    if (req.method === 'GET') return getStreamable(exchange);
    if (req.method === 'DELETE') return deleteStreamable(exchange);
  }
  const allowed = [...(hasSessions || transports.sse ? ['GET'] : []), 'POST', ...(hasSessions ? ['DELETE'] : [])];
  res.setHeader('Allow', allowed.join(', '));
  const needsSession = allowed.includes(req.method) && hasSessions;
  throw new Refusal(
    'methodNotAllowed',
    `${req.method} is not allowed here${needsSession ? ' without an Mcp-Session-Id header' : ''}.`,
  );
}

function routePost(exchange: Exchange, message: Message, transports: Transports): MaybePromise<unknown> {
  const sessionId = transports.sse ? sseSessionId(exchange) : undefined;
  if (sessionId !== undefined) return postSse(exchange, sessionId, message);
  if (transports.modern && isModern(exchange, message)) return postModern(exchange, message);
  if (transports.streamable) return postStreamable(exchange, message);
  if (!transports.modern) {
    throw new Refusal('malformed', 'Open the event stream with GET, then POST to the endpoint that it names.');
  }

  const requested =
    message.kind === 'request' && message.method === 'initialize' ? message.params.protocolVersion : undefined;
  if (typeof requested === 'string') throw unsupportedVersion(exchange.core.settings.modernRevisions, requested);
  return postModern(exchange, message);
}

function isModern(exchange: Exchange, message: Message): boolean {
  if (message.kind !== 'response' && hasEnvelope(message.params)) return true;
  return findRevision(exchange.core.settings.modernRevisions, exchange.header('mcp-protocol-version')) !== undefined;
}
