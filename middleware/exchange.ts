import type { OutgoingHttpHeaders } from 'node:http';
import type { Request, Response } from 'express';
import type { Core } from '../lib/core.js';
import type { Auth, Locals, Transport } from '../lib/define/context.js';
import type { Peer } from '../lib/dispatch/channel.js';
import { toMcpError } from '../lib/dispatch/failures.js';
import { ErrorCode, McpError, Refusal } from '../lib/protocol/errors.js';
import { errorReply, type Reply } from '../lib/protocol/outgoing.js';
import type { RequestId } from '../lib/protocol/types.js';
import { isObject } from '../lib/support/objects.js';
import { challengeFor } from './challenge.js';
import { statusOf } from './status.js';

/** A client that takes none of its output for this long loses the connection. */
export const STALL_MS = 60_000;

/** Less than this always fits in the socket's buffers. */
const SMALL_REPLY_BYTES = 16 * 1024;

interface Accepts {
  json: boolean;
  stream: boolean;
}

// Parsing an Accept header costs a tenth of a whole call, and clients always send the same few.
const acceptsByHeader = new Map<string | undefined, Accepts>();
const MOST_ACCEPT_HEADERS = 100;

/** One HTTP request and its response. */
export class Exchange implements Peer {
  readonly core: Core;
  readonly req: Request;
  readonly res: Response;
  /** Read from `req` once: on Node 20 Express gives each request a shape of its own, which makes every read slow. */
  readonly headers: Request['headers'];
  readonly url: string;
  auth: Auth | undefined;
  kind: Transport['kind'] = 'streamable-http';
  /** Known once the body is read, so that every refusal can echo it. */
  requestId: RequestId | undefined;
  /** The session that this request has opened. */
  openedSessionId: string | undefined;

  constructor(core: Core, req: Request, res: Response) {
    this.core = core;
    this.req = req;
    this.res = res;
    this.headers = req.headers;
    this.url = req.url;
  }

  get transport(): Transport {
    return { kind: this.kind, req: this.req };
  }

  get locals(): Locals {
    return this.res.locals;
  }

  get address(): string | undefined {
    return this.req.ip;
  }

  get accepts(): Accepts {
    const { req, headers } = this;
    let accepts = acceptsByHeader.get(headers.accept);
    if (!accepts) {
      if (acceptsByHeader.size >= MOST_ACCEPT_HEADERS) acceptsByHeader.clear();
      const allows = (type: string): boolean => req.accepts(`${type};charset=utf-8`) !== false;
      acceptsByHeader.set(
        headers.accept,
        (accepts = { json: allows('application/json'), stream: allows('text/event-stream') }),
      );
    }
    return accepts;
  }

  header(lowerCaseName: string): string | undefined {
    return this.headers[lowerCaseName] as string | undefined;
  }

  statusOf({ error }: Reply): number {
    return error ? statusOf(error, this.kind === 'modern-http') : 200;
  }

  requireStream(): void {
    if (!this.accepts.stream) {
      throw new Refusal(
        'notAcceptable',
        'The answer is an event stream: the Accept header must allow text/event-stream.',
      );
    }
  }

  /** Node writes headers faster when it is given all of them at once. */
  writeHead(status: number, headers: OutgoingHttpHeaders): void {
    const id = this.openedSessionId;
    this.res.writeHead(status, id === undefined ? headers : { 'Mcp-Session-Id': id, ...headers });
  }

  sendJson(reply: Reply, status = this.statusOf(reply)): void {
    const { res } = this;
    if (res.headersSent) return void res.end();
    if (reply.error) this.#setErrorHeaders(reply.error);
    // A long text is cheaper to encode than to measure and then encode.
    const { text, parts } = reply;
    const body = parts?.[1] ?? (text.length > SMALL_REPLY_BYTES ? Buffer.from(text) : text);
    const length = Buffer.byteLength(body) + (parts ? Buffer.byteLength(parts[0] + parts[2]) : 0);
    this.writeHead(status, { 'Content-Type': 'application/json', 'Content-Length': length });
    if (parts) {
      res.write(parts[0]);
      res.write(body);
      res.end(parts[2]);
    } else {
      // ASCII is the same in latin1, which Node writes without encoding it.
      res.end(body, length === text.length ? 'latin1' : 'utf8');
    }
    // Compression middleware ends the response later, and holds the reply meanwhile.
    if (length > SMALL_REPLY_BYTES) this.countUnsent(res.writableEnded ? res.writableLength : length);
  }

  sendEmpty(status: number): void {
    const { res } = this;
    if (!res.headersSent) res.writeHead(status, status === 204 ? {} : { 'Content-Length': 0 });
    res.end();
  }

  /** Answers a request that could not be dispatched. */
  readonly refuse = (thrown: unknown): void => {
    const reply = errorReply(this.requestId, toMcpError(this.core, thrown));
    const status = this.statusOf(reply);
    const isOurFault = !(thrown instanceof McpError) || thrown.code === ErrorCode.InternalError;
    this.sendJson(reply, status !== 200 ? status : isOurFault ? 500 : this.requestId === undefined ? 400 : 200);
  };

  /** Counts what is left of a finished response until the client has read it. */
  countUnsent(unsent = this.res.writableLength): void {
    const { res, core } = this;
    if (unsent === 0 || res.destroyed) return;
    const drop = (): void => void res.destroy();
    res.once('close', core.load.holdUnread(unsent, drop));
    res.setTimeout(STALL_MS, drop);
  }

  #setErrorHeaders(error: McpError): void {
    const challenge = challengeFor(this, error);
    if (challenge) this.res.setHeader('WWW-Authenticate', challenge);
    if (error.code === ErrorCode.Unavailable || error.code === ErrorCode.RateLimited) {
      const waitMs = isObject(error.data) ? Number(error.data.retryAfterMs) : 0;
      this.res.setHeader('Retry-After', Math.ceil(waitMs / 1000) || 1);
    }
  }
}
