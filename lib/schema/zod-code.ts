import { isObject, type JsonObject } from '../support/objects.js';

/** The kinds of schema and check whose result zod awaits, in versions 4 and 3. */
const AWAITED = new Set<unknown>(['custom', 'transform', 'promise', 'ZodEffects', 'ZodPromise']);

/** Getters that would run user code, and data that holds no schema. */
const UNREAD_KEYS = new Set(['defaultValue', 'entries', 'values']);

/** Whether a refinement or transform is anywhere in a zod schema. */
export function mayRunAsyncCode(root: unknown): boolean {
  return hasPart(
    root,
    (_, { type, check, typeName, transform }) =>
      AWAITED.has(type ?? check) || AWAITED.has(typeName) || typeof transform === 'function',
  );
}

/**
 * Whether any schema or check in a zod schema passes `test`. Every part of every definition is searched,
 * because conversion to JSON Schema skips some: a record's keys, one side of a pipe.
 */
export function hasPart(root: unknown, test: (part: JsonObject, definition: JsonObject) => boolean): boolean {
  const seen = new Set<unknown>();
  function search(value: unknown): boolean {
    if (typeof value !== 'object' || value === null || seen.has(value)) return false;
    seen.add(value);
    const { _zod, _def } = value as JsonObject;
    const definition = isObject(_zod) ? _zod.def : _def;
    if (!isObject(definition)) return Object.values(value).some(search);
    return (
      test(value as JsonObject, definition) || Object.keys(definition).some((key) => search(partOf(definition, key)))
    );
  }
  return search(root);
}

function partOf(definition: JsonObject, key: string): unknown {
  if (UNREAD_KEYS.has(key)) return undefined;
  const part = definition[key];
  return typeof part === 'function' && (key === 'getter' || key === 'shape') ? (part as () => unknown)() : part;
}
