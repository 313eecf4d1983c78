// Models send `"5"` for 5, JSON inside a string, and `null` for "no value". Only what has one reading is repaired.
import type { Limits } from '../config/limits.js';
import { countValuesInText } from '../protocol/json-limits.js';
import { isObject, typeOf } from '../support/objects.js';
import { Shape } from './shape.js';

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

/** The same `value` if there was nothing to repair, otherwise a copy. */
export function repair(value: unknown, shape: Shape, policy: RepairPolicy, limits: Limits): unknown {
  // Text inside the message is parsed too, and shares one allowance of values.
  const budget = { ...limits };

  function visit(given: unknown, place: Shape): unknown {
    const current = typeof given === 'string' ? fromText(given, place, budget) : given;
    if (Array.isArray(current)) {
      const elements = current.map((element, index) => visit(element, place.child(index)));
      return elements.every((element, index) => element === current[index]) ? current : elements;
    }
    if (!isObject(current)) return current;
    const entries = Object.entries(current);
    const branch = place.narrow(current);
    const repaired = entries
      .filter(([key, child]) => !meansAbsent(child, branch, key, policy))
      .map(([key, child]) => [key, visit(child, branch.child(key))] as const);
    const isSame = repaired.length === entries.length && repaired.every(([key, child]) => child === current[key]);
    return isSame ? current : Object.fromEntries(repaired);
  }

  const repaired = visit(value, shape);
  if (repaired !== value) policy.check?.(repaired);
  return repaired;
}

function meansAbsent(value: unknown, parent: Shape, key: string, policy: RepairPolicy): boolean {
  if (value !== null && value !== '') return false;
  const shape = parent.child(key);
  if (value === null ? shape.allows('null') : !policy.isFromForm) return false;
  return shape.hasDefault || (policy.isReadOnly && !parent.requires(key));
}

function fromText(text: string, shape: Shape, budget: Limits): unknown {
  if (shape.allows('string')) return text;
  try {
    budget.values -= countValuesInText(text, budget);
    const parsed: unknown = JSON.parse(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
    return parsed !== null && shape.allows(typeOf(parsed)) ? parsed : text;
  } catch {
    return text;
  }
}

/** For `arguments` sent whole as JSON text, the way model APIs hand them to a client. */
export function parseObjectText(text: string, limits: Limits): unknown {
  return text.trim() === '' ? {} : fromText(text, new Shape({ type: 'object' }), { ...limits });
}
