import { isObject } from '../support/objects.js';
import * as rules from '../support/rules.js';
import type { CompletionDefinition, CompletionKey } from './types.js';

const COMPLETION_RULES = {
  prompt: rules.nonEmptyString,
  uriTemplate: rules.nonEmptyString,
  argument: rules.required(rules.nonEmptyString),
  handler: rules.required(rules.callable),
};

export function nameCompletion({ prompt, uriTemplate, argument }: CompletionKey): string {
  return `${argument} of ${prompt === undefined ? `template ${uriTemplate}` : `prompt ${prompt}`}`;
}

export function checkCompletion(definition: CompletionDefinition): void {
  const label = isObject(definition) ? `Completion for ${nameCompletion(definition)}` : 'Completion';
  const stray = ['requiredCapabilities', 'ask', 'streaming'].find((key) => isObject(definition) && key in definition);
  if (stray) throw new rules.ConfigError(`${label}: a completion never asks or streams. Remove "${stray}".`);
  rules.checkKeys(label, definition, COMPLETION_RULES);
  if ((definition.prompt === undefined) === (definition.uriTemplate === undefined)) {
    throw new rules.ConfigError(`${label}: give either "prompt" or "uriTemplate".`);
  }
}
