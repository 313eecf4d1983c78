export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

export function toList<T>(value: T | readonly T[]): readonly T[] {
  return Array.isArray(value) ? (value as T[]) : [value as T];
}

/** Reads a key that came from outside, so `constructor` and the like find nothing. */
export function own<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

export function valueAt(root: unknown, path: readonly (string | number)[]): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== 'object' || value === null) return undefined;
    value = own(value as JsonObject, String(key));
  }
  return value;
}

export function mapValues<T, R>(
  object: Readonly<Record<string, T>>,
  map: (value: T, key: string) => R,
): Record<string, R> {
  // Copied first, so that even a key named `__proto__` is assigned as a plain key.
  const mapped: Record<string, unknown> = { ...object };
  for (const key of Object.keys(object)) mapped[key] = map(object[key]!, key);
  return mapped as Record<string, R>;
}

export function omit<T extends object>(object: T, ...keys: string[]): T {
  if (!keys.some((key) => key in object)) return { ...object };
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key))) as T;
}

/** A deep copy of parsed JSON. `structuredClone` costs ten times as much on a small value. */
export function copyJson<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyJson) as T;
  return isObject(value) ? (mapValues(value, copyJson) as T) : value;
}

/** Computes once for each object, and keeps the result for as long as the object lives. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const computed = new WeakMap<Key, Value>();
  return (key) => {
    let value = computed.get(key);
    if (value === undefined) computed.set(key, (value = compute(key)));
    return value;
  };
}

/** Text from a client, made short and unambiguous for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}

/** The JSON type of a value, as JSON Schema names it. */
export function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message;
  return isObject(error) ? 'an object was thrown' : String(error);
}
