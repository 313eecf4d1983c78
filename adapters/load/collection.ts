import { nameCompletion } from '../../lib/define/completion.js';
import { kindOf, type DefinitionKind } from '../../lib/define/define.js';
import type {
  CompletionDefinition,
  PromptDefinition,
  ResourceDefinition,
  ToolDefinition,
} from '../../lib/define/types.js';
import { isGroup, resolveList } from '../../lib/repository/providers.js';
import { isObject } from '../../lib/support/objects.js';
import { ConfigError } from '../../lib/support/rules.js';

/** The four lists of a config. */
export interface Definitions {
  /** What `defineTool` made. */
  tools: ToolDefinition[];
  /** What `defineResource` and `defineApp` made. */
  resources: ResourceDefinition[];
  /** What `definePrompt` made. */
  prompts: PromptDefinition[];
  /** What `defineCompletion` made. */
  completions: CompletionDefinition[];
}

/** The definitions that modules export, sorted by kind. */
export class Collection {
  readonly definitions: Definitions = { tools: [], resources: [], prompts: [], completions: [] };
  readonly #seen = new Set<unknown>();
  readonly #fileByClaim = new Map<string, string>();

  async addExports(file: string, exported: { default?: unknown }): Promise<void> {
    // All of a CommonJS module's exports are in its `default`.
    const inDefault = isObject(exported.default) && !kindOf(exported.default) ? Object.values(exported.default) : [];
    await this.#add(file, [Object.values(exported), inDefault]);
  }

  async #add(file: string, value: unknown): Promise<void> {
    if (this.#seen.has(value)) return;
    this.#seen.add(value);
    if (isGroup(value)) return this.#add(file, await resolveList(value));
    if (Array.isArray(value)) for (const item of value) await this.#add(file, item);
    const kind = kindOf(value);
    if (!kind) return;
    for (const claim of claimsOf(kind, value)) {
      const earlier = this.#fileByClaim.get(claim);
      if (earlier) throw new ConfigError(`${claim} is defined twice, in ${earlier} and ${file}. Rename or remove one.`);
      this.#fileByClaim.set(claim, file);
    }
    (this.definitions[kind] as unknown[]).push(value);
  }
}

/** What no other definition may have too, in the words of a message. */
function claimsOf(kind: DefinitionKind, definition: unknown): string[] {
  if (kind === 'completions') return [`The completion for ${nameCompletion(definition as CompletionDefinition)}`];
  const { name, uri, uriTemplate } = definition as ResourceDefinition;
  const named = `The ${kind.slice(0, -1)} "${name}"`;
  return kind === 'resources' ? [named, `The URI "${uri ?? uriTemplate}"`] : [named];
}
