import { compileResource } from '../define/resource.js';
import type { ResourceDefinition } from '../define/types.js';
import { keyOf } from './key.js';
import { InMemoryRepository } from './memory.js';
import { SortedMap } from './sorted.js';
import { TemplateIndex } from './template-index.js';
import type { Page, PageRequest, ResourceRepository } from './types.js';

/** Resources and templates in memory, by URI or template text. */
export class InMemoryResourceRepository extends InMemoryRepository<ResourceDefinition> implements ResourceRepository {
  readonly #templates = new SortedMap<ResourceDefinition>();
  #index: TemplateIndex | undefined;

  constructor(definitions: Iterable<ResourceDefinition> = []) {
    super({
      noun: 'Resource',
      list: 'resources',
      check: compileResource,
      keyOf,
      textOf: String,
      announce: (changes, resource) => changes.listChanged('resources', resource),
    });
    this.addAll(definitions);
  }

  /** The resource with this URI or the template with this text, else the most specific template that matches. */
  override find(uri: string): ResourceDefinition | undefined {
    return this.stored(uri) ?? (this.#index ??= new TemplateIndex(this.#templates.values())).find(uri);
  }

  /** One page of templates; `list` gives the fixed resources. */
  listTemplates(page: PageRequest = {}): Page<ResourceDefinition> {
    return this.#templates.page(page);
  }

  /** Every resource and template, in no set order. */
  override all(): ResourceDefinition[] {
    return super.all().concat([...this.#templates.values()]);
  }

  /** Tells the subscribers of `uri` that its contents have changed. */
  resourceUpdated(uri: string): void {
    for (const changes of this.feeds) changes.resourceUpdated(uri);
  }

  protected override stored(key: string): ResourceDefinition | undefined {
    return super.stored(key) ?? this.#templates.get(key);
  }

  protected override store(key: string, definition: ResourceDefinition): void {
    this.#homeOf(definition).set(key, definition);
  }

  protected override discard(key: string, definition: ResourceDefinition): void {
    this.#homeOf(definition).delete(key);
  }

  #homeOf(definition: ResourceDefinition): SortedMap<ResourceDefinition> {
    if (definition.uriTemplate === undefined) return this.definitions;
    this.#index = undefined;
    return this.#templates;
  }
}
