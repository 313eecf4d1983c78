// What schema libraries let through silently: numbers that lost digits, misspelt keys, undeclared output.
import { looseName } from '../support/near-miss.js';
import { isObject, type JsonObject } from '../support/objects.js';
import type { Shape } from './shape.js';
import type { Issue } from './types.js';

const DATE_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/i;
const UNSAFE_INTEGER = `must be a whole number from -${Number.MAX_SAFE_INTEGER} to ${Number.MAX_SAFE_INTEGER}`;
const NOT_A_DATE = 'must be an ISO 8601 date-time with its offset, such as 2026-01-31T09:00:00Z';

/** Gives `value` with its date strings as dates, and adds to `issues`. What needs no change is not copied. */
export function inspectInput(value: unknown, shape: Shape, issues: Issue[]): unknown {
  if (typeof value === 'string') return shape.isDate ? toDate(value, issues) : value;
  if (typeof value === 'number') {
    if (Number.isSafeInteger(value)) return value;
    if (shape.types?.has('integer') && !shape.types.has('number')) issues.push({ path: [], message: UNSAFE_INTEGER });
    else if (!Number.isFinite(value)) issues.push({ path: [], message: 'is too large for a number' });
    return value;
  }
  if (Array.isArray(value)) {
    let copy: unknown[] | undefined;
    for (let index = 0; index < value.length; index++) {
      const inspected = inspectChild(value[index], shape, index, issues);
      if (inspected !== value[index]) (copy ??= [...(value as unknown[])])[index] = inspected;
    }
    return copy ?? value;
  }
  return isObject(value) ? inspectObject(value, shape.narrow(value), issues) : value;
}

function inspectObject(value: JsonObject, shape: Shape, issues: Issue[]): JsonObject {
  let copy: JsonObject | undefined;
  for (const key in value) {
    if (shape.isClosed && !shape.properties.has(key)) {
      const meant = misspeltKey(value, key, shape);
      if (meant) issues.push({ path: [key], message: `is not a known field. Did you mean "${meant}"?` });
      continue;
    }
    const inspected = inspectChild(value[key], shape, key, issues);
    if (inspected !== value[key]) (copy ??= { ...value })[key] = inspected;
  }
  return copy ?? value;
}

function inspectChild(value: unknown, parent: Shape, key: string | number, issues: Issue[]): unknown {
  const before = issues.length;
  const inspected = inspectInput(value, parent.child(key), issues);
  for (let at = before; at < issues.length; at++) issues[at]!.path = [key, ...issues[at]!.path];
  return inspected;
}

/** Dropping `dry_run` where `dryRun` was meant would run the call for real. */
function misspeltKey(value: JsonObject, key: string, shape: Shape): string | undefined {
  const meant = shape.nearMiss(key);
  if (meant === undefined || value[meant] === undefined) return meant;
  return looseName(meant) === looseName(key) && value[meant] !== value[key] ? meant : undefined;
}

function toDate(text: string, issues: Issue[]): Date | string {
  const day = DATE_TIME.exec(text)?.[1];
  const date = new Date(text);
  // `Date` would turn February 30 into a day in March.
  if (day && !Number.isNaN(date.getTime()) && new Date(day).toJSON()?.startsWith(day)) return date;
  issues.push({ path: [], message: NOT_A_DATE });
  return text;
}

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
