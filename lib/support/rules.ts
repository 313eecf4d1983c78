import { LONGEST_TIMER_MS } from './async.js';
import { nearMiss } from './near-miss.js';
import { isObject, isStringList, own, type JsonObject } from './objects.js';

/** A mistake in a definition or the config. The message names the place, the key and the fix. */
export class ConfigError extends Error {
  /** The class's name, for logs. */
  override name = 'ConfigError';
}

/** What one key of a definition or config may hold. */
export interface Rule {
  expected: string;
  test: (value: unknown) => boolean;
  isRequired?: boolean;
  /** Rules for the keys of the value, when it is an object. */
  keys?: Rules;
  /** What other kits call this key. */
  otherNames?: readonly string[];
}

export type Rules = Readonly<Record<string, Rule>>;

export const rule = (expected: string, test: Rule['test']): Rule => ({ expected, test });
export const required = (base: Rule): Rule => ({ ...base, isRequired: true });
export const elsewhere = (otherNames: string[], base: Rule): Rule => ({ ...base, otherNames });
export const objectOf = (keys: Rules): Rule => ({ expected: 'an object', test: isObject, keys });

export const oneOf = (...values: unknown[]): Rule =>
  rule(values.map((value) => JSON.stringify(value)).join(' or '), (value) => values.includes(value));

export const either = (first: Rule, second: Rule): Rule => ({
  expected: `${first.expected} or ${second.expected}`,
  test: (value) => first.test(value) || second.test(value),
  keys: first.keys ?? second.keys,
});

export const integer = (least: number, most = Number.MAX_SAFE_INTEGER): Rule =>
  rule(
    most === Number.MAX_SAFE_INTEGER ? `a whole number, ${least} or more` : `a whole number from ${least} to ${most}`,
    (value) => Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
  );

export const string = rule('a string', (value) => typeof value === 'string');
export const nonEmptyString = rule('a non-empty string', (value) => typeof value === 'string' && value !== '');
export const strings = rule('an array of strings', isStringList);
export const boolean = rule('true or false', (value) => typeof value === 'boolean');
export const callable = rule('a function', (value) => typeof value === 'function');
export const object = rule('an object', isObject);
export const duration = integer(1, LONGEST_TIMER_MS);
export const url = rule(
  'an absolute http(s) URL',
  (value) => typeof value === 'string' && /^https?:\/\//i.test(value) && URL.canParse(value),
);

/** Throws a `ConfigError` for a key that is unknown, missing or of the wrong kind. */
export function checkKeys(label: string, value: unknown, rules: Rules, prefix = ''): void {
  if (!isObject(value)) throw new ConfigError(`${label}: expected an object, got ${String(value)}.`);
  for (const key of Object.keys(value)) checkKey(label, value, key, rules, prefix);
  for (const key in rules) {
    const { isRequired, expected } = rules[key]!;
    if (isRequired && value[key] === undefined) {
      throw new ConfigError(`${label}: "${prefix}${key}" is missing. Set it to ${expected}.`);
    }
  }
}

function checkKey(label: string, parent: JsonObject, key: string, rules: Rules, prefix: string): void {
  const keyRule = own(rules, key);
  if (!keyRule) {
    const known = Object.keys(rules);
    const meant = known.find((name) => rules[name]!.otherNames?.includes(key)) ?? nearMiss(key, known);
    const fix = meant ? `Did you mean "${meant}"?` : `Remove it, or use one of: ${known.join(', ')}.`;
    throw new ConfigError(`${label}: unknown key "${prefix}${key}". ${fix}`);
  }
  const value = parent[key];
  if (value === undefined) return;
  if (!keyRule.test(value)) throw new ConfigError(`${label}: "${prefix}${key}" must be ${keyRule.expected}.`);
  if (keyRule.keys && isObject(value)) checkKeys(label, value, keyRule.keys, `${prefix}${key}.`);
}
