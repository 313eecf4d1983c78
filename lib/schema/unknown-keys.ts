import { isObject } from '../support/objects.js';
import type { Shape } from './shape.js';

/**
 * A copy of `parsed` without the undeclared keys that came with `given`, for libraries that would keep them.
 * Keys that the schema's own transforms added stay.
 */
export function dropUnknownKeys(parsed: unknown, place: Shape, given: unknown): unknown {
  if (Array.isArray(parsed) && Array.isArray(given)) {
    return parsed.map((element, index) => dropUnknownKeys(element, place.child(index), given[index]));
  }
  if (!isObject(parsed) || !isObject(given) || parsed instanceof Date) return parsed;
  const shape = place.narrow(given);
  if (!shape.isClosed && (!shape.types || !isPlainObject(parsed))) return parsed;
  const isDeclared = (key: string): boolean => shape.properties.has(key);
  // A record's declared fields may be getters of its class.
  const keys = new Set([
    ...Object.keys(parsed),
    ...[...shape.properties.keys()].filter((key) => key in parsed && !(key in {})),
  ]);
  const kept = [...keys].filter((key) => !shape.isClosed || isDeclared(key) || !(key in given));
  return Object.fromEntries(kept.map((key) => [key, dropUnknownKeys(parsed[key], shape.child(key), given[key])]));
}

function isPlainObject(value: object): boolean {
  return [Object.prototype, null].includes(Object.getPrototypeOf(value) as object | null);
}
