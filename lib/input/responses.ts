// Answers are the client's word: each is checked before user code relies on it.
import type { Limits } from '../config/limits.js';
import { invalidParams, type McpError } from '../protocol/errors.js';
import type { ElicitResult, InputRequest, InputResponse } from '../protocol/types.js';
import { compileSchema, type Parse } from '../schema/compiled.js';
import { FORM_POLICY } from '../schema/repair.js';
import type { Schema } from '../schema/types.js';
import { andThen, type MaybePromise } from '../support/async.js';
import { isObject, quote, toList, type JsonObject } from '../support/objects.js';

type Method = InputRequest['method'];

const ANSWERS: Record<Method, { expected: string; fits: (response: JsonObject) => boolean }> = {
  'elicitation/create': {
    expected: 'an "action" of "accept", "decline" or "cancel", and "content" that is an object',
    fits: ({ action, content }) =>
      ['accept', 'decline', 'cancel'].includes(action as string) && isObject(content ?? {}),
  },
  'sampling/createMessage': {
    expected: 'a "role", a "model" and "content" blocks',
    fits: ({ role, model, content }) =>
      (role === 'user' || role === 'assistant') && typeof model === 'string' && toList(content).every(isSamplingBlock),
  },
  'roots/list': {
    expected: '"roots", each with a "uri"',
    fits: ({ roots }) => Array.isArray(roots) && roots.every((root) => isObject(root) && typeof root.uri === 'string'),
  },
};

function isSamplingBlock(block: unknown): boolean {
  return isObject(block) && typeof block.type === 'string' && (block.type !== 'text' || typeof block.text === 'string');
}

export function checkResponse(key: string, response: unknown, method: Method): InputResponse {
  if (isObject(response) && ANSWERS[method].fits(response)) return response as InputResponse;
  throw badAnswer(key, `it needs ${ANSWERS[method].expected}.`);
}

/** For the explicit form, where an answer may come without the state that says what was asked. */
export function readResponse(
  key: string,
  response: unknown,
  schema: Schema | undefined,
  limits: Limits,
): InputResponse {
  const has = (member: string): boolean => !schema && isObject(response) && member in response;
  const answer = checkResponse(
    key,
    response,
    has('roots') ? 'roots/list' : has('model') ? 'sampling/createMessage' : 'elicitation/create',
  );
  if (!schema) return answer;
  const { action, content } = answer as ElicitResult;
  if (action !== 'accept') return { action };
  return accepted(key, compileSchema(schema, 'input').parseInputNow(content ?? {}, limits, FORM_POLICY));
}

export function parseFormResponse(
  key: string,
  { action, content }: ElicitResult,
  schema: Schema,
  limits: Limits,
): MaybePromise<ElicitResult> {
  if (action !== 'accept') return { action };
  const parse = compileSchema(schema, 'input').parseInput(content ?? {}, limits, FORM_POLICY);
  return andThen(parse, (parsed) => accepted(key, parsed));
}

function accepted(key: string, parse: Parse): ElicitResult {
  if (parse.problems !== undefined) throw badAnswer(key, `it does not fit the form.\n${parse.problems}`);
  return { action: 'accept', content: parse.value as JsonObject };
}

function badAnswer(key: string, problem: string): McpError {
  return invalidParams(`The answer to ${quote(key)} is not valid: ${problem}`);
}
