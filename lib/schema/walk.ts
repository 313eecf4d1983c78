import { unescape } from 'node:querystring';
import { isObject, mapValues, valueAt, type JsonObject } from '../support/objects.js';

const SCHEMA_MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);
const SCHEMAS_OR_LISTS = new Set(
  `items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
   propertyNames anyOf oneOf allOf not if then else`.split(/\s+/),
);

/** A copy of `schema` with each direct subschema replaced. `step` is the keywords and names that lead to it. */
export function mapSubschemas(schema: JsonObject, map: (child: JsonObject, step: string[]) => JsonObject): JsonObject {
  const visit = (child: unknown, step: string[]): unknown => (isObject(child) ? map(child, step) : child);
  const copy = { ...schema };
  for (const keyword in schema) {
    const value = schema[keyword];
    if (SCHEMA_MAPS.has(keyword) && isObject(value)) {
      copy[keyword] = mapValues(value, (child, name) => visit(child, [keyword, name]));
    } else if (SCHEMAS_OR_LISTS.has(keyword)) {
      copy[keyword] = Array.isArray(value)
        ? value.map((child, index) => visit(child, [keyword, String(index)]))
        : visit(value, [keyword]);
    }
  }
  return copy;
}

/** Calls `visit` for `schema` and everything nested in it. References are not followed. */
export function walkSchema(
  schema: JsonObject,
  visit: (node: JsonObject, location: string[]) => void,
  location: string[] = [],
): void {
  visit(schema, location);
  mapSubschemas(schema, (child, step) => {
    walkSchema(child, visit, [...location, ...step]);
    return child;
  });
}

/** Whether `keyword` is used anywhere in `schema`. */
export function mentions(schema: JsonObject, keyword: string): boolean {
  return JSON.stringify(schema).includes(`"${keyword}":`);
}

/** The field that a location stands for: `properties/tags/items` is `tags[]`. */
export function fieldAt(location: readonly string[]): string {
  let field = '';
  for (let at = 0; at < location.length; at++) {
    const keyword = location[at]!;
    if (SCHEMA_MAPS.has(keyword)) field += `${field && '.'}${location[++at]}`;
    else if (keyword === 'items' || keyword === 'prefixItems') field += '[]';
  }
  return field;
}

export function splitPointer(pointer: string): string[] {
  const keys = pointer.split('/').slice(1);
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Where `node` is in `root`, as the fragment of a URI. A `$ref` can lead anywhere, so every key is searched. */
export function pointerTo(node: JsonObject, root: unknown): string | undefined {
  if (root === node) return '';
  if (typeof root !== 'object' || root === null) return undefined;
  for (const [key, child] of Object.entries(root)) {
    const rest = pointerTo(node, child);
    if (rest !== undefined) return `/${encodeURIComponent(key.replaceAll('~', '~0').replaceAll('/', '~1'))}${rest}`;
  }
  return undefined;
}

/** The target of a local `$ref`. Others are never fetched. */
export function resolveReference(root: JsonObject, reference: unknown): JsonObject | undefined {
  if (typeof reference !== 'string') return undefined;
  if (!/^#(\/|$)/.test(reference)) return findNamed(root, reference);
  const keys = splitPointer(reference);
  // A pointer is percent-encoded by the standard, but not by every generator.
  const target =
    valueAt(root, keys) ??
    valueAt(
      root,
      keys.map((key) => unescape(key)),
    );
  return isObject(target) ? target : undefined;
}

function findNamed(root: JsonObject, name: string): JsonObject | undefined {
  let found: JsonObject | undefined;
  walkSchema(root, (node) => {
    if (node.$id === name || (name.startsWith('#') && node.$anchor === name.slice(1))) found ??= node;
  });
  return found;
}

export function subschemasOf(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

export function propertiesOf(schema: JsonObject): Record<string, JsonObject | boolean> {
  return isObject(schema.properties) ? (schema.properties as Record<string, JsonObject | boolean>) : {};
}

export function requiredOf(schema: JsonObject): string[] {
  return Array.isArray(schema.required) ? (schema.required as string[]) : [];
}
