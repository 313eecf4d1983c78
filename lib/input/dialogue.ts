import { FORMAT } from '../backplane/format.js';
import { nameLimit } from '../config/limits.js';
import type { Call } from '../dispatch/call.js';
import { ToolError, invalidParams } from '../protocol/errors.js';
import type { InputRequest, InputResponse } from '../protocol/types.js';
import { randomId } from '../support/ids.js';
import { isObject, mapValues, omit, own, type JsonObject } from '../support/objects.js';
import type { InputRequests } from './requests.js';
import { checkResponse } from './responses.js';

/** What is carried from round to round. For a modern client this is what gets sealed. */
export interface DialogueState {
  /** The same in every round until the handler starts; spending it spends them all. */
  id: string;
  round: number;
  /** The last round's questions. Those of `ask` have a digest. */
  asked: Record<string, { method: InputRequest['method']; digest?: string }>;
  /** Answers to `ask`, each with the digest of the question that it answers. */
  recorded: Record<string, { digest: string; response: InputResponse }>;
  /** The values of `ctx.once`. */
  once: Record<string, { value?: unknown }>;
  /** Answers to `inputRequired`. */
  responses: JsonObject;
  requestState?: unknown;
}

function emptyState(): DialogueState {
  return { id: '', round: 0, asked: {}, recorded: {}, once: {}, responses: {} };
}

/** The questions and answers of one call. */
export class Dialogue {
  state = emptyState();
  /** What `ask` returned. */
  answers: unknown;
  /** The state came back from a modern client, which could send it twice. */
  isResumed = false;

  static of(call: Call): Dialogue {
    return (call.dialogue ??= new Dialogue());
  }

  /** Takes up what a modern request carries from earlier rounds. Bad state is refused here, before user code runs. */
  static resume(call: Call): void {
    const requestState = call.params.requestState ?? undefined;
    const responses = call.params.inputResponses ?? undefined;
    if ((requestState === undefined && responses === undefined) || !call.revision.isModern) return;
    if (responses !== undefined && !isObject(responses)) {
      throw invalidParams('params.inputResponses must be an object.');
    }
    const dialogue = Dialogue.of(call);
    if (requestState === undefined) {
      dialogue.state.responses = responses!;
      return;
    }
    if (typeof requestState !== 'string') throw invalidParams('params.requestState must be a string.');
    dialogue.state = call.core.sealer.open(requestState, bindingOf(call)) as DialogueState;
    dialogue.isResumed = true;
    dialogue.receive(responses ?? {});
  }

  /** Notes a round's questions. A question asked again loses its earlier answer. */
  pose({ core }: Call, requests: InputRequests, digests?: Record<string, string>): void {
    const { limits } = core.settings;
    if (++this.state.round > limits.rounds) {
      throw new ToolError(`The call asked for more than ${nameLimit(limits, 'rounds')}.`);
    }
    this.state.asked = mapValues(requests, ({ method }, key) => ({ method, digest: digests?.[key] }));
    if (!digests) this.state.responses = omit(this.state.responses, ...Object.keys(requests));
  }

  /** Keeps the answers to what was asked, and ignores the rest. */
  receive(responses: JsonObject): void {
    const { state } = this;
    for (const [key, { method, digest }] of Object.entries(state.asked)) {
      if (own(responses, key) === undefined) continue;
      const response = checkResponse(key, responses[key], method);
      // Copied, because a key may come from data, and assigning to `__proto__` would store nothing.
      if (digest) state.recorded = { ...state.recorded, [key]: { digest, response } };
      else state.responses = { ...state.responses, [key]: response };
    }
  }

  /** The state for a modern client to bring back, or `undefined` if there is nothing to remember. */
  seal(call: Call, hasAsk: boolean): string | undefined {
    const { requestState, responses } = this.state;
    if (!hasAsk && requestState === undefined && Object.keys(responses).length === 0) return undefined;
    this.state.id ||= randomId();
    return call.core.sealer.seal(this.state, bindingOf(call));
  }

  async isSpent({ core }: Call): Promise<boolean> {
    return (await core.cluster.backplane.read(`spent:${this.state.id}`)) !== undefined;
  }

  /** Whether this request is the first to bring the state to its handler, in any process. */
  async spend({ core }: Call): Promise<boolean> {
    // Twice the state's life, so that clocks that differ between processes cannot reopen it.
    const isFirst = await core.cluster.backplane.create(
      `spent:${this.state.id}`,
      { format: FORMAT },
      2 * core.settings.stateTtlMs,
    );
    this.state.id = '';
    return isFirst;
  }

  restart(): void {
    this.state = emptyState();
    this.isResumed = false;
  }
}

/** Ties state to its server, caller, method, definition and arguments, in whatever order the client writes their keys. */
function bindingOf({ core, channel, request: { method, params } }: Call): string {
  const target = method === 'resources/read' ? params.uri : params.name;
  const parts = [core.settings.name, channel.auth?.subject ?? null, method, target, params.arguments ?? {}];
  return JSON.stringify(withSortedKeys(parts));
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, withSortedKeys(value[key])]),
  );
}
