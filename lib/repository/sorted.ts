import type { Page, PageRequest } from './types.js';

/** A map that pages in key order, so a cursor stays good through adds and removes, and on every replica. */
export class SortedMap<Value> {
  readonly #values: Map<string, Value>;
  #sortedKeys: string[] | undefined;

  constructor(entries?: Iterable<readonly [string, Value]>) {
    this.#values = new Map(entries);
  }

  get size(): number {
    return this.#values.size;
  }

  get(key: string): Value | undefined {
    return this.#values.get(key);
  }

  set(key: string, value: Value): void {
    this.#values.set(key, value);
    this.#sortedKeys = undefined;
  }

  delete(key: string): void {
    this.#values.delete(key);
    this.#sortedKeys = undefined;
  }

  values(): Iterable<Value> {
    return this.#values.values();
  }

  page({ cursor, limit = Infinity }: PageRequest): Page<Value> {
    const keys = (this.#sortedKeys ??= [...this.#values.keys()].sort());
    const start = cursor === undefined ? 0 : firstAfter(keys, cursor);
    const end = Math.min(start + limit, keys.length);
    const items = keys.slice(start, end).map((key) => this.#values.get(key)!);
    return end < keys.length ? { items, nextCursor: keys[end - 1] } : { items };
  }
}

function firstAfter(keys: string[], cursor: string): number {
  let [low, high] = [0, keys.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keys[middle]! <= cursor) low = middle + 1;
    else high = middle;
  }
  return low;
}
