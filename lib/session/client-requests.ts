import type { Core } from '../core.js';
import type { Call } from '../dispatch/call.js';
import { ToolError } from '../protocol/errors.js';
import type { Response } from '../protocol/incoming.js';
import { notification } from '../protocol/outgoing.js';
import type { RequestId } from '../protocol/types.js';
import {
  LONGEST_TIMER_MS,
  deferred,
  ignore,
  recover,
  sleep,
  type Deferred,
  type MaybePromise,
} from '../support/async.js';
import { quote, type JsonObject } from '../support/objects.js';
import type { Session } from './session.js';

// A client opens its GET stream without waiting for it, so a request may be ready first.
const STREAM_WAIT_MS = 1000;
const STREAM_POLL_MS = 50;

export interface ClientRequestOptions {
  params?: JsonObject;
  /** `null` and 0 mean the default. */
  timeoutMs?: number | null;
  /** The call that needs the answer. The request travels with it and ends with it. */
  call?: Call;
  /** The key under which user code asked. It is not sent, but the test client answers by it. */
  key?: string;
}

function sessionEnded(): ToolError {
  return new ToolError('The client cannot be asked: its session has ended.');
}

/** The server's own requests to session clients, from sending to answer. */
export class ClientRequests {
  readonly #core: Core;
  readonly #pending = new Map<string, Map<RequestId, Deferred<JsonObject>>>();
  /** How many answers each call is waiting for. */
  readonly #waits = new Map<Call, number>();
  #lastId = 0;

  constructor(core: Core) {
    this.#core = core;
    core.cluster.on('answer', ({ sessionId, response }) => this.#settle(sessionId, response));
  }

  async send(session: Session, method: string, options: ClientRequestOptions): Promise<JsonObject> {
    if (!((options.timeoutMs ?? 0) >= 0)) throw new TypeError('A timeout must be a number of milliseconds, or null.');
    const call = options.call?.isOver ? undefined : options.call;
    if (options.call?.abortReason) throw options.call.abortReason;
    if (!call) return this.#exchange(session, method, { ...options, call });

    // A call that waits for its client holds no worker.
    this.#waits.set(call, (this.#waits.get(call) ?? 0) + 1);
    call.channel.yieldTurn?.();
    try {
      return await this.#exchange(session, method, options);
    } finally {
      const waits = this.#waits.get(call)! - 1;
      if (waits > 0) this.#waits.set(call, waits);
      else if (this.#waits.delete(call) && !call.isOver) await call.channel.takeTurn?.();
    }
  }

  /** Takes an answer to the process that waits for it. An answer to nothing is ignored. */
  receive({ id: sessionId, kind }: Session, response: Response): MaybePromise<unknown> {
    return (
      this.#settle(sessionId, response) ||
      kind === 'direct' ||
      this.#core.cluster.ask('answer', { sessionId, response })
    );
  }

  /** Fails what the session's client has been asked, and whatever it is asked from now on. */
  hangUp(session: Session): void {
    session.hasHungUp = true;
    for (const answer of this.#pending.get(session.id)?.values() ?? []) answer.reject(sessionEnded());
  }

  async #exchange(
    session: Session,
    method: string,
    { params, timeoutMs, call, key }: ClientRequestOptions,
  ): Promise<JsonObject> {
    const { cluster, settings } = this.#core;
    const id = cluster.isShared ? `${cluster.id}-${++this.#lastId}` : ++this.#lastId;
    const answer = deferred<JsonObject>();
    const pending = this.#pending.get(session.id) ?? new Map<RequestId, Deferred<JsonObject>>();
    this.#pending.set(session.id, pending.set(id, answer));

    const giveUp = (error: Error): void => {
      if (!pending.delete(id)) return;
      const json = notification('cancelled', { requestId: id, reason: error.message });
      void (call && !call.isOver
        ? call.send(json)
        : recover<unknown>(() => this.#core.streams.deliver(session, json), ignore));
      answer.reject(error);
    };
    const ms = Math.min(timeoutMs || settings.clientRequestTimeoutMs, LONGEST_TIMER_MS);
    const timer = setTimeout(
      () => giveUp(new ToolError(`The client did not answer ${method} within ${ms} ms.`)),
      ms,
    ).unref();
    call?.onEnd(() => pending.has(id) && giveUp(call.abortReason ?? new ToolError('The call that asked has ended.')));
    try {
      if (session.hasHungUp) throw sessionEnded();
      const json = JSON.stringify({ jsonrpc: '2.0', id, method, params });
      if (call?.channel.canSend) void call.channel.send(json, key);
      else this.#sendOnSessionStream(session, json, () => pending.has(id)).catch(answer.reject);
      return await answer.promise;
    } finally {
      clearTimeout(timer);
      pending.delete(id);
      if (pending.size === 0 && this.#pending.get(session.id) === pending) this.#pending.delete(session.id);
    }
  }

  async #sendOnSessionStream(session: Session, json: string, isWanted: () => boolean): Promise<void> {
    const deadline = Date.now() + STREAM_WAIT_MS;
    while (isWanted() && (await this.#core.streams.deliver(session, json)) === false) {
      if (Date.now() > deadline) throw new ToolError('The client cannot be asked: it has no event stream open.');
      await sleep(STREAM_POLL_MS);
    }
  }

  #settle(sessionId: string, { id, result, error }: Response): boolean {
    const pending = this.#pending.get(sessionId);
    const answer = id === undefined ? undefined : pending?.get(id);
    if (!answer) return false;
    pending!.delete(id!);
    if (result) answer.resolve(result);
    else {
      answer.reject(
        new ToolError(
          `The client answered with an error: ${typeof error?.message === 'string' ? quote(error.message) : 'no message'}.`,
        ),
      );
    }
    return true;
  }
}
