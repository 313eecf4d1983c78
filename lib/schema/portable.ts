// Generated schemas, rewritten into the plain 2020-12 that most clients and models accept.
import { copyJson, isObject, mapValues, omit, own, type JsonObject } from '../support/objects.js';
import { choicesOf, isUntyped, typesOf } from './keywords.js';
import { COERCE_MARK, DATE_MARK, FALLBACK_MARK, PREPROCESS_MARK, UNMAPPABLE_MARK, type Direction } from './types.js';
import {
  fieldAt,
  mapSubschemas,
  propertiesOf,
  requiredOf,
  resolveReference,
  subschemasOf,
  walkSchema,
} from './walk.js';

const UNADVERTISED = ['$schema', '$defs', 'definitions', 'id', COERCE_MARK, DATE_MARK, FALLBACK_MARK, PREPROCESS_MARK];

/** Inlines every reference that is not recursive, and throws for a field that JSON cannot carry. */
export function portableSchema(root: JsonObject, direction: Direction): JsonObject {
  const recursive = new Map<JsonObject, string>();

  function rewrite(node: JsonObject, location: string[], enclosing: JsonObject[]): JsonObject {
    if (typeof node[UNMAPPABLE_MARK] === 'string') throw unmappable(node[UNMAPPABLE_MARK], location);
    const target = resolveReference(root, node.$ref);
    if (target && !enclosing.includes(target)) {
      const inlined = rewrite(target, location, [...enclosing, target]);
      return { ...inlined, ...rewrite(omit(node, '$ref'), location, enclosing) };
    }
    const plain = UNADVERTISED.some((keyword) => keyword in node) ? omit(node, ...UNADVERTISED) : node;
    const copy = mapSubschemas(plain, (child, step) => rewrite(child, [...location, ...step], enclosing));
    if (target && target !== root) {
      if (!recursive.has(target)) recursive.set(target, `schema${recursive.size}`);
      copy.$ref = `#/$defs/${recursive.get(target)}`;
    }
    if (direction === 'output' && copy.required) {
      copy.required = requiredOf(copy).filter((name) => !takesAnything(own(propertiesOf(copy), name)));
    }
    return portableTuple(copy.allOf ? { ...copy, allOf: subschemasOf(copy.allOf).map(opened) } : copy);
  }

  const schema = rewrite(root, [], [root]);
  const definitions: JsonObject = {};
  for (const [target, name] of recursive) definitions[name] = rewrite(target, [], [root, ...recursive.keys()]);
  return recursive.size > 0 ? { ...schema, $defs: definitions } : schema;
}

function unmappable(type: string, location: string[]): Error {
  const place = fieldAt(location) ? `the field "${fieldAt(location)}"` : 'the schema';
  if (type === 'transform') {
    return new Error(`${place} ends in a transform, whose type is unknown. Pipe it into a schema of what it gives.`);
  }
  return new Error(
    `${place} is of type ${type}, which JSON cannot carry. Use a JSON type there and convert it in code.`,
  );
}

/** JSON Schema has no flags, so clients would hold a result to a stricter pattern than the server does, and reject it. */
export function dropFlaggedPatterns(node: JsonObject, patterns: unknown[]): void {
  if (!patterns.some((pattern) => pattern instanceof RegExp && /[ims]/.test(pattern.flags))) return;
  for (const part of [node, ...subschemasOf(node.allOf)]) delete part.pattern;
}

/** Such a field takes `undefined` too, which JSON leaves out. Clients would reject the result if it were required. */
function takesAnything(node: unknown): boolean {
  if (!isObject(node) || typesOf(node)) return false;
  return isUntyped(node) || subschemasOf(node.anyOf ?? node.oneOf).some(takesAnything);
}

/** A part of an intersection must admit the keys of the other parts, or no value fits. */
function opened(part: JsonObject): JsonObject {
  const open = part.additionalProperties === false ? omit(part, 'additionalProperties') : part;
  return mapSubschemas(open, (child, [keyword]) =>
    keyword === 'anyOf' || keyword === 'oneOf' ? opened(child) : child,
  );
}

/** Clients that validate by draft 7 apply `items` to every element, so it must admit the leading ones too. */
function portableTuple(node: JsonObject): JsonObject {
  const isOldStyle = Array.isArray(node.items);
  const prefixItems = subschemasOf(isOldStyle ? node.items : node.prefixItems);
  if (prefixItems.length === 0) return node;
  const rest = isOldStyle ? node.additionalItems : node.items;
  const tuple = { ...omit(node, 'additionalItems', 'items'), prefixItems };
  if (isObject(rest)) return { ...tuple, items: anyOf([...prefixItems, rest]) };
  const isClosed = rest === false || node.maxItems === prefixItems.length;
  return isClosed ? { ...tuple, items: anyOf(prefixItems), maxItems: prefixItems.length } : tuple;
}

/**
 * The schema with one object at its root, as the protocol demands of an input, or `undefined` if it takes no object.
 * Model APIs refuse a root `anyOf`, so the branches are merged; validation still uses the original.
 */
export function withObjectRoot(schema: JsonObject): JsonObject | undefined {
  const keyword = ['anyOf', 'oneOf', 'allOf'].find((name) => name in schema);
  if (!keyword || (schema.type === 'object' && schema.properties)) return schema.type === 'object' ? schema : undefined;
  const branches = subschemasOf(schema[keyword]).map(withObjectRoot).filter(isObject);
  if (branches.length === 0) return undefined;

  const variants: Record<string, JsonObject[]> = Object.create(null) as Record<string, JsonObject[]>;
  for (const [name, property] of branches.flatMap((branch) => Object.entries(propertiesOf(branch)))) {
    (variants[name] ??= []).push(isObject(property) ? property : {});
  }
  const required = Object.keys(variants).filter((name) => {
    const requires = (branch: JsonObject): boolean => requiredOf(branch).includes(name);
    return keyword === 'allOf' ? branches.some(requires) : branches.every(requires);
  });
  return { ...omit(schema, keyword), type: 'object', properties: mapValues(variants, anyOf), required };
}

function anyOf(schemas: JsonObject[]): JsonObject {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  const first = distinct[0]!;
  if (distinct.length === 1) return first;
  const areChoices = distinct.every((schema) => schema.type === first.type && ('const' in schema || schema.enum));
  if (!areChoices) return { anyOf: distinct };
  const choices = distinct.flatMap(choicesOf);
  const merged = { ...omit(first, 'const'), enum: [...new Set(choices)] };
  if (distinct.every(({ description }) => description === first.description)) return merged;
  // The first branch's description would be read as that of every choice.
  const lines = distinct.flatMap(({ description, ...schema }) =>
    typeof description === 'string' ? [`${choicesOf(schema).join(', ')}: ${description}`] : [],
  );
  return { ...merged, description: lines.join('\n') };
}

/** For revisions that allow only an object as output: the schema under a `result` key, its references re-pointed. */
export function wrapAsResult(schema: JsonObject): JsonObject {
  const result = copyJson(omit(schema, '$schema'));
  // Under an `$id`, references are already relative to the schema itself.
  if (!result.$id) {
    walkSchema(result, (node) => {
      if (typeof node.$ref === 'string') node.$ref = node.$ref.replace(/^#(?=\/|$)/, '#/properties/result');
    });
  }
  return { $schema: schema.$schema, type: 'object', properties: { result }, required: ['result'] };
}
