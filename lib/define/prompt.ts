import { describeFor, type Dialect } from '../protocol/dialect.js';
import { propertiesOf, requiredOf } from '../schema/walk.js';
import { isObject, memoize, type JsonObject } from '../support/objects.js';
import { COMMON_RULES, COMPLETE_RULE, Compiled } from './compiled.js';
import type { PromptDefinition } from './types.js';

const PROMPT_RULES = { ...COMMON_RULES, complete: COMPLETE_RULE };

export class CompiledPrompt extends Compiled<PromptDefinition> {
  constructor(definition: PromptDefinition) {
    super('Prompt', definition, PROMPT_RULES);
    this.checkCompleters(definition.complete, Object.keys(propertiesOf(this.inputSchema)));
  }

  protected describe(dialect: Dialect): JsonObject {
    const promptArguments = Object.entries(propertiesOf(this.inputSchema)).map(([name, property]) => {
      const { title, description } = isObject(property) ? property : ({} as JsonObject);
      const required = requiredOf(this.inputSchema).includes(name);
      return { name, title: dialect.revision.titles ? title : undefined, description, required };
    });
    return { ...describeFor(dialect, this.definition), arguments: this.input && promptArguments };
  }
}

export const compilePrompt = memoize((definition: PromptDefinition) => new CompiledPrompt(definition));
