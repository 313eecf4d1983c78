import type { Definition, ResourceDefinition } from '../define/types.js';

/** What a definition goes by in its repository: a resource's URI or template, and otherwise its name. */
export function keyOf(definition: Definition): string {
  const { uri, uriTemplate } = definition as ResourceDefinition;
  return uri ?? uriTemplate ?? definition.name;
}
