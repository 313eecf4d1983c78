import type { Compiled } from '../define/compiled.js';
import type { CompletionContext } from '../define/context.js';
import { compilePrompt } from '../define/prompt.js';
import { compileResource } from '../define/resource.js';
import type { Completer, CompletionKey, PromptDefinition } from '../define/types.js';
import type { Call } from '../dispatch/call.js';
import { CallContext } from '../dispatch/context.js';
import { invalidParams } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import { andThen, type MaybePromise } from '../support/async.js';
import { isObject, own, quote, type JsonObject } from '../support/objects.js';
import { checkScopes, findVisible } from './access.js';
import { checkUri, objectParam, stringParam } from './params.js';
import { unknownPrompt } from './prompts.js';

const MOST_VALUES = 100;

class CompletionCallContext extends CallContext<undefined> implements CompletionContext {
  readonly arguments: Readonly<Record<string, string>>;

  constructor(call: Call) {
    super(call);
    const { context } = call.params;
    const filled = call.revision.completionContext && isObject(context) ? (context.arguments ?? {}) : {};
    if (!isObject(filled) || !Object.values(filled).every((value) => typeof value === 'string')) {
      throw invalidParams('params.context.arguments must be an object of strings.');
    }
    this.arguments = Object.freeze({ ...(filled as Record<string, string>) });
  }
}

export function complete(call: Call): MaybePromise<Result> {
  const argument = objectParam(call.params, 'argument');
  const name = stringParam(argument, 'name', 'argument.name');
  const value = stringParam(argument, 'value', 'argument.value');
  const ctx = new CompletionCallContext(call);
  return andThen(findOwner(call, objectParam(call.params, 'ref')), ([owner, key]) => {
    checkScopes(call, owner.definition);
    return andThen(call.core.catalog.completions.find({ argument: name, ...key }, ctx), (found) => {
      const completer = found?.handler ?? ownCompleter(owner, name);
      return andThen(completer(value, ctx), completionResult);
    });
  });
}

function findOwner(call: Call, ref: JsonObject): MaybePromise<[Compiled, Omit<CompletionKey, 'argument'>]> {
  const { prompts, resources } = call.core.catalog;
  if (ref.type === 'ref/prompt') {
    const name = stringParam(ref, 'name', 'ref.name');
    return andThen(findVisible(call, prompts, name), (prompt) => {
      if (!prompt) throw unknownPrompt(name);
      return [compilePrompt(prompt), { prompt: name }];
    });
  }
  if (ref.type !== 'ref/resource') throw invalidParams('params.ref.type must be "ref/prompt" or "ref/resource".');
  const uri = checkUri(call, stringParam(ref, 'uri', 'ref.uri'));
  return andThen(findVisible(call, resources, uri), (resource) => {
    if (!resource) throw invalidParams(`Unknown resource template: ${quote(uri)}.`);
    return [compileResource(resource), { uriTemplate: resource.uriTemplate ?? uri }];
  });
}

/** The definition's own completer, else one for the argument's enum or boolean. */
function ownCompleter({ definition, input }: Compiled, name: string): Completer {
  const completer = own((definition as PromptDefinition).complete ?? {}, name);
  if (completer) return completer;
  const shape = input?.shape.properties.get(name);
  const choices = [...(shape?.choices ?? []), ...(shape?.openTypes.has('boolean') ? [true, false] : [])];
  const texts = [...new Set(choices.filter((choice) => choice !== null).map(String))];
  return (value) => texts.filter((choice) => choice.toLowerCase().startsWith(value.toLowerCase()));
}

function completionResult(given: readonly string[]): Result {
  if (!Array.isArray(given)) throw new TypeError('A completer must return an array of strings.');
  const values = given.filter((value) => value !== null && value !== undefined);
  const shown = values.slice(0, MOST_VALUES).map(String);
  if (shown.includes('[object Object]')) throw new TypeError('A completer must return an array of strings, not rows.');
  return { completion: { values: shown, total: values.length, hasMore: values.length > shown.length } };
}
