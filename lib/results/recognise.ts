import type { JsonObject } from '../support/objects.js';
import { isExplicitResult } from './helpers.js';

/** Members that the server sets for each revision, whatever a handler put there. */
export const ENVELOPE_KEYS = ['resultType', 'ttlMs', 'cacheScope'];

const TELLING_KEYS = ['isError', 'structuredContent', 'resultType'];

/**
 * Whether an object is a protocol result or merely data with a field of the same name.
 * `ownKeys` are the keys of this kind of result, its list of blocks first.
 */
export function isProtocolResult(value: JsonObject, ownKeys: readonly string[], isWellFormed: boolean): boolean {
  if (isExplicitResult(value)) {
    if (isWellFormed) return true;
    throw new TypeError(`result(...) needs "${ownKeys[0]}" to be an array of well-formed items.`);
  }
  if (!isWellFormed) return false;
  const isResultKey = (key: string): boolean => key === '_meta' || ownKeys.includes(key) || ENVELOPE_KEYS.includes(key);
  return (
    TELLING_KEYS.some((key) => value[key] !== undefined && value[key] !== null) || Object.keys(value).every(isResultKey)
  );
}
