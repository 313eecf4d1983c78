import { checkFormat } from '../backplane/format.js';
import type { Fields } from '../backplane/types.js';
import type { Core } from '../core.js';
import type { Auth } from '../define/context.js';
import type { Call } from '../dispatch/call.js';
import { settle } from '../dispatch/settle.js';
import type { InputRequests } from '../input/requests.js';
import { checkResponse } from '../input/responses.js';
import { nameLimit } from '../config/limits.js';
import { invalidParams } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import { ignore, nextTurn, type MaybePromise } from '../support/async.js';
import { randomId } from '../support/ids.js';
import { own, type JsonObject } from '../support/objects.js';
import {
  OUTCOME,
  answerField,
  newTaskFields,
  readTask,
  stateJson,
  taskKey,
  type Task,
  type TaskState,
} from './record.js';
import { TaskRun, failure } from './run.js';
import { TaskWatchers } from './watchers.js';

/** The tasks extension. Any process can read, answer or cancel a task; one runs it. */
export class Tasks {
  readonly watchers: TaskWatchers;
  readonly #core: Core;
  readonly #runs = new Map<string, TaskRun>();
  #starting = 0;

  constructor(core: Core) {
    this.#core = core;
    this.watchers = new TaskWatchers(core);
    core.cluster.on('runsTask', ({ taskId }) => this.#runs.has(taskId));
  }

  /** Stores a task, starts its work, and gives the handle. */
  async start(call: Call, work: (taskCall: Call) => MaybePromise<Result>): Promise<Result> {
    const { cluster, load, settings } = this.#core;
    if (this.#runs.size + this.#starting >= settings.limits.tasks) throw load.refusal('tasks');
    const taskId = randomId();
    const fields = newTaskFields(call.channel.auth?.subject, settings.tasks);
    this.#starting++;
    await cluster.backplane.create(taskKey(taskId), fields, settings.tasks.ttlMs).finally(() => this.#starting--);
    if (call.abortReason) {
      await this.#conclude(taskId, { status: 'cancelled' });
      throw call.abortReason;
    }

    const run = new TaskRun(taskId, call, () => this.#runs.delete(taskId));
    this.#runs.set(taskId, run);
    // The handle goes out before the handler can keep the process busy.
    load.hold(
      run.call,
      nextTurn().then(() => settle(run.call, work)),
    );
    return { resultType: 'task', ...readTask(taskId, fields, settings.tasks) };
  }

  async get(taskId: string, auth: Auth | undefined): Promise<Task> {
    return this.#current(taskId, await this.#owned(taskId, auth));
  }

  /** The task as it is now, whoever owns it. */
  async inspect(taskId: string): Promise<Task | undefined> {
    const fields = await this.#read(taskId);
    return fields && this.#current(taskId, fields);
  }

  async isOwnedBy(taskId: string, auth: Auth | undefined): Promise<boolean> {
    const fields = await this.#read(taskId);
    return fields !== undefined && fields.owner === auth?.subject;
  }

  /** Stores the answers to open questions, and ignores any others. */
  async answer(taskId: string, auth: Auth | undefined, responses: JsonObject): Promise<void> {
    const { limits } = this.#core.settings;
    const { inputRequests = {} } = await this.get(taskId, auth);
    const answers: Fields = {};
    for (const [key, { method }] of Object.entries(inputRequests)) {
      if (own(responses, key) === undefined) continue;
      const json = (answers[answerField(key)] = JSON.stringify(checkResponse(key, responses[key], method)));
      if (json.length > limits.stateBytes) {
        throw invalidParams(`The answer is past ${nameLimit(limits, 'stateBytes')}.`);
      }
    }
    if (Object.keys(answers).length > 0) await this.#write(taskId, answers);
  }

  async cancel(taskId: string, auth: Auth | undefined): Promise<void> {
    await this.#owned(taskId, auth);
    await this.#conclude(taskId, { status: 'cancelled' });
  }

  waitForAnswers(taskId: string, requests: InputRequests): Promise<JsonObject> {
    return this.#runs.get(taskId)?.waitForAnswers(requests) ?? Promise.reject(new Error('The task has ended.'));
  }

  noticeChange(taskId: string): void {
    this.#runs.get(taskId)?.sync().catch(ignore);
    this.watchers.noticeChange(taskId);
  }

  async #read(taskId: string): Promise<Fields | undefined> {
    const fields = await this.#core.cluster.backplane.read(taskKey(taskId));
    if (fields) checkFormat(fields.format);
    return fields;
  }

  /** Another subject's task looks like a missing one. */
  async #owned(taskId: string, auth: Auth | undefined): Promise<Fields> {
    const fields = await this.#read(taskId);
    if (!fields || fields.owner !== auth?.subject) throw invalidParams('The task does not exist or has expired.');
    return fields;
  }

  /** Fails a task whose lease has run out, unless its process still answers: a backplane outage lets leases lapse too. */
  async #current(taskId: string, fields: Fields): Promise<Task> {
    const { cluster, settings } = this.#core;
    const hasLapsed = !fields[OUTCOME] && Number(fields.aliveUntil) < Date.now() && !this.#runs.has(taskId);
    if (!hasLapsed || !cluster.isSettled || (await cluster.ask('runsTask', { taskId }))) {
      return readTask(taskId, fields, settings.tasks);
    }
    await this.#conclude(taskId, failure('The process that ran this task stopped before it finished.'));
    return readTask(taskId, (await this.#read(taskId)) ?? fields, settings.tasks);
  }

  #conclude(taskId: string, outcome: TaskState): Promise<void> {
    return this.#write(taskId, { [OUTCOME]: stateJson(outcome) });
  }

  async #write(taskId: string, fields: Fields): Promise<void> {
    const { cluster, catalog } = this.#core;
    if (await cluster.backplane.update(taskKey(taskId), fields, { unless: OUTCOME })) {
      catalog.changes.publish({ kind: 'task', taskId });
    }
  }
}
