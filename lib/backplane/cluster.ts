import type { Settings } from '../config/settings.js';
import { unavailable } from '../protocol/errors.js';
import type { Response } from '../protocol/incoming.js';
import type { RequestId } from '../protocol/types.js';
import type { Change } from '../repository/changes.js';
import { deferred, ignore, withTimeout, type MaybePromise } from '../support/async.js';
import { randomId } from '../support/ids.js';
import { errorFields } from '../support/logger.js';
import { memoryBackplane } from './memory.js';
import type { BackplaneConnection } from './types.js';

/** What processes tell each other. */
interface Topics {
  change: Change;
  sessionChanged: { sessionId: string };
  streamTaken: { sessionId: string };
  deliver: { sessionId: string; json: string; isReply: boolean };
  answer: { sessionId: string; response: Response };
  cancel: { sessionId: string; requestId: RequestId };
  follow: { key: string };
  appended: { key: string };
  runsTask: { taskId: string };
}

type Topic = keyof Topics;
type Handler<T extends Topic> = (payload: Topics[T]) => MaybePromise<boolean | void>;
type Packet = { from: string; topic: Topic; payload: never; question?: number } | { answerTo: number; isMine: boolean };

const EVERYONE = 'all';
const ANSWER_TIMEOUT_MS = 1000;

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
  #recoveredAt = 0;
  #id: string | undefined;
  #connection: BackplaneConnection | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.isShared = settings.backplane !== undefined;
    this.isOnline = !this.isShared;
  }

  get id(): string {
    return (this.#id ??= randomId());
  }

  /** Whether silence means that a process is gone. Just after an outage, it may only be slower to reconnect. */
  get isSettled(): boolean {
    return this.isOnline && Date.now() - this.#recoveredAt > this.#settings.tasks.leaseMs;
  }

  /** Connects on first use, so that a server which stores nothing loads nothing. */
  get backplane(): BackplaneConnection {
    const { backplane, name, limits } = this.#settings;
    return (this.#connection ??= (backplane ?? memoryBackplane(limits)).connect({
      name,
      channels: [EVERYONE, this.id],
      onMessage: (message) => void this.#receive(message).catch((error: unknown) => this.#report(error)),
      onStatus: (isOnline) => this.#setOnline(isOnline),
    }));
  }

  on<T extends Topic>(topic: T, handler: Handler<T>): void {
    this.#handlers.set(topic, handler);
  }

  /** Called when the backplane first connects, and after each outage. */
  onOnline(handler: () => void): void {
    this.#onlineHandlers.push(handler);
  }

  /** Tells the other processes, if it can. After an outage they catch up by themselves. */
  tell<T extends Topic>(topic: T, payload: Topics[T]): void {
    if (this.isShared)
      this.backplane.publish(EVERYONE, JSON.stringify({ from: this.id, topic, payload })).catch(ignore);
  }

  /**
   * Tells the other processes and waits for them. `true` as soon as one says that the matter was its own,
   * `false` once all have handled it and none did, `undefined` if one stayed silent.
   */
  ask<T extends Topic>(topic: T, payload: Topics[T]): MaybePromise<boolean | undefined> {
    return this.isShared && this.#ask(topic, payload);
  }

  async close(): Promise<void> {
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
    if (isOnline === this.isOnline) return;
    this.isOnline = isOnline;
    if (isOnline) {
      if (this.outages > 0) {
        this.#recoveredAt = Date.now();
        this.#settings.logger.info({}, 'The backplane is reachable again.');
      }
      for (const handler of this.#onlineHandlers) handler();
    } else {
      this.outages++;
      this.#settings.logger.error({}, 'The backplane is not reachable. Work that needs it gets 503.');
    }
  }

  #report(error: unknown): void {
    if (this.isOnline) this.#settings.logger.error(errorFields(error), 'A message from another process failed.');
  }
}
