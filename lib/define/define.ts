import type { Schema } from '../schema/types.js';
import { isObject } from '../support/objects.js';
import { checkCompletion } from './completion.js';
import type { Arguments, Completions, InferredKeys, TemplateVariables, ToolReturn } from './inference.js';
import { compilePrompt } from './prompt.js';
import { compileResource } from './resource.js';
import { compileTool } from './tool.js';
import type {
  CommonKeys,
  CompletionDefinition,
  PromptDefinition,
  ResourceDefinition,
  ResourceKeys,
  ToolDefinition,
  ToolKeys,
} from './types.js';

/** The config list that a definition belongs in. */
export type DefinitionKind = 'tools' | 'resources' | 'prompts' | 'completions';

// Registered, so that definitions made by another copy of the package are recognised too.
const KIND = Symbol.for('plain-mcp.kind');

/** Which define* function made a value, if any. */
export function kindOf(value: unknown): DefinitionKind | undefined {
  return isObject(value) ? (value as { [KIND]?: DefinitionKind })[KIND] : undefined;
}

function define<D>(kind: DefinitionKind, definition: object, check: (definition: D) => unknown): D {
  const marked = { ...definition, [KIND]: kind } as D;
  check(marked);
  return marked;
}

/**
 * Defines a tool: infers the handler's types from the schemas, and reports mistakes at once.
 *
 * @example
 * defineTool({ name: 'add', input: z.object({ a: z.number(), b: z.number() }), handler: ({ a, b }) => a + b });
 */
export function defineTool<
  Input extends Schema | undefined = undefined,
  Output extends Schema | undefined = undefined,
  Answers = undefined,
  Returned extends ToolReturn<Output> = ToolReturn<Output>,
  NeedsSession extends boolean = false,
>(
  definition: ToolKeys &
    InferredKeys<Input, Arguments<Input>, Answers, Returned, NeedsSession> & {
      /** The schema of the result. Only what it parses leaves the server. */
      output?: Output;
    },
): ToolDefinition {
  return define('tools', definition, compileTool);
}

/**
 * Defines a resource with a fixed `uri`, or a family of them with a `uriTemplate`.
 *
 * @example
 * defineResource({ name: 'note', uriTemplate: 'note://{id}', handler: ({ id }) => notes.get(id) });
 */
export function defineResource<
  Template extends string = '',
  Input extends Schema | undefined = undefined,
  Answers = undefined,
  Returned = unknown,
  NeedsSession extends boolean = false,
>(
  definition: ResourceKeys &
    InferredKeys<Input, Arguments<Input, TemplateVariables<Template>>, Answers, Returned, NeedsSession> &
    Completions<NoInfer<TemplateVariables<Template>>> & {
      /** An RFC 6570 template, whose variables are the handler's arguments. Give this or `uri`. */
      uriTemplate?: Template;
    },
): ResourceDefinition {
  return define('resources', definition, compileResource);
}

/**
 * Defines a prompt. The handler returns a string, content blocks or messages.
 *
 * @example
 * definePrompt({ name: 'review', input: z.object({ code: z.string() }), handler: ({ code }) => `Review: ${code}` });
 */
export function definePrompt<
  Input extends Schema | undefined = undefined,
  Answers = undefined,
  Returned = unknown,
  NeedsSession extends boolean = false,
>(
  definition: CommonKeys &
    InferredKeys<Input, Arguments<Input>, Answers, Returned, NeedsSession> &
    Completions<NoInfer<Arguments<Input>>>,
): PromptDefinition {
  return define('prompts', definition, compilePrompt);
}

/** Defines suggestions for one argument, apart from its prompt or template. Usually their `complete` key is enough. */
export function defineCompletion(definition: CompletionDefinition): CompletionDefinition {
  return define('completions', definition, checkCompletion);
}
