import { resourceInfoFor, type Dialect } from '../protocol/dialect.js';
import type { JsonObject } from '../support/objects.js';
import * as rules from '../support/rules.js';
import { CACHE_HINT_RULES, COMMON_RULES, COMPLETE_RULE, Compiled, compiler } from './compiled.js';
import type { ResourceDefinition } from './types.js';
import { UriTemplate } from './uri-template.js';

const RESOURCE_RULES = {
  ...COMMON_RULES,
  ...CACHE_HINT_RULES,
  uri: rules.rule(
    'a URI with a scheme, such as "note://7". For one with {variables}, use "uriTemplate"',
    (value) => typeof value === 'string' && /^[a-z][a-z\d+.-]*:[^{}]*$/i.test(value),
  ),
  uriTemplate: rules.nonEmptyString,
  mimeType: rules.nonEmptyString,
  size: rules.integer(0),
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
    }
  }

  protected describe(dialect: Dialect): JsonObject {
    return resourceInfoFor(dialect, this.definition);
  }
}

export const compileResource = compiler(CompiledResource);
