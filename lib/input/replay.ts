// One run of `ask`. A question without an answer never settles, so no `catch` or `finally` can carry on past it.
import type { AskContext } from '../define/context.js';
import type { Call } from '../dispatch/call.js';
import { CallContext } from '../dispatch/context.js';
import { ToolError } from '../protocol/errors.js';
import type { ElicitResult, InputRequest, InputResponse } from '../protocol/types.js';
import { deferred, ignore, nextTurn, type Awaitable, type MaybePromise } from '../support/async.js';
import { throughJson } from '../support/json.js';
import { copyJson, own } from '../support/objects.js';
import { computeFor, isComputingFor } from './computations.js';
import type { DialogueState } from './dialogue.js';
import { digestOf } from './digest.js';
import { inputRequired } from './input-required.js';
import { OpenQuestion } from './open-question.js';
import { parseFormResponse } from './responses.js';

const CONFIRMATION = {
  type: 'object',
  properties: { confirm: { type: 'boolean', title: 'Confirm' } },
  required: ['confirm'],
};

/** A loop that waits for a better answer under one key gets the same one at once, for ever, and stalls the process. */
const MOST_REPEATS = 100;

export class Replay {
  /** The questions that have no answer yet, and their digests. */
  requests: Record<string, InputRequest> = {};
  digests: Record<string, string> = {};
  readonly #id = Symbol('replay');
  readonly #state: DialogueState;
  readonly #onLateQuestion: () => void;
  readonly #seen = new Map<string, { digest: string; times: number }>();
  readonly #computed = new Map<string, Promise<unknown>>();
  readonly #working = new Set<Promise<unknown>>();
  readonly #blocked = deferred();
  #failure: { error: unknown } | undefined;
  #isBlocked = false;
  #isOver = false;
  #hasSucceeded = false;

  /** A late question comes from work that `ask` did not await, when no further replay could put it. */
  constructor(state: DialogueState, onLateQuestion: () => void) {
    this.#state = state;
    this.#onLateQuestion = onLateQuestion;
  }

  get isComplete(): boolean {
    return !this.#isBlocked;
  }

  /** What `ask` returned. It means nothing unless the replay `isComplete`. */
  async run(ask: () => unknown): Promise<unknown> {
    try {
      const answers = await Promise.race([new Promise((resolve) => resolve(ask())), this.#blocked.promise]);
      // Branches that run side by side get to ask in the same round, and a `once` gets to finish.
      if (this.#isBlocked) await nextTurn();
      while (this.#working.size > 0 && !this.#failure) await Promise.allSettled(this.#working).then(nextTurn);
      if (this.#failure) throw this.#failure.error;
      this.#hasSucceeded = this.isComplete;
      return answers;
    } finally {
      this.#isOver = true;
    }
  }

  question<T>(key: string, build: () => InputRequest, read: (response: never) => MaybePromise<T>): Promise<T> {
    this.#refuseInOnce(`The question "${key}" is asked inside once(). Ask it before.`);
    if (this.#hasSucceeded) this.#onLateQuestion();
    if (this.#isOver) return new Promise(ignore);
    const answered = deferred<T>();
    let isOpen = false;
    const answer = async (): Promise<void> => {
      const response = this.#lookUp(key, build());
      isOpen = !response;
      if (response) answered.resolve(await read(copyJson(response) as never));
      else this.#block();
    };
    void this.#work(answer().catch((error: unknown) => this.#block({ error })));
    if (!isOpen) return answered.promise;
    return new OpenQuestion(() => this.#refuseInOnce(`once() waits for the question "${key}". Await it before.`));
  }

  once<T>(key: string, compute: () => Awaitable<T>): Promise<T> {
    if (this.#isOver) return new Promise(ignore);
    checkKey(key);
    if (!this.#computed.has(key)) this.#computed.set(key, this.#work(this.#remember(key, compute)));
    return this.#computed.get(key) as Promise<T>;
  }

  async #remember(key: string, compute: () => unknown): Promise<unknown> {
    if (!own(this.#state.once, key)) {
      const value = throughJson(await computeFor(this.#id, compute));
      this.#state.once = { ...this.#state.once, [key]: { value } };
    }
    return copyJson(this.#state.once[key]!.value);
  }

  /** The answer, if it was given to this very question: consent to "Pay 10?" must never pay 99. */
  #lookUp(key: string, request: InputRequest): InputResponse | undefined {
    checkKey(key);
    const digest = digestOf(request);
    this.#noteUse(key, digest);
    const recorded = own(this.#state.recorded, key);
    if (recorded?.digest === digest) return recorded.response;
    this.requests = { ...this.requests, [key]: request };
    this.digests = { ...this.digests, [key]: digest };
    return undefined;
  }

  #noteUse(key: string, digest: string): void {
    const seen = this.#seen.get(key) ?? { digest, times: 0 };
    this.#seen.set(key, seen);
    if (seen.digest !== digest) throw new TypeError(`Two different questions share the key "${key}".`);
    if (++seen.times > MOST_REPEATS) {
      throw new TypeError(`The question "${key}" is asked in a loop, but a key has one answer. Give each try its own.`);
    }
  }

  #refuseInOnce(message: string): void {
    if (!isComputingFor(this.#id)) return;
    const error = new TypeError(message);
    this.#block({ error });
    throw error;
  }

  #block(failure?: { error: unknown }): void {
    this.#failure ??= failure;
    this.#isBlocked = true;
    this.#blocked.resolve();
  }

  #work<T>(work: Promise<T>): Promise<T> {
    const done = (): void => void this.#working.delete(work);
    this.#working.add(work);
    work.then(done, done);
    return work;
  }
}

function checkKey(key: unknown): void {
  if (typeof key !== 'string') throw new TypeError('A question, or once(), takes its key first, and that is a string.');
}

/** The context of `ask`: the call's own, and the ways to put a question. */
export function askContext(call: Call, replay: Replay): AskContext {
  const { limits } = call.core.settings;
  const asIs = <T>(response: T): T => response;
  return Object.assign(new CallContext<undefined>(call), {
    elicit: (key, question) =>
      replay.question(
        key,
        () => inputRequired.elicit(question),
        (response) => parseFormResponse(key, response, question.schema, limits) as never,
      ),
    elicitUrl: (key, question) =>
      replay.question(
        key,
        () => inputRequired.elicitUrl(question),
        ({ action }: ElicitResult) => ({ action }),
      ),
    sample: (key, params) => replay.question(key, () => inputRequired.sample(params), asIs),
    roots: (key = 'roots') => replay.question(key, inputRequired.roots, asIs),
    confirm: (key, message) =>
      replay.question(
        key,
        () => ({ method: 'elicitation/create', params: { mode: 'form', message, requestedSchema: CONFIRMATION } }),
        ({ action, content }: ElicitResult): true => {
          if (action === 'accept' && content?.confirm === true) return true;
          throw new ToolError(`The user did not confirm, so nothing was done. The question was: ${message}`);
        },
      ),
    once: (key, compute) => replay.once(key, compute),
  } satisfies Omit<AskContext, keyof CallContext>);
}
