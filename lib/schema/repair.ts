// Models send `"5"` for 5, JSON inside a string, and `null` for "no value". Only what has one reading is repaired.
import type { Limits } from '../config/limits.js';
import { countValuesInText } from '../protocol/json-limits.js';
import { isObject, typeOf } from '../support/objects.js';
import { Shape } from './shape.js';
import { DECIMAL } from './text.js';
import type { Issue } from './types.js';

/** Spares most other text a thrown `SyntaxError`, which adds up over a long array. */
const JSON_START = /^\s*([[{]|true|false|null)/i;

export interface RepairPolicy {
  /** A blank in any optional field may mean "left out", because the call changes nothing. */
  isReadOnly: boolean;
  /** The values come from a form, which sends an empty string for a field that was left alone. */
  isFromForm: boolean;
  /** Sees the repaired value before it is used, and may throw to refuse it. */
  check?: (repaired: unknown) => void;
}

/** For what a person typed: prompt arguments, template variables and elicitation answers. */
export const FORM_POLICY: RepairPolicy = { isReadOnly: true, isFromForm: true };

/** Which places are repaired. A preprocess step may want its value as it was sent, so it is entered last. */
export type Reach = 'under fallbacks' | 'outside preprocess' | 'everywhere';

/** The same `value` if there was nothing to repair, otherwise a copy. Text that is parsed draws on `budget.values`. */
export function repair(
  value: unknown,
  issues: readonly Issue[],
  shape: Shape,
  reach: Reach,
  policy: RepairPolicy,
  budget: Limits,
): unknown {
  const isSpared = (place: Shape): boolean => place.isPreprocessed && reach !== 'everywhere';
  // An empty string is a good value until validation blames it. A union may blame another branch, hence the last resort.
  const blamed = new Set(issues.map(({ path }) => path.at(-1)));
  const isBlank = (given: unknown, key: string): boolean =>
    given === null ||
    (given === '' && policy.isFromForm && (blamed.has(key) || blamed.has(undefined) || reach === 'everywhere'));

  function meansAbsent(given: unknown, parent: Shape, key: string): boolean {
    if (!isBlank(given, key)) return false;
    const place = parent.child(key);
    if (isSpared(place) || (given === null && place.allows('null'))) return false;
    return place.hasDefault || (policy.isReadOnly && !parent.required.has(key));
  }

  function visit(given: unknown, place: Shape, isParentInReach: boolean): unknown {
    if (isSpared(place)) return given;
    const isInReach = isParentInReach || place.hasFallback;
    const current = isInReach && typeof given === 'string' ? fromText(given, place, budget) : given;
    if (Array.isArray(current)) {
      const elements = current.map((element, index) => visit(element, place.child(index), isInReach));
      return elements.every((element, index) => element === current[index]) ? current : elements;
    }
    if (!isObject(current)) return current;
    const entries = Object.entries(current);
    const branch = place.narrow(current);
    const repaired = entries
      .filter(([key, child]) => !(isInReach && meansAbsent(child, branch, key)))
      .map(([key, child]) => [key, visit(child, branch.child(key), isInReach)] as const);
    const isSame = repaired.length === entries.length && repaired.every(([key, child]) => child === current[key]);
    return isSame ? current : Object.fromEntries(repaired);
  }

  const repaired = visit(value, shape, reach !== 'under fallbacks');
  if (repaired !== value) policy.check?.(repaired);
  return repaired;
}

function fromText(text: string, shape: Shape, budget: Limits): unknown {
  if (shape.isDate && text === 'null' && shape.allows('null') && !shape.choices.includes(text)) return null;
  if (shape.fits(text)) return text;
  if (shape.allows('number') && DECIMAL.test(text)) return Number(text);
  if (!JSON_START.test(text)) return text;
  try {
    budget.values -= countValuesInText(text, budget);
    const parsed: unknown = JSON.parse(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
    return shape.allows(typeOf(parsed)) ? parsed : text;
  } catch {
    return text;
  }
}

/** For `arguments` sent whole as JSON text, the way model APIs hand them to a client. */
export function parseObjectText(text: string, limits: Limits): unknown {
  return text.trim() === '' ? {} : fromText(text, new Shape({ type: 'object' }), { ...limits });
}
