import type { Context } from '../define/context.js';
import type {
  CompletionDefinition,
  CompletionKey,
  PromptDefinition,
  ResourceDefinition,
  ToolDefinition,
} from '../define/types.js';
import type { Awaitable } from '../support/async.js';
import type { ChangeFeed } from './changes.js';

/** Which page a repository is asked for. */
export interface PageRequest {
  /** The `nextCursor` of the page before. It comes back through the client, so treat it as input. */
  cursor?: string;
  /** The config's `pageSize`. Without it, give everything. */
  limit?: number;
}

/** One page of a list. */
export interface Page<Item> {
  /** The page's items, in a stable order. */
  items: readonly Item[];
  /** Where the next page starts; absent on the last. The last item's key survives adds and removes. */
  nextCursor?: string | null;
}

/** Where definitions come from. The server checks access, validates and dispatches. */
export interface Repository<Definition, Key = string> {
  /** One page of definitions, or an array of them all. */
  list(page: PageRequest, ctx: Context): Awaitable<Page<Definition> | readonly Definition[]>;
  /** The definition with this name or URI, handler included. */
  find(key: Key, ctx: Context): Awaitable<Definition | null | undefined>;
  /** Hands over a server's change feed. A function that it returns is called when that server closes. */
  connect?(changes: ChangeFeed): (() => void) | void;
}

/** A source of tools, found by name. */
export type ToolRepository = Repository<ToolDefinition>;

/** A source of prompts, found by name. */
export type PromptRepository = Repository<PromptDefinition>;

/** A source of resources. `find` gets a URI, and gives the resource or a template that matches it. */
export interface ResourceRepository extends Repository<ResourceDefinition> {
  /** One page of templates. Without this method, templates may be among what `list` gives. */
  listTemplates?(page: PageRequest, ctx: Context): Awaitable<Page<ResourceDefinition> | readonly ResourceDefinition[]>;
}

/** A source of completions. They are never listed to clients, so `find` is enough. */
export type CompletionRepository = Pick<Repository<CompletionDefinition, CompletionKey>, 'find'> &
  Partial<Repository<CompletionDefinition, CompletionKey>>;

/** A function that gives definitions, called once at start-up. */
export type Provider<Definition> = () => Awaitable<Definition | DefinitionList<Definition>>;

/** Definitions, providers of them, and lists of either. */
export type DefinitionList<Definition> = readonly (Definition | Provider<Definition> | DefinitionList<Definition>)[];
