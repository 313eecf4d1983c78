// The steps that a tool call, a prompt and a resource read share, once the definition is found.
import type { Compiled } from '../define/compiled.js';
import type { ToolDefinition } from '../define/types.js';
import type { Call } from '../dispatch/call.js';
import { safeToParse } from '../input/arguments.js';
import { converse, runHandler, type Invocation } from '../input/rounds.js';
import { TASKS_EXTENSION } from '../protocol/capabilities.js';
import { ToolError, invalidParams } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import type { Parse } from '../schema/compiled.js';
import { FORM_POLICY } from '../schema/repair.js';
import { andThen, isThenable, type MaybePromise } from '../support/async.js';
import { copyJson, isObject } from '../support/objects.js';

/** Parses arguments that are all strings on the wire, and that a person typed into a form. */
export function parseTextArguments(call: Call, compiled: Compiled, given: unknown): MaybePromise<unknown> {
  const { limits } = call.core.settings;
  const parse: MaybePromise<Parse> = compiled.input
    ? compiled.input.parseInput(given, limits, FORM_POLICY)
    : { value: copyJson(given) };
  return andThen(parse, (parsed) => {
    if (parsed.problems !== undefined) throw invalidParams(describeArguments(compiled, parsed.problems));
    return parsed.value;
  });
}

export function describeArguments({ label }: Compiled, problems: string): string {
  return `${label} got invalid arguments:\n${problems}`;
}

/** Parses the arguments, asks, then runs the handler: here, or as a task. */
export function invoke(call: Call, invocation: Invocation): MaybePromise<Result> {
  const { compiled, given } = invocation;
  const { definition } = compiled;
  call.channel.begin?.(call, definition.streaming === true);
  const proceed = runsAsTask(call, definition as ToolDefinition) ? startTask : runHandler;
  const outcome = definition.ask
    ? converse(call, invocation, proceed)
    : andThen(invocation.parse(safeToParse(compiled, given)), (args) => proceed(call, invocation, args));
  return withDeadline(call, invocation, outcome);
}

function runsAsTask(call: Call, { task }: ToolDefinition): boolean {
  return Boolean(task) && call.revision.isModern && isObject(call.client.capabilities.extensions?.[TASKS_EXTENSION]);
}

function startTask(call: Call, invocation: Invocation, args: unknown): Promise<Result> {
  return call.core.tasks.start(call, (taskCall) =>
    withDeadline(taskCall, invocation, runHandler(taskCall, invocation, args)),
  );
}

function withDeadline(call: Call, { compiled }: Invocation, outcome: MaybePromise<Result>): MaybePromise<Result> {
  const timeoutMs = compiled.definition.timeoutMs ?? call.core.settings.timeoutMs;
  if (!timeoutMs || !isThenable(outcome)) return outcome;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      const message = `${compiled.label} was stopped: it ran for longer than timeoutMs (${timeoutMs}).`;
      reject(new ToolError(message));
      call.abort(new DOMException(message, 'TimeoutError'));
    }, timeoutMs).unref();
    call.onEnd(() => clearTimeout(timer));
    (outcome as Promise<Result>).then(resolve, reject);
  });
}
