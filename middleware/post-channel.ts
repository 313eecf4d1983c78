import type { Auth, Locals, Transport } from '../lib/define/context.js';
import type { Call } from '../lib/dispatch/call.js';
import type { Channel } from '../lib/dispatch/channel.js';
import type { Reply } from '../lib/protocol/outgoing.js';
import type { MaybePromise } from '../lib/support/async.js';
import { unauthorized } from './auth.js';
import { EventStream } from './event-stream.js';
import type { Exchange } from './exchange.js';

/** A request's channel on any HTTP transport. */
export abstract class HttpChannel implements Channel {
  protected readonly exchange: Exchange;

  constructor(exchange: Exchange) {
    this.exchange = exchange;
  }

  get transport(): Transport {
    return this.exchange.transport;
  }

  get locals(): Locals {
    return this.exchange.locals;
  }

  get auth(): Auth | undefined {
    return this.exchange.auth;
  }

  get address(): string | undefined {
    return this.exchange.address;
  }

  abstract readonly canSend: boolean;
  abstract send(json: string): MaybePromise<void>;
  abstract reply(reply: Reply): void;
  abstract abandon(): void;
}

/** A request that is answered on its own POST, as JSON or as an event stream. */
export abstract class PostChannel extends HttpChannel {
  protected call: Call | undefined;
  protected events: EventStream | undefined;

  get canSend(): boolean {
    return this.exchange.accepts.stream && !this.exchange.res.destroyed;
  }

  send(json: string): MaybePromise<void> {
    return this.stream().send(json);
  }

  reply(reply: Reply): void {
    const { exchange } = this;
    const status = this.#statusOf(reply);
    // Until the first event has gone out, a refusal can still have its own status.
    if (exchange.res.headersSent || (this.answersAsStream() && status === 200)) {
      void this.stream().send(reply.text, true);
      this.stream().close();
    } else {
      this.events?.discard();
      exchange.sendJson(reply, status);
    }
  }

  abandon(): void {
    if (this.exchange.accepts.stream) this.stream().close();
    else this.exchange.sendEmpty(202);
  }

  watch(call: Call): void {
    this.call = call;
    // Nothing could bring the answer of a request without a session to a client that has left.
    if (call.session) return;
    const { res } = this.exchange;
    const cancel = (): void => call.cancel('The client disconnected.');
    if (res.destroyed) cancel();
    else res.on('close', cancel);
  }

  protected abstract answersAsStream(): boolean;

  protected stream(): EventStream {
    if (!this.events) {
      this.events = new EventStream(this.exchange);
      this.events.onTokenExpired = () => this.#interruptForToken();
    }
    return this.events;
  }

  /** Clients send a request that got 401 again, so once its handler has started the error travels on the stream. */
  #interruptForToken(): void {
    if (this.call?.hasStartedHandler) this.stream().open();
    this.call?.interrupt(unauthorized('The token has expired.'));
  }

  /** A balancer sends a request that got 503 to the next server, so that status must mean that nothing ran. */
  #statusOf(reply: Reply): number {
    const status = this.exchange.statusOf(reply);
    return status === 503 && this.call?.hasStartedHandler ? 200 : status;
  }
}
