import { Outbox } from '../lib/dispatch/outbox.js';
import type { Reader } from '../lib/session/resumption.js';
import { LONGEST_TIMER_MS, type MaybePromise } from '../lib/support/async.js';
import { STALL_MS, type Exchange } from './exchange.js';

const HEADERS = {
  'Content-Type': 'text/event-stream',
  // `no-transform` keeps compression middleware from buffering events, and the next header does so for nginx.
  'Cache-Control': 'no-cache, no-transform',
  'X-Accel-Buffering': 'no',
};

/** Server-sent events on one response. The headers wait for the first event or heartbeat, unless it is opened. */
export class EventStream implements Reader {
  /** Runs before the stream is closed because its token has expired. */
  onTokenExpired: (() => void) | undefined;
  readonly #exchange: Exchange;
  readonly #outbox: Outbox;
  readonly #heartbeat: NodeJS.Timeout;
  readonly #tokenTimer: NodeJS.Timeout | undefined;
  readonly #closeListeners: (() => void)[] = [];
  #isClosed = false;
  #hasHead = false;
  #isWatchingForStall = false;

  constructor(exchange: Exchange) {
    const { core, res, auth } = exchange;
    this.#exchange = exchange;
    this.#outbox = new Outbox(res, core.load);
    this.#heartbeat = setInterval(() => this.#beat(), core.settings.heartbeatMs).unref();
    const tokenLifeMs = (auth?.expiresAt ?? Infinity) - Date.now();
    if (tokenLifeMs <= LONGEST_TIMER_MS) this.#tokenTimer = setTimeout(() => this.#expire(), tokenLifeMs).unref();
    const discard = (): void => this.discard();
    // Writing raises an error, which would crash the process, if the app's own timeout has answered meanwhile.
    res.on('close', discard).on('error', discard);
    if (res.destroyed) discard();
  }

  get isAttached(): boolean {
    return !this.#isClosed;
  }

  open(): void {
    if (this.#isClosed) return;
    this.#writeHead();
    this.#exchange.res.flushHeaders();
  }

  /** `json` never holds a line break, so no text inside it can start an event of its own. */
  send(json: string, isPaced = false, eventId?: string): MaybePromise<void> {
    const id = eventId === undefined ? '' : `id: ${eventId}\n`;
    if (json !== '') return this.#write(`event: message\n${id}data: ${json}\n\n`, isPaced);
    return this.#write(`${id}retry: ${this.#exchange.core.settings.resumable?.retryMs}\ndata: \n\n`, true);
  }

  sendEndpoint(url: string): void {
    void this.#write(`event: endpoint\ndata: ${url}\n\n`, true);
  }

  caughtUp(): MaybePromise<void> {
    const { res, core } = this.#exchange;
    return res.writableLength > core.settings.limits.streamBufferBytes
      ? this.#outbox.drained?.then(() => this.caughtUp())
      : undefined;
  }

  onClose(listener: () => void): void {
    if (this.#isClosed) listener();
    else this.#closeListeners.push(listener);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#writeHead();
    this.#exchange.res.end(this.#outbox.takeBatch());
    this.discard();
    this.#exchange.countUnsent();
  }

  /** Frees the stream's timers and leaves the response alone: it is gone, or will be answered another way. */
  discard(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearInterval(this.#heartbeat);
    clearTimeout(this.#tokenTimer);
    this.#outbox.close();
    for (const listener of this.#closeListeners.splice(0)) listener();
  }

  #write(text: string, isPaced: boolean): MaybePromise<void> {
    if (this.#isClosed) return undefined;
    if (this.#outbox.isOverflowing) return this.#drop();
    this.#writeHead();
    this.#outbox.write(text, isPaced);
    const { drained } = this.#outbox;
    if (drained && !this.#isWatchingForStall) this.#watchForStall(drained);
    return drained;
  }

  #writeHead(): void {
    if (this.#hasHead) return;
    this.#hasHead = true;
    if (!this.#exchange.res.headersSent) this.#exchange.writeHead(200, HEADERS);
  }

  #beat(): void {
    const { drained } = this.#outbox;
    if (!drained) void this.#write(': heartbeat\n\n', true);
    else if (!this.#isWatchingForStall) this.#watchForStall(drained);
  }

  #watchForStall(drained: Promise<void>): void {
    const { res } = this.#exchange;
    const drop = (): void => this.#drop();
    this.#isWatchingForStall = true;
    res.setTimeout(STALL_MS, drop);
    void drained.then(() => {
      this.#isWatchingForStall = false;
      res.off('timeout', drop);
      if (!this.#isClosed) res.setTimeout(0);
    });
  }

  /** Ending the response would keep its buffer until the client reads it, so the connection goes. */
  #drop(): void {
    const { core, res } = this.#exchange;
    core.warnOnce(
      'A stream was closed because its client fell too far behind; see limits.streamBufferBytes. Await notify calls to keep pace.',
    );
    res.destroy();
    this.discard();
  }

  #expire(): void {
    this.onTokenExpired?.();
    this.close();
  }
}
