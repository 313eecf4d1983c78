import type { Limits } from '../config/limits.js';
import { Refusal } from './errors.js';

const QUOTE = 34;
const COMMA = 44;
const BACKSLASH = 92;
// With bit 5 set, `[` reads as `{` and `]` as `}`.
const OPENING = 123;
const CLOSING = 125;

export function tooLarge(limits: Limits): Refusal {
  return new Refusal('tooLarge', `The message is larger than limits.messageBytes (${limits.messageBytes}).`);
}

function tooDeep(limits: Limits): Refusal {
  return new Refusal('malformed', `The message is nested deeper than limits.depth (${limits.depth}).`);
}

function tooManyValues(limits: Limits): Refusal {
  return new Refusal('malformed', `The message holds more values than limits.values (${limits.values}).`);
}

/** Counts the values in JSON text and refuses excess, before `JSON.parse` can spend seconds on it. */
export function countValuesInText(text: string, limits: Limits): number {
  let depth = 0;
  let values = 1;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = endOfString(text, at);
    } else if (code === COMMA) {
      if (++values > limits.values) throw tooManyValues(limits);
    } else if ((code | 32) === OPENING) {
      if (++depth > limits.depth) throw tooDeep(limits);
      const isEmpty = (text.charCodeAt(at + 1) | 32) === CLOSING;
      if (!isEmpty && ++values > limits.values) throw tooManyValues(limits);
    } else if ((code | 32) === CLOSING) {
      depth--;
    }
  }
  return values;
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** The same count and limits, for a message that something else has parsed. */
export function countValues(root: unknown, limits: Limits): number {
  let values = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++values > limits.values) throw tooManyValues(limits);
    if (typeof value !== 'object' || value === null) return;
    if (depth > limits.depth) throw tooDeep(limits);
    for (const child of Array.isArray(value) ? value : Object.values(value)) visit(child, depth + 1);
  };
  visit(root, 1);
  return values;
}
