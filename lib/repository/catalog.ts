import type { Config } from '../config/types.js';
import type { Definition } from '../define/types.js';
import { all, andThen, ignore, watched, type MaybePromise } from '../support/async.js';
import type { Logger } from '../support/logger.js';
import { ChangeFeed, LIST_NAMES, type ListName } from './changes.js';
import { InMemoryResourceRepository } from './memory-resources.js';
import {
  InMemoryCompletionRepository,
  InMemoryPromptRepository,
  InMemoryRepository,
  InMemoryToolRepository,
} from './memory.js';
import { resolveList } from './providers.js';
import type {
  CompletionRepository,
  DefinitionList,
  PromptRepository,
  ResourceRepository,
  ToolRepository,
} from './types.js';

/** One server's repositories and change feed. */
export class Catalog {
  readonly changes: ChangeFeed;
  readonly tools: ToolRepository;
  readonly resources: ResourceRepository;
  readonly prompts: PromptRepository;
  readonly completions: CompletionRepository;
  /** A promise for as long as async providers are at work. */
  readonly loaded: MaybePromise<void>;
  readonly #config: Config;
  readonly #disconnects: (() => void)[] = [];

  constructor(config: Config, logger: Logger) {
    this.changes = new ChangeFeed(logger);
    this.#config = config;
    const loads: MaybePromise<void>[] = [];
    const use = <R, D, K>(given: R | DefinitionList<D> | undefined, inMemory: InMemoryRepository<D, K>): R => {
      if (given && !Array.isArray(given)) return given as R;
      const definitions = resolveList<D>((given ?? []) as DefinitionList<D>);
      loads.push(
        watched(andThen(definitions, (resolved) => resolved.forEach((definition) => inMemory.add(definition)))),
      );
      return inMemory as R;
    };
    this.tools = use(config.tools, new InMemoryToolRepository()) as ToolRepository;
    this.resources = use(config.resources, new InMemoryResourceRepository()) as ResourceRepository;
    this.prompts = use(config.prompts, new InMemoryPromptRepository()) as PromptRepository;
    this.completions = use(config.completions, new InMemoryCompletionRepository()) as CompletionRepository;
    // Connected only once they are filled, so that start-up announces no change.
    this.loaded = andThen(all(loads), () => this.#connect());
  }

  /** Whether clients are told of this list: it is in the config, or something was added to it since. */
  offers(list: ListName): boolean {
    return this.#config[list] !== undefined || (this[list] as InMemoryRepository<unknown>).version > 0;
  }

  get offersCompletions(): boolean {
    return this.offers('prompts') || this.offers('resources') || this.#config.completions !== undefined;
  }

  /** The definitions that can be known without a request: those held in memory. */
  known(): Definition[] {
    return LIST_NAMES.flatMap((list) => {
      const repository = this[list];
      return repository instanceof InMemoryRepository ? (repository.all() as Definition[]) : [];
    });
  }

  close(): void {
    for (const disconnect of this.#disconnects.splice(0)) disconnect();
  }

  #connect(): void {
    for (const repository of [this.tools, this.resources, this.prompts, this.completions]) {
      const disconnect = repository.connect?.(this.changes);
      this.#disconnects.push(typeof disconnect === 'function' ? disconnect : ignore);
    }
  }
}
