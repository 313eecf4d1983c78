// What one node of a JSON Schema says by itself, with no reference or union followed.
import { isObject, own, typeOf, type JsonObject } from '../support/objects.js';
import { propertiesOf, requiredOf } from './walk.js';

const TYPING_KEYWORDS = ['type', 'const', 'enum', 'anyOf', 'oneOf', 'allOf', '$ref'];

export function choicesOf(node: JsonObject): unknown[] {
  if (Array.isArray(node.enum)) return node.enum;
  return 'const' in node ? [node.const] : [];
}

/** `undefined` when the node names no type. `nullable` is OpenAPI's keyword, which ajv honours. */
export function typesOf(node: JsonObject): string[] | undefined {
  const choices = choicesOf(node);
  if (node.type === undefined) return choices.length > 0 ? choices.map(typeOf) : undefined;
  const isNullable = node.nullable === true && (choices.length === 0 || choices.includes(null));
  return [node.type, isNullable ? 'null' : []].flat() as string[];
}

/** The node names no type, by itself or through others. */
export function isUntyped(node: JsonObject): boolean {
  return !TYPING_KEYWORDS.some((keyword) => keyword in node);
}

export function isNever(node: JsonObject): boolean {
  return isObject(node.not) && Object.keys(node.not).length === 0;
}

/** An empty `properties` is how arktype, and many people, write "any object". */
export function namesKeys(node: JsonObject): boolean {
  return Object.keys(propertiesOf(node)).length > 0 || node.additionalProperties === false;
}

export function allowsOtherKeys(node: JsonObject): boolean {
  return Boolean(node.additionalProperties ?? node.unevaluatedProperties) || node.patternProperties !== undefined;
}

/** A record with enum keys names them in `required` alone. */
export function propertyOf(node: JsonObject, name: string): unknown {
  return own(propertiesOf(node), name) ?? (requiredOf(node).includes(name) && node.additionalProperties);
}

/** The schemas in `patternProperties`, each with the test of its keys. */
export function keyPatternsOf({ patternProperties }: JsonObject): [RegExp, unknown][] {
  return Object.entries(isObject(patternProperties) ? patternProperties : {}).map(([pattern, schema]) => {
    try {
      return [new RegExp(pattern, 'u'), schema];
    } catch {
      return [new RegExp(pattern), schema];
    }
  });
}

export function tupleOf(node: JsonObject): unknown[] {
  return [node.prefixItems, node.items].find(Array.isArray) ?? [];
}

export function elementOf(node: JsonObject, index: number): unknown {
  return tupleOf(node)[index] ?? (Array.isArray(node.items) ? node.additionalItems : node.items);
}
