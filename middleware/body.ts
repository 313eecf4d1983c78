import type { ErrorRequestHandler } from 'express';
import getRawBody from 'raw-body';
import { Refusal } from '../lib/protocol/errors.js';
import { adoptMessage, decodeMessage, notJson, type Message } from '../lib/protocol/incoming.js';
import { tooLarge } from '../lib/protocol/json-limits.js';
import { errorReply } from '../lib/protocol/outgoing.js';
import type { Exchange } from './exchange.js';
import { statusOf } from './status.js';

/** An upload up to this size costs no more than its socket does, so it is not counted while it arrives. */
const SMALL_BODY_BYTES = 16 * 1024;

/** Calls `receive` with the request's message, or refuses the request. A throw from `receive` refuses it too. */
export function readMessage(exchange: Exchange, receive: (message: Message) => void): void {
  const { req, headers, core } = exchange;
  const { limits } = core.settings;
  const length = headers['content-length'];
  if (headers['content-type'] !== 'application/json' && req.is(['json', '+json']) === false) {
    throw new Refusal('unsupportedMedia', 'The Content-Type header must be application/json.');
  }
  if (!req.readable) return receive(parsedBefore(exchange, Number(length ?? 0)));
  if ((headers['content-encoding'] ?? 'identity') !== 'identity') {
    throw new Refusal('unsupportedMedia', 'The body must not be compressed: leave out Content-Encoding.');
  }
  if (Number(length) > limits.messageBytes) throw tooLarge(limits);

  const stopCounting = Number(length) <= SMALL_BODY_BYTES ? undefined : countUpload(exchange);
  getRawBody(req, { length, limit: limits.messageBytes }, (error, bytes) => {
    stopCounting?.();
    try {
      if (error) throw refusalFor(error, exchange);
      receive(decodeMessage(bytes, limits));
    } catch (thrown) {
      exchange.refuse(thrown);
    }
  });
}

/** A body parser above the router has read the stream, and left an object, text or bytes. */
function parsedBefore({ req, core }: Exchange, length: number): Message {
  const body: unknown = req.body ?? '';
  const { limits } = core.settings;
  if (typeof body === 'string') return decodeMessage(Buffer.from(body), limits);
  return body instanceof Uint8Array ? decodeMessage(body, limits) : adoptMessage(body, length, limits);
}

/** Counts bytes as they come, not as they are announced: announcing costs a client nothing. */
function countUpload({ req, core: { load } }: Exchange): () => void {
  let counted = 0;
  const count = ({ length }: Buffer): void => {
    try {
      load.reserve(length);
      counted += length;
    } catch (refusal) {
      // raw-body stops reading, and hands this to its callback.
      req.off('data', count).emit('error', refusal);
    }
  };
  req.on('data', count);
  return () => {
    req.off('data', count);
    load.release(counted);
  };
}

function refusalFor(error: getRawBody.RawBodyError, { req, core }: Exchange): Error {
  // The rest is read and dropped, because a client that is still sending cannot see the answer.
  req.resume();
  if (error.type === 'entity.too.large') return tooLarge(core.settings.limits);
  return error.name === 'McpError' ? error : new Refusal('malformed', `The body could not be read: ${error.message}.`);
}

/**
 * Answers in JSON-RPC for a body parser that failed before the router ran. Needed only below an app-wide parser.
 *
 * @example
 * app.use(express.json()).use('/mcp', mcpRouter(config), parserErrors);
 */
export const parserErrors: ErrorRequestHandler = (error: ParserError, _req, res, next) => {
  const refusal = parserRefusal(error);
  if (!refusal) return next(error);
  res.status(statusOf(refusal, false)).type('json').send(errorReply(undefined, refusal).text);
};

interface ParserError extends Error {
  type?: string;
  limit?: number;
}

function parserRefusal(error: ParserError): Refusal | undefined {
  switch (error.type) {
    case 'entity.parse.failed':
      return notJson(error);
    case 'entity.too.large':
      return new Refusal(
        'tooLarge',
        `The message is larger than the limit of the app's body parser (${error.limit} bytes).`,
      );
    case 'charset.unsupported':
    case 'encoding.unsupported':
      return new Refusal('unsupportedMedia', `The app's body parser refused the body: ${error.message}.`);
    default:
      return undefined;
  }
}
