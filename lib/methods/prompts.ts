import { compilePrompt } from '../define/prompt.js';
import type { Call } from '../dispatch/call.js';
import { Dialogue } from '../input/dialogue.js';
import { invalidParams, type McpError } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import { promptResult } from '../results/prompt.js';
import { andThen, type MaybePromise } from '../support/async.js';
import { isObject, quote } from '../support/objects.js';
import { checkCapabilities, checkScopes, findVisible } from './access.js';
import { invoke, parseTextArguments } from './invoke.js';
import { list } from './listing.js';
import { stringParam } from './params.js';

export function listPrompts(call: Call): MaybePromise<Result> {
  return list(call, { field: 'prompts', repository: call.core.catalog.prompts, compile: compilePrompt });
}

export function unknownPrompt(name: string): McpError {
  return invalidParams(`Unknown prompt: ${quote(name)}.`);
}

export function getPrompt(call: Call): MaybePromise<Result> {
  const name = stringParam(call.params, 'name');
  const given = call.params.arguments ?? {};
  if (!isObject(given)) throw invalidParams('params.arguments must be an object.');
  Dialogue.resume(call);
  return andThen(findVisible(call, call.core.catalog.prompts, name), (definition) => {
    if (!definition) throw unknownPrompt(name);
    const compiled = compilePrompt(definition);
    checkScopes(call, definition);
    checkCapabilities(call, compiled);
    return invoke(call, {
      compiled,
      given: compiled.input ? given : {},
      parse: (sent) => parseTextArguments(call, compiled, sent),
      finish: (value) => promptResult(value, call.dialect),
    });
  });
}
