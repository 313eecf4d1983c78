import type { JsonObject } from '../support/objects.js';
import { fieldAt, walkSchema } from './walk.js';

/** An argument that modern HTTP clients mirror into an `Mcp-Param-*` header. */
export interface HeaderArgument {
  header: string;
  path: string[];
}

const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES = new Set<unknown>(['string', 'boolean', 'integer']);

/** Throws for an `x-mcp-header` that would make clients drop the tool. */
export function headerArguments(schema: JsonObject): HeaderArgument[] {
  const found: HeaderArgument[] = [];
  if (!JSON.stringify(schema).includes('"x-mcp-header"')) return found;
  walkSchema(schema, (node, location) => {
    const name = node['x-mcp-header'];
    if (name === undefined) return;
    const mistake = (problem: string): Error => new Error(`the x-mcp-header on "${fieldAt(location)}" ${problem}.`);
    if (typeof name !== 'string' || !HTTP_TOKEN.test(name)) throw mistake('must be a header name, such as "Region"');
    if (location.length === 0 || location.some((step, index) => index % 2 === 0 && step !== 'properties')) {
      throw mistake('must be on a field reached through objects alone, not through an array, union or reference');
    }
    if (!HEADER_TYPES.has(node.type)) throw mistake('must be on a string, boolean or integer');
    const header = `Mcp-Param-${name}`;
    if (found.some((other) => other.header.toLowerCase() === header.toLowerCase())) {
      throw mistake(`repeats the name "${name}". Give each field its own`);
    }
    found.push({ header, path: location.filter((_, index) => index % 2 === 1) });
  });
  return found;
}
