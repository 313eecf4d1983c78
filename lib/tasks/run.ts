import type { Core } from '../core.js';
import type { TaskHandle } from '../define/context.js';
import { Call } from '../dispatch/call.js';
import { silentChannel } from '../dispatch/silent-channel.js';
import type { InputRequests } from '../input/requests.js';
import { ErrorCode } from '../protocol/errors.js';
import type { Reply } from '../protocol/outgoing.js';
import { deferred, type Deferred } from '../support/async.js';
import { messageOf, own, type JsonObject } from '../support/objects.js';
import { OUTCOME, answerField, stateJson, taskKey, type TaskState } from './record.js';

/** Several renewals fit in a lease, so that one late timer fails no task. */
const RENEWALS_PER_LEASE = 3;

/** A shared backplane may refuse a write just before it is known to be down. */
const SHARED_REFUSALS = 3;

export function failure(message: string): TaskState {
  return { status: 'failed', statusMessage: message, error: { code: ErrorCode.InternalError, message } };
}

/** A task in the process that runs it. It keeps the record current, and retries what an outage kept it from writing. */
export class TaskRun {
  /** The handler's call. Its reply becomes the task's outcome. */
  readonly call: Call;
  readonly #core: Core;
  readonly #id: string;
  readonly #onDone: () => void;
  readonly #ticker: NodeJS.Timeout;
  readonly #usedKeys = new Set<string>();
  #state: TaskState = { status: 'working' };
  #outcome: TaskState | undefined;
  #isUnsaved = false;
  #refusedResults = 0;
  #saving: Promise<void> | undefined;
  /** The open questions: the handler's key for each key on the wire. */
  #parked: { keys: Map<string, string>; answers: Deferred<JsonObject> } | undefined;

  constructor(id: string, origin: Call, onDone: () => void) {
    const { core, request, dialect, envelope } = origin;
    this.#core = core;
    this.#id = id;
    this.#onDone = onDone;
    const channel = silentChannel(origin.channel, (reply) => this.#finish(reply));
    this.call = new Call(core, request, channel, dialect, undefined, envelope);
    this.call.dialogue = origin.dialogue;
    this.call.task = { id, setStatus: (statusMessage) => this.#update({ statusMessage }) } satisfies TaskHandle;
    this.call.onEnd(() => this.#parked?.answers.reject(this.call.abortReason));
    this.#ticker = setInterval(() => void this.#tick(), core.settings.tasks.leaseMs / RENEWALS_PER_LEASE).unref();
  }

  /** Parks the task until `tasks/update` has brought every answer. */
  async waitForAnswers(requests: InputRequests): Promise<JsonObject> {
    if (Object.keys(requests).length === 0) return {};
    if (this.call.isOver) throw this.call.abortReason;
    const keys = new Map(Object.keys(requests).map((key) => [this.#freshKey(key), key]));
    const { answers } = (this.#parked = { keys, answers: deferred<JsonObject>() });
    const inputRequests = Object.fromEntries([...keys].map(([wireKey, key]) => [wireKey, requests[key]!]));
    void this.#update({ status: 'input_required', inputRequests });
    return answers.promise;
  }

  /** Looks at the record for what other requests wrote there: answers, a cancellation, or nothing once it has expired. */
  async sync(): Promise<void> {
    const fields = await this.#core.cluster.backplane.read(taskKey(this.#id));
    if (!fields || fields[OUTCOME]) {
      this.call.cancel(fields ? 'The task was cancelled.' : 'The task has expired.');
      return this.#stop();
    }
    const parked = this.#parked;
    if (!parked || ![...parked.keys.keys()].every((wireKey) => own(fields, answerField(wireKey)))) return;
    this.#parked = undefined;
    void this.#update({ status: 'working', inputRequests: undefined });
    const answers = [...parked.keys].map(([wireKey, key]) => [
      key,
      JSON.parse(fields[answerField(wireKey)]!) as unknown,
    ]);
    parked.answers.resolve(Object.fromEntries(answers) as JsonObject);
  }

  /** A key is never used twice in one task. */
  #freshKey(key: string): string {
    const fresh = this.#usedKeys.has(key) ? this.#freshKey(`${key}-${this.#usedKeys.size}`) : key;
    this.#usedKeys.add(fresh);
    return fresh;
  }

  #finish({ text }: Reply): void {
    const { result, error } = JSON.parse(text) as Pick<TaskState, 'result' | 'error'>;
    this.#outcome = result
      ? { status: 'completed', result }
      : { status: 'failed', statusMessage: String(error!.message), error };
    this.#core.finishBeforeClosing(this.#save());
  }

  async #update(change: Partial<TaskState>): Promise<void> {
    if (this.call.isOver) return;
    this.#state = { ...this.#state, ...change };
    await this.#save();
  }

  /** One write at a time, of the newest state, however fast the handler reports. */
  #save(): Promise<void> {
    this.#isUnsaved = true;
    return (this.#saving ??= this.#writeUntilSaved());
  }

  async #writeUntilSaved(): Promise<void> {
    const { cluster, catalog } = this.#core;
    while (this.#isUnsaved) {
      this.#isUnsaved = false;
      const outcome = this.#outcome;
      const fields: Record<string, string> = outcome
        ? { [OUTCOME]: stateJson(outcome) }
        : { state: stateJson(this.#state) };
      try {
        await cluster.backplane.update(taskKey(this.#id), fields, { unless: OUTCOME });
      } catch (error) {
        this.#isUnsaved = true;
        // With no outage to wait out, it is the result itself that cannot be stored.
        const isRefused = outcome?.result && cluster.isOnline;
        if (!isRefused || (cluster.isShared && ++this.#refusedResults < SHARED_REFUSALS)) break;
        this.#outcome = failure(`The result could not be kept: ${messageOf(error)}`);
        continue;
      }
      if (outcome) this.#stop();
      catalog.changes.publish({ kind: 'task', taskId: this.#id });
    }
    this.#saving = undefined;
  }

  async #tick(): Promise<void> {
    const { cluster, settings } = this.#core;
    if (this.#isUnsaved) await this.#save();
    const lease = { aliveUntil: String(Date.now() + settings.tasks.leaseMs) };
    await Promise.allSettled([cluster.backplane.update(taskKey(this.#id), lease), this.sync()]);
    if (this.#core.isClosed) this.#stop();
  }

  #stop(): void {
    clearInterval(this.#ticker);
    this.#onDone();
  }
}
