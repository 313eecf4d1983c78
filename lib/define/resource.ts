import { resourceInfoFor, type Dialect } from '../protocol/dialect.js';
import { requiredOf } from '../schema/walk.js';
import { memoize, type JsonObject } from '../support/objects.js';
import * as rules from '../support/rules.js';
import { CACHE_HINT_RULES, COMMON_RULES, COMPLETE_RULE, Compiled, orNull } from './compiled.js';
import type { ResourceDefinition } from './types.js';
import { UriTemplate } from './uri-template.js';

const RESOURCE_RULES = {
  ...COMMON_RULES,
  ...CACHE_HINT_RULES,
  uri: rules.rule(
    'a URI with a scheme, such as "note://7". For one with {variables}, use "uriTemplate"',
    (value) => typeof value === 'string' && /^[a-z][a-z\d+.-]*:[^{}]*$/i.test(value),
  ),
  uriTemplate: rules.rule(
    'a template with variables, such as "note://{id}". For one without, use "uri"',
    (value) => typeof value === 'string' && /[{}]/.test(value),
  ),
  annotations: orNull(
    rules.objectOf({
      audience: rules.rule(
        'an array of "user" and "assistant"',
        (value) => Array.isArray(value) && value.every(rules.oneOf('user', 'assistant').test),
      ),
      priority: rules.rule('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1),
      lastModified: rules.rule(
        'an ISO 8601 date-time such as "2026-01-31T09:00:00Z"',
        (value) => typeof value === 'string' && /^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/.test(value),
      ),
    }),
  ),
  mimeType: orNull(rules.nonEmptyString),
  size: orNull(rules.integer(0)),
  list: rules.callable,
  complete: COMPLETE_RULE,
};

const TEMPLATE_KEYS = ['input', 'list', 'complete'] as const;

export class CompiledResource extends Compiled<ResourceDefinition> {
  readonly template: UriTemplate | undefined;

  constructor(definition: ResourceDefinition) {
    super('Resource', definition, RESOURCE_RULES);
    const { uri, uriTemplate } = definition;
    if ((uri === undefined) === (uriTemplate === undefined)) throw this.mistake('give either "uri" or "uriTemplate".');
    if (uriTemplate === undefined) {
      const stray = TEMPLATE_KEYS.find((key) => definition[key]);
      if (stray) throw this.mistake(`"${stray}" is for templates. Remove it, or use "uriTemplate" in place of "uri".`);
    } else {
      this.template = this.inKey('uriTemplate', () => new UriTemplate(uriTemplate));
      this.checkCompleters(definition.complete, this.template.names);
      this.#checkInput(this.template.names);
    }
  }

  #checkInput(names: string[]): void {
    const unfilled = requiredOf(this.inputSchema).find((name) => !names.includes(name));
    if (unfilled === undefined) return;
    throw this.mistake(
      `"input" requires "${unfilled}", which is not a variable. The variables are: ${names.join(', ')}.`,
    );
  }

  protected describe(dialect: Dialect): JsonObject {
    return resourceInfoFor(dialect, this.definition);
  }
}

export const compileResource = memoize((definition: ResourceDefinition) => new CompiledResource(definition));
