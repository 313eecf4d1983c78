// What schema libraries let through silently: numbers that lost digits, misspelt keys, reckless coercion.
import { looseName } from '../support/near-miss.js';
import { isObject, type JsonObject } from '../support/objects.js';
import { mustBe } from './issues.js';
import type { Shape } from './shape.js';
import { DECIMAL, NOT_A_DATE, toDate } from './text.js';
import type { Issue } from './types.js';

const BOOLEAN = /^(?:(true|1)|false|0)$/i;
const UNSAFE_INTEGER = `must be a whole number from -${Number.MAX_SAFE_INTEGER} to ${Number.MAX_SAFE_INTEGER}`;

export class Inspection {
  readonly issues: Issue[] = [];
  /** What to give the library: the input with its dates and coerced values read. What needs no change is not copied. */
  readonly value: unknown;
  valueCount = 0;
  readonly #dropsIgnoredKeys: boolean;

  constructor(value: unknown, shape: Shape, dropsIgnoredKeys: boolean) {
    this.#dropsIgnoredKeys = dropsIgnoredKeys;
    this.value = this.#visit(value, shape, shape.isPreprocessed);
  }

  #visit(value: unknown, shape: Shape, isPreprocessed: boolean): unknown {
    this.valueCount++;
    if (shape.isCoerced && !isPreprocessed && !shape.fits(value)) return this.#coerce(value, shape);
    if (typeof value === 'string') {
      if (!shape.isDate || shape.choices.includes(value)) return value;
      // A preprocess step may know other forms, but coercion would guess: "5" is a day in 2001 to it.
      const isForTheStep = isPreprocessed && (!shape.isCoerced || value.trim() === '');
      return toDate(value) ?? (isForTheStep ? value : this.#refuse(value, NOT_A_DATE));
    }
    if (typeof value === 'number') {
      if (Number.isSafeInteger(isPreprocessed ? Math.trunc(value) : value)) return value;
      if (shape.types?.has('integer') && !shape.types.has('number')) return this.#refuse(value, UNSAFE_INTEGER);
      return Number.isFinite(value) ? value : this.#refuse(value, 'is too large for a number');
    }
    if (Array.isArray(value)) {
      let copy: unknown[] | undefined;
      for (let index = 0; index < value.length; index++) {
        const inspected = this.#visitChild(value[index], shape, index, isPreprocessed);
        if (inspected !== value[index]) (copy ??= [...(value as unknown[])])[index] = inspected;
      }
      return copy ?? value;
    }
    return isObject(value) ? this.#visitObject(value, shape.narrow(value), isPreprocessed) : value;
  }

  #visitObject(value: JsonObject, shape: Shape, isPreprocessed: boolean): JsonObject {
    // Libraries would take the inherited member for a value that was sent.
    let copy = shape.namesInheritedKey ? Object.assign(Object.create(null) as JsonObject, value) : undefined;
    for (const key in value) {
      if (shape.isClosed && !shape.properties.has(key)) {
        const meant = misspeltKey(value, key, shape);
        if (meant) this.issues.push({ path: [key], message: `is not a known field. Did you mean "${meant}"?` });
        if (this.#dropsIgnoredKeys && !shape.isStrict) delete (copy ??= { ...value })[key];
        continue;
      }
      const inspected = this.#visitChild(value[key], shape, key, isPreprocessed);
      if (inspected !== value[key]) (copy ??= { ...value })[key] = inspected;
    }
    for (const key of shape.coercedKeys) {
      if (value[key] === undefined && !isPreprocessed) this.issues.push({ path: [key], message: 'is required' });
    }
    return copy ?? value;
  }

  #visitChild(value: unknown, parent: Shape, key: string | number, isPreprocessed: boolean): unknown {
    const { issues } = this;
    const before = issues.length;
    const shape = parent.child(key);
    const inspected = this.#visit(value, shape, isPreprocessed || shape.isPreprocessed);
    for (let at = before; at < issues.length; at++) issues[at]!.path = [key, ...issues[at]!.path];
    return inspected;
  }

  #coerce(value: unknown, shape: Shape): unknown {
    const reading = onlyReading(value, shape);
    if (reading !== undefined) return this.#visit(reading, shape, false);
    // No number schema takes NaN, so its fallback applies.
    return shape.hasFallback && shape.allows('number') ? NaN : this.#refuse(NaN, mustBe(shape));
  }

  /** Gives `standIn`, so that the library can go on to the other fields. */
  #refuse(standIn: unknown, message: string): unknown {
    this.issues.push({ path: [], message });
    return standIn;
  }
}

/** What a value of another type plainly means here, if anything. */
function onlyReading(value: unknown, shape: Shape): unknown {
  const isExact = typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value === 'object' || !isExact) return undefined;
  const text = String(value as string | number | boolean);
  if (shape.allows('number') && DECIMAL.test(text)) return Number(text);
  const truth = shape.allows('boolean') && BOOLEAN.exec(text);
  if (truth) return truth[1] !== undefined;
  return shape.openTypes.has('string') ? text : undefined;
}

/** Dropping `dry_run` where `dryRun` was meant would run the call for real. */
function misspeltKey(value: JsonObject, key: string, shape: Shape): string | undefined {
  const meant = shape.nearMiss(key);
  if (meant === undefined || value[meant] === undefined) return meant;
  return looseName(meant) === looseName(key) && value[meant] !== value[key] ? meant : undefined;
}
