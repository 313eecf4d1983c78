import type { JsonObject } from './objects.js';

/** `JSON.stringify`, but a value that it would turn into `{}` or `null` without a word is an error. */
export function toJson(value: unknown): string {
  assertNothingLost(value);
  const text = JSON.stringify(value) as string | undefined;
  if (text === undefined) throw new TypeError(`JSON cannot carry a value of type ${typeof value}.`);
  return text;
}

/** A copy of `value` as it will be after a trip through JSON. */
export function throughJson<T>(value: T): T {
  return value === undefined ? value : (JSON.parse(toJson(value)) as T);
}

/** Databases say `null` for "absent", and clients reject a whole reply over one. Copies only if there is any. */
export function withoutNulls<T extends object>(object: T): T {
  for (const key in object) {
    if (object[key] !== null) continue;
    return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null)) as T;
  }
  return object;
}

function assertNothingLost(value: unknown): void {
  const loss = findLoss(value);
  if (!loss) return;
  const place = loss.path.length > 0 ? ` at "${loss.path.join('.')}"` : '';
  throw new TypeError(`JSON cannot carry the ${loss.what}${place}. Convert it to plain data first.`);
}

const DEEPEST_VALUE = 1000;

function findLoss(value: unknown, depth = 0): { what: string; path: string[] } | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : { what: `number ${value}`, path: [] };
  if (typeof value === 'bigint' && !('toJSON' in BigInt.prototype)) return { what: 'BigInt', path: [] };
  if (typeof value !== 'object' || value === null) return undefined;
  if (depth > DEEPEST_VALUE) throw new TypeError('JSON cannot carry a value that contains itself.');

  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) {
    const what = lostKind(value);
    if (what) return { what, path: [] };
  }
  if (typeof (value as JsonObject).toJSON === 'function') return undefined;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (let index = 0; index < children.length; index++) {
    const loss = findLoss(children[index], depth + 1);
    if (loss) return { what: loss.what, path: [Object.keys(value)[index]!, ...loss.path] };
  }
  return undefined;
}

function lostKind(value: object): string | undefined {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? 'invalid Date' : undefined;
  if ('toJSON' in value) return undefined;
  if (Symbol.asyncIterator in value || typeof (value as JsonObject).pipe === 'function') return 'stream';
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (ArrayBuffer.isView(value) || value instanceof Error) return kind;
  if (Object.keys(value).length > 0) return undefined;
  return kind === 'Object' ? classWithHiddenData(value) : kind;
}

/** An instance with methods or getters but no keys keeps its data in private fields. */
function classWithHiddenData(value: object): string | undefined {
  const prototype = Object.getPrototypeOf(value) as object | null;
  const isOfAClass = prototype !== null && Object.getPrototypeOf(prototype) !== null;
  return isOfAClass && Object.getOwnPropertyNames(prototype).length > 1 ? value.constructor.name : undefined;
}
