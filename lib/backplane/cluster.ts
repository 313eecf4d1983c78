import type { Settings } from '../config/settings.js';
import { unavailable } from '../protocol/errors.js';
import { deferred, ignore, withTimeout, type MaybePromise } from '../support/async.js';
import { randomId } from '../support/ids.js';
import { errorFields } from '../support/logger.js';
import { messageOf } from '../support/objects.js';
import { memoryBackplane } from './memory.js';
import type { Topics } from './topics.js';
import type { BackplaneConnection } from './types.js';

type Topic = keyof Topics;
type Handler<T extends Topic> = (payload: Topics[T]) => MaybePromise<boolean | void>;
type Packet = { from: string; topic: Topic; payload: never; question?: number } | { answerTo: number; isMine: boolean };

const EVERYONE = 'all';
const ANSWER_TIMEOUT_MS = 1000;
const CATCH_UP_RETRY_MS = 500;
const REPEAT_ERROR_MS = 60_000;

/** This process among the others that share its backplane. Without one, nobody hears and nothing is sent. */
export class Cluster {
  readonly isShared: boolean;
  isOnline: boolean;
  /** Rises each time bus messages may have been missed. */
  outages = 0;
  readonly #settings: Settings;
  readonly #handlers = new Map<Topic, Handler<never>>();
  readonly #onlineHandlers: (() => void)[] = [];
  readonly #questions = new Map<number, (isMine: boolean) => void>();
  #lastQuestion = 0;
  #onlineSince = 0;
  #isClosed = false;
  #owesCatchUp = false;
  #lastError = { message: '', loggedAt: 0 };
  #id: string | undefined;
  #connection: BackplaneConnection | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.isShared = settings.backplane !== undefined;
    this.isOnline = !this.isShared;
    this.on('catchUp', () => {
      this.outages++;
      this.#catchUp();
    });
  }

  get id(): string {
    return (this.#id ??= randomId());
  }

  /** Whether silence means that a process is gone. After an outage, it may only be slower to connect than this one. */
  get isSettled(): boolean {
    return this.isOnline && Date.now() - this.#onlineSince > this.#settings.tasks.leaseMs;
  }

  /** Connects on first use, so that a server which stores nothing loads nothing. */
  get backplane(): BackplaneConnection {
    const { backplane, name, limits } = this.#settings;
    return (this.#connection ??= (backplane ?? memoryBackplane(limits)).connect({
      name,
      channels: [EVERYONE, this.id],
      onMessage: (message) => void this.#receive(message).catch((error: unknown) => this.#report(error)),
      onStatus: (isOnline) => this.#setOnline(isOnline),
      onError: (cause) => this.#reportCause(cause),
    }));
  }

  on<T extends Topic>(topic: T, handler: Handler<T>): void {
    this.#handlers.set(topic, handler);
  }

  /** Called when the backplane first connects, and whenever bus messages may have been missed. */
  onOnline(handler: () => void): void {
    this.#onlineHandlers.push(handler);
  }

  /** Tells the other processes. If that fails, they are told to catch up as soon as it is possible. */
  tell<T extends Topic>(topic: T, payload: Topics[T]): void {
    if (!this.isShared) return;
    this.backplane
      .publish(EVERYONE, JSON.stringify({ from: this.id, topic, payload }))
      .catch(() => this.#tellToCatchUp());
  }

  /**
   * Tells the other processes and waits for them. `true` as soon as one says that the matter was its own,
   * `false` once all have handled it and none did, `undefined` if one stayed silent.
   */
  ask<T extends Topic>(topic: T, payload: Topics[T]): MaybePromise<boolean | undefined> {
    return this.isShared && this.#ask(topic, payload);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#connection?.close();
  }

  async #ask(topic: Topic, payload: unknown): Promise<boolean | undefined> {
    if (!this.isOnline) throw unavailable('The backplane is not reachable. Try again shortly.');
    const question = ++this.#lastQuestion;
    const outcome = deferred<boolean | undefined>();
    let answers = 0;
    let others = Infinity;
    this.#questions.set(question, (isMine) => {
      if (isMine || ++answers >= others) outcome.resolve(isMine);
    });
    try {
      others =
        (await this.backplane.publish(EVERYONE, JSON.stringify({ from: this.id, topic, payload, question }))) - 1;
      if (answers >= others) outcome.resolve(false);
      return await withTimeout(outcome.promise, ANSWER_TIMEOUT_MS, ignore);
    } finally {
      this.#questions.delete(question);
    }
  }

  async #receive(message: string): Promise<void> {
    const packet = JSON.parse(message) as Packet;
    if ('answerTo' in packet) return this.#questions.get(packet.answerTo)?.(packet.isMine);
    if (packet.from === this.id) return;
    const isMine = (await this.#handlers.get(packet.topic)?.(packet.payload)) === true;
    if (packet.question === undefined) return;
    await this.backplane.publish(packet.from, JSON.stringify({ answerTo: packet.question, isMine }));
  }

  #setOnline(isOnline: boolean): void {
    if (isOnline === this.isOnline || this.#isClosed) return;
    this.isOnline = isOnline;
    if (isOnline) {
      if (this.outages > 0) this.#settings.logger.info({}, 'The backplane is reachable again.');
      this.#onlineSince = Date.now();
      this.#catchUp();
    } else {
      this.outages++;
      this.#settings.logger.error({}, 'The backplane is not reachable. Work that needs it gets 503.');
    }
  }

  #tellToCatchUp(): void {
    if (this.#owesCatchUp || this.#isClosed) return;
    this.#owesCatchUp = true;
    setTimeout(() => {
      this.#owesCatchUp = false;
      this.tell('catchUp', null);
    }, CATCH_UP_RETRY_MS).unref();
  }

  #catchUp(): void {
    for (const handler of this.#onlineHandlers) handler();
  }

  /** Every request may run into the same cause, and one line says it. */
  #reportCause(cause: unknown): void {
    if (this.#isClosed) return;
    const message = messageOf(cause);
    if (message === this.#lastError.message && Date.now() - this.#lastError.loggedAt < REPEAT_ERROR_MS) return;
    this.#lastError = { message, loggedAt: Date.now() };
    this.#settings.logger.error(errorFields(cause), 'The backplane reported an error.');
  }

  #report(error: unknown): void {
    if (this.isOnline && !this.#isClosed) {
      this.#settings.logger.error(errorFields(error), 'A message from another process failed.');
    }
  }
}
