import { describeFor, schemaFor, type Dialect } from '../protocol/dialect.js';
import type { ToolAnnotations } from '../protocol/types.js';
import { compileSchema, type CompiledSchema } from '../schema/compiled.js';
import { headerArguments, type HeaderArgument } from '../schema/headers.js';
import { wrapAsResult } from '../schema/portable.js';
import { memoize, type JsonObject } from '../support/objects.js';
import * as rules from '../support/rules.js';
import { COMMON_RULES, Compiled, SCHEMA_RULE, orNull } from './compiled.js';
import type { ToolDefinition } from './types.js';

export const RATE_LIMIT_RULE = rules.objectOf({
  limit: rules.required(rules.integer(1)),
  windowMs: rules.required(
    rules.rule(
      'whole seconds in milliseconds, such as 60_000',
      (ms) => rules.duration.test(ms) && Number(ms) % 1000 === 0,
    ),
  ),
});

const TOOL_RULES = {
  ...COMMON_RULES,
  annotations: orNull(
    rules.objectOf({
      title: rules.string,
      readOnlyHint: rules.boolean,
      destructiveHint: rules.boolean,
      idempotentHint: rules.boolean,
      openWorldHint: rules.boolean,
    }),
  ),
  output: rules.elsewhere(['outputSchema'], SCHEMA_RULE),
  task: rules.oneOf(true, false, 'required'),
  rateLimit: rules.either(RATE_LIMIT_RULE, rules.oneOf(false)),
};

export class CompiledTool extends Compiled<ToolDefinition> {
  readonly output: CompiledSchema | undefined;
  readonly headerArguments: HeaderArgument[];

  constructor(definition: ToolDefinition) {
    super('Tool', definition, TOOL_RULES);
    const { output } = definition;
    this.output = output && this.inKey('output', () => compileSchema(output, 'output'));
    this.headerArguments = this.inKey('input', () => headerArguments(this.inputSchema));
  }

  /** Whether this dialect gets the output under a `result` key, because it allows only an object. */
  wrapsOutput({ revision }: Dialect): boolean {
    return revision.structuredOutput === 'object' && this.output?.json.type !== 'object';
  }

  protected describe(dialect: Dialect): JsonObject {
    return {
      ...describeFor(dialect, this.definition),
      inputSchema: schemaFor(dialect, this.inputSchema),
      outputSchema: this.#outputSchema(dialect),
      annotations: dialect.revision.toolAnnotations ? this.#annotations() : undefined,
    };
  }

  #outputSchema(dialect: Dialect): JsonObject | undefined {
    if (!this.output || dialect.revision.structuredOutput === 'none') return undefined;
    return schemaFor(dialect, this.wrapsOutput(dialect) ? wrapAsResult(this.output.json) : this.output.json);
  }

  #annotations(): ToolAnnotations | undefined {
    const { title, annotations } = this.definition;
    return typeof title === 'string' ? { ...annotations, title: annotations?.title ?? title } : annotations;
  }
}

export const compileTool = memoize((definition: ToolDefinition) => new CompiledTool(definition));
