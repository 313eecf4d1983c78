import { checkCompletion, nameCompletion } from '../define/completion.js';
import { kindOf, type DefinitionKind } from '../define/define.js';
import { compilePrompt } from '../define/prompt.js';
import { compileTool } from '../define/tool.js';
import type { CompletionDefinition, CompletionKey, PromptDefinition, ToolDefinition } from '../define/types.js';
import { ConfigError } from '../support/rules.js';
import type { ChangeFeed } from './changes.js';
import { SortedMap } from './sorted.js';
import type { Page, PageRequest, Repository } from './types.js';

/** What one kind of definition brings to the generic repository. */
export interface Kind<Definition, Key> {
  noun: string;
  list: DefinitionKind;
  check(definition: Definition): unknown;
  keyOf(definition: Definition): Key;
  textOf(key: Key): string;
  announce?(changes: ChangeFeed, definition: Definition): void;
}

/** Definitions held in memory and listed in key order. Adding and removing tells connected clients. */
export class InMemoryRepository<Definition, Key = string> implements Repository<Definition, Key> {
  protected readonly definitions = new SortedMap<Definition>();
  protected readonly feeds = new Set<ChangeFeed>();
  readonly #kind: Kind<Definition, Key>;
  #version = 0;

  constructor(kind: Kind<Definition, Key>) {
    this.#kind = kind;
  }

  /** Rises with each change, so what was derived from the contents can tell that it is stale. */
  get version(): number {
    return this.#version;
  }

  /** Adds a definition. One whose key is taken is an error: remove the old one first. */
  add(definition: Definition): this {
    const home = kindOf(definition) ?? this.#kind.list;
    if (home !== this.#kind.list) {
      const { name = 'A completion' } = definition as { name?: string };
      throw new ConfigError(`${name} is in "${this.#kind.list}", but was defined for "${home}". Move it there.`);
    }
    this.#kind.check(definition);
    const key = this.#kind.textOf(this.#kind.keyOf(definition));
    if (this.stored(key)) {
      throw new ConfigError(`${this.#kind.noun} ${JSON.stringify(key)} is defined twice. Rename or remove one.`);
    }
    this.store(key, definition);
    this.#changed(definition);
    return this;
  }

  /** Removes a definition, and tells whether there was one. */
  remove(key: Key): boolean {
    const text = this.#kind.textOf(key);
    const definition = this.stored(text);
    if (!definition) return false;
    this.discard(text, definition);
    this.#changed(definition);
    return true;
  }

  /** The definition with this key, whoever may see it. */
  find(key: Key): Definition | undefined {
    return this.stored(this.#kind.textOf(key));
  }

  /** One page of definitions, whoever may see them. */
  list(page: PageRequest = {}): Page<Definition> {
    return this.definitions.page(page);
  }

  /** Every definition, in no set order. */
  all(): Definition[] {
    return [...this.definitions.values()];
  }

  /** Publishes to a server's change feed, until the function it returns is called. */
  connect(changes: ChangeFeed): () => void {
    this.feeds.add(changes);
    return () => void this.feeds.delete(changes);
  }

  protected addAll(definitions: Iterable<Definition>): void {
    for (const definition of definitions) this.add(definition);
  }

  protected stored(key: string): Definition | undefined {
    return this.definitions.get(key);
  }

  protected store(key: string, definition: Definition): void {
    this.definitions.set(key, definition);
  }

  protected discard(key: string, _definition: Definition): void {
    this.definitions.delete(key);
  }

  #changed(definition: Definition): void {
    this.#version++;
    for (const changes of this.feeds) this.#kind.announce?.(changes, definition);
  }
}

/** Tools in memory, by name. */
export class InMemoryToolRepository extends InMemoryRepository<ToolDefinition> {
  constructor(definitions: Iterable<ToolDefinition> = []) {
    super({
      noun: 'Tool',
      list: 'tools',
      check: compileTool,
      keyOf: ({ name }) => name,
      textOf: String,
      announce: (changes, tool) => changes.listChanged('tools', tool),
    });
    this.addAll(definitions);
  }
}

/** Prompts in memory, by name. */
export class InMemoryPromptRepository extends InMemoryRepository<PromptDefinition> {
  constructor(definitions: Iterable<PromptDefinition> = []) {
    super({
      noun: 'Prompt',
      list: 'prompts',
      check: compilePrompt,
      keyOf: ({ name }) => name,
      textOf: String,
      announce: (changes, prompt) => changes.listChanged('prompts', prompt),
    });
    this.addAll(definitions);
  }
}

/** Completions in memory, by prompt or template and argument. */
export class InMemoryCompletionRepository extends InMemoryRepository<CompletionDefinition, CompletionKey> {
  constructor(definitions: Iterable<CompletionDefinition> = []) {
    super({
      noun: 'Completion for',
      list: 'completions',
      check: checkCompletion,
      keyOf: (key) => key,
      textOf: nameCompletion,
    });
    this.addAll(definitions);
  }
}
