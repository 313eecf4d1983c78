import { isObject } from '../support/objects.js';
import type { BranchTest } from './branches.js';
import type { Shape } from './shape.js';

/**
 * A copy of `parsed` without the undeclared keys that came with `given`, for libraries that would keep them.
 * Keys that the schema's own transforms added stay. With `test`, only the branches that a value passes declare keys.
 */
export function dropUnknownKeys(parsed: unknown, place: Shape, given: unknown, test?: BranchTest): unknown {
  if (Array.isArray(parsed) && Array.isArray(given)) {
    const list = test ? place.narrowBy(test, parsed) : place;
    return parsed.map((element, index) => dropUnknownKeys(element, list.child(index), given[index], test));
  }
  if (!isObject(parsed) || !isObject(given) || parsed instanceof Date) return parsed;
  const shape = test ? place.narrow(given).narrowBy(test, parsed) : place.narrow(given);
  if (!shape.isClosed && (!shape.types || !isPlainObject(parsed))) return parsed;
  const isDeclared = (key: string): boolean => shape.properties.has(key);
  // A record's declared fields may be getters of its class.
  const keys = new Set([
    ...Object.keys(parsed),
    ...[...shape.properties.keys()].filter((key) => key in parsed && !(key in {})),
  ]);
  const kept = [...keys].filter((key) => !shape.isClosed || isDeclared(key) || !(key in given));
  return Object.fromEntries(kept.map((key) => [key, dropUnknownKeys(parsed[key], shape.child(key), given[key], test)]));
}

function isPlainObject(value: object): boolean {
  return [Object.prototype, null].includes(Object.getPrototypeOf(value) as object | null);
}
