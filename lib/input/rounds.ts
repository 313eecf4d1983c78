// Runs `ask` and the handler until neither needs more input. Only the way a question travels differs by revision.
import type { Compiled } from '../define/compiled.js';
import type { Notifier } from '../define/context.js';
import type { Call } from '../dispatch/call.js';
import { createNotifier } from '../dispatch/notifier.js';
import { ToolError, invalidParams } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import { andThen, type MaybePromise } from '../support/async.js';
import { throughJson } from '../support/json.js';
import { copyJson, type JsonObject } from '../support/objects.js';
import { Dialogue } from './dialogue.js';
import { isInputRequired, type InputRequired } from './input-required.js';
import { Replay, askContext } from './replay.js';
import { requestsFor, type InputRequests } from './requests.js';

export interface Invocation {
  compiled: Compiled;
  /** The arguments as they were sent. */
  given: JsonObject;
  /** Turns them into the handler's, or throws. */
  parse: (given: JsonObject) => MaybePromise<unknown>;
  /** Turns what the handler returned into the result. */
  finish: (value: unknown) => MaybePromise<Result>;
}

type Step = (call: Call, invocation: Invocation, args: unknown) => MaybePromise<Result>;

const needsStreaming = (): never => {
  throw new TypeError('"notify" needs "streaming: true" in the definition.');
};
const NO_NOTIFIER: Notifier = { progress: needsStreaming, log: needsStreaming };

export function runHandler(
  call: Call,
  invocation: Invocation,
  args: unknown,
  notifier?: Notifier,
): MaybePromise<Result> {
  if (call.abortReason) throw call.abortReason;
  const { definition } = invocation.compiled;
  const notify = notifier ?? (definition.streaming ? createNotifier(call) : NO_NOTIFIER);
  call.hasStartedHandler = true;
  return andThen(definition.handler(args, call.ctx, notify), (value) =>
    isInputRequired(value) ? askForHandler(call, invocation, args, notify, value) : invocation.finish(value),
  );
}

async function askForHandler(
  call: Call,
  invocation: Invocation,
  args: unknown,
  notify: Notifier,
  needed: InputRequired,
): Promise<Result> {
  const { compiled } = invocation;
  Dialogue.of(call).state.requestState = throughJson(needed.requestState);
  const suspended = await askClient(call, compiled, needed.inputRequests ?? {});
  if (suspended) return suspended;
  // What `ask` did to the arguments must stay, and it is not replayed from here.
  return runHandler(call, invocation, compiled.definition.ask ? args : await freshArguments(invocation), notify);
}

/** A modern client sends its arguments anew in each round, so no round may see what an earlier one did to them. */
function freshArguments({ given, parse }: Invocation): MaybePromise<unknown> {
  return parse(copyJson(given));
}

/** Replays `ask` until it has all its answers, and then lets `proceed` start the handler, once. */
export async function converse(call: Call, invocation: Invocation, proceed: Step): Promise<Result> {
  const { compiled } = invocation;
  const dialogue = Dialogue.of(call);
  let isRepeat = dialogue.isResumed && (await dialogue.isSpent(call));
  if (isRepeat || !dialogue.isResumed) dialogue.restart();
  const warnOfLateQuestion = (): void =>
    call.core.warnOnce(
      `${compiled.label} put a question after "ask" had returned, so it was never sent. Await it in "ask".`,
    );

  for (;;) {
    const args = await freshArguments(invocation);
    if (call.abortReason) throw call.abortReason;
    const replay = new Replay(dialogue.state, warnOfLateQuestion);
    const answers = await replay.run(() => compiled.definition.ask!(args, askContext(call, replay)));
    if (call.abortReason) throw call.abortReason;
    if (isInputRequired(answers)) {
      throw new TypeError('"ask" returned inputRequired(), which is for handlers. Await ctx.elicit() and the like.');
    }
    if (!replay.isComplete) {
      const suspended = await askClient(call, compiled, replay.requests, replay.digests);
      if (suspended) return suspended;
    } else if (isRepeat) {
      throw invalidParams('This requestState has been used already. Send the call without it to run it again.');
    } else if (!dialogue.isResumed || (await dialogue.spend(call))) {
      dialogue.answers = answers;
      return proceed(call, invocation, args);
    } else {
      isRepeat = true;
      dialogue.restart();
    }
  }
}

/** Puts one round of questions. Gives the result that suspends a modern call, or nothing once the answers are in. */
async function askClient(
  call: Call,
  compiled: Compiled,
  questions: InputRequests,
  digests?: Record<string, string>,
): Promise<Result | undefined> {
  const { core, session, task, revision } = call;
  if (!revision.isModern && !session) {
    throw new ToolError(
      `${compiled.label} needs input from the client, but with "sessions: false" only modern clients can be asked.`,
    );
  }
  const dialogue = Dialogue.of(call);
  const requests = requestsFor(call, compiled, questions);
  dialogue.pose(call, requests, digests);
  if (task || session) {
    dialogue.receive(await (task ? core.tasks.waitForAnswers(task.id, requests) : askSession(call, requests)));
    return undefined;
  }
  return {
    resultType: 'input_required',
    inputRequests: Object.keys(requests).length > 0 ? requests : undefined,
    requestState: dialogue.seal(call, compiled.definition.ask !== undefined),
  };
}

async function askSession(call: Call, requests: InputRequests): Promise<JsonObject> {
  const answers = Object.entries(requests).map(async ([key, { method, params }]) => {
    return [key, await call.core.clientRequests.send(call.session!, method, { params, call, key })] as const;
  });
  return Object.fromEntries(await Promise.all(answers));
}
