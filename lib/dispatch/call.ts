import type { Core } from '../core.js';
import type { Context, TaskHandle } from '../define/context.js';
import type { Dialogue } from '../input/dialogue.js';
import type { Dialect } from '../protocol/dialect.js';
import type { Envelope } from '../protocol/envelope.js';
import type { McpError } from '../protocol/errors.js';
import type { Request } from '../protocol/incoming.js';
import { errorReply, type Reply } from '../protocol/outgoing.js';
import type { Revision } from '../protocol/revisions.js';
import type { Client } from '../protocol/types.js';
import type { Session } from '../session/session.js';
import { ignore, isThenable, recover, type MaybePromise } from '../support/async.js';
import type { JsonObject } from '../support/objects.js';
import type { Channel } from './channel.js';
import { CallContext } from './context.js';

const UNKNOWN_CLIENT: Client = Object.freeze({ info: undefined, capabilities: Object.freeze({}) });

/** One request, from its arrival to its one reply. */
export class Call {
  readonly core: Core;
  readonly request: Request;
  readonly channel: Channel;
  readonly dialect: Dialect;
  /** The session in which the request's id is unique. On stdio, modern calls have it too. */
  readonly connection: Session | undefined;
  readonly envelope: Envelope | undefined;
  /** Nothing more may be sent for it. */
  isOver = false;
  /** From here on the call may have had side effects. */
  hasStartedHandler = false;
  /** Whether it is keeping pace with its client: not while it has been told to wait. */
  isPaced = true;
  abortReason: Error | undefined;
  /** The questions and answers so far, if there were any. */
  dialogue: Dialogue | undefined;
  task: TaskHandle | undefined;
  #ctx: Context | undefined;
  #client: Client | undefined;
  #controller: AbortController | undefined;
  #endings: (() => void)[] | undefined;

  constructor(
    core: Core,
    request: Request,
    channel: Channel,
    dialect: Dialect,
    connection?: Session,
    envelope?: Envelope,
  ) {
    this.core = core;
    this.request = request;
    this.channel = channel;
    this.dialect = dialect;
    this.connection = connection;
    this.envelope = envelope;
  }

  get params(): JsonObject {
    return this.request.params;
  }

  get revision(): Revision {
    return this.dialect.revision;
  }

  get session(): Session | undefined {
    return this.envelope ? undefined : this.connection;
  }

  get client(): Client {
    const { envelope } = this;
    return (this.#client ??= envelope
      ? { info: envelope.info, capabilities: envelope.capabilities }
      : (this.connection?.client ?? UNKNOWN_CLIENT));
  }

  get ctx(): Context {
    return (this.#ctx ??= new CallContext(this));
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.abortReason) this.#controller.abort(this.abortReason);
    }
    return this.#controller.signal;
  }

  /** Sends one of the call's notifications: beside its reply if that is possible, else on the session's stream. */
  send(json: string): MaybePromise<unknown> {
    if (this.isOver) return undefined;
    const wait = this.channel.canSend ? this.channel.send(json) : this.#sendOnSessionStream(json);
    if (this.isPaced && isThenable(wait)) {
      const resume = (): void => void (this.isPaced = true);
      this.isPaced = false;
      wait.then(resume, resume);
    }
    return wait;
  }

  /** Calls `ending` once the call is over, however that came about. */
  onEnd(ending: () => void): void {
    if (this.isOver) ending();
    else (this.#endings ??= []).push(ending);
  }

  reply(reply: Reply): void {
    if (this.isOver) return;
    this.isOver = true;
    this.channel.reply(reply);
    this.#runEndings();
  }

  /** The client no longer wants an answer. */
  cancel(reason: string): void {
    if (this.isOver) return;
    this.isOver = true;
    this.channel.abandon();
    this.abort(new DOMException(reason, 'AbortError'));
    this.#runEndings();
  }

  /** Answers with `error` now, and tells the handler to stop. */
  interrupt(error: McpError): void {
    if (this.isOver) return;
    this.abortReason ??= error;
    this.reply(errorReply(this.request.id, error));
    this.abort(error);
  }

  abort(reason: Error): void {
    this.abortReason ??= reason;
    this.#controller?.abort(this.abortReason);
  }

  #sendOnSessionStream(json: string): MaybePromise<unknown> {
    const { session } = this;
    // A stream in another process cannot make the call wait for its client.
    const isPaced = this.isPaced && session?.stream !== undefined;
    return session && recover<unknown>(() => this.core.streams.deliver(session, json, isPaced), ignore);
  }

  #runEndings(): void {
    if (this.#endings) for (const ending of this.#endings.splice(0)) ending();
  }
}
