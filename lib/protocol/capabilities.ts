import { isObject, omit, own, type JsonObject } from '../support/objects.js';
import type { Revision } from './revisions.js';
import type { ClientCapabilities } from './types.js';

export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';
export const UI_EXTENSION = 'io.modelcontextprotocol/ui';

const NAMED = {
  roots: { roots: {} },
  sampling: { sampling: {} },
  'sampling.tools': { sampling: { tools: {} } },
  elicitation: { elicitation: { form: {} } },
  'elicitation.url': { elicitation: { url: {} } },
} satisfies Record<string, ClientCapabilities>;

/** A client capability by name. `'elicitation'` means forms. */
export type CapabilityName = keyof typeof NAMED;

export const CAPABILITY_NAMES = Object.keys(NAMED) as CapabilityName[];

/** The union of several needs, as one capabilities object. */
export function combineCapabilities(needs: readonly (CapabilityName | ClientCapabilities)[]): JsonObject {
  return needs.length === 0 ? {} : needs.map(toCapabilities).reduce(merge);
}

function toCapabilities(need: CapabilityName | ClientCapabilities): JsonObject {
  const capabilities = typeof need === 'string' ? own<JsonObject>(NAMED, need) : withImpliedForms(need);
  if (!capabilities) throw new TypeError(`Unknown capability. Use one of: ${CAPABILITY_NAMES.join(', ')}.`);
  return capabilities;
}

/** The parts of `needed` that the client did not declare, or cannot use on its revision. */
export function missingCapabilities(
  needed: JsonObject,
  declared: ClientCapabilities,
  revision: Revision,
): JsonObject | undefined {
  const missing = subtract(needed, usableCapabilities(declared, revision));
  // A client without any elicitation is told the plain `elicitation: {}`, which means forms.
  if (!declared.elicitation && isObject(missing?.elicitation) && !missing.elicitation.url) missing.elicitation = {};
  return missing;
}

/** Dotted names, for a message. */
export function nameCapabilities(capabilities: JsonObject): string[] {
  return Object.entries(capabilities).flatMap(([name, parts]) => {
    const inner = isObject(parts) ? nameCapabilities(parts) : [];
    return inner.length > 0 ? inner.map((part) => `${name}.${part}`) : name;
  });
}

function withImpliedForms(capabilities: ClientCapabilities): JsonObject {
  const { elicitation } = capabilities;
  const meansForms = isObject(elicitation) && !elicitation.url;
  return { ...capabilities, ...(meansForms && { elicitation: { ...elicitation, form: {} } }) };
}

function usableCapabilities(declared: ClientCapabilities, revision: Revision): JsonObject {
  const usable = withImpliedForms(declared);
  const drop = (name: string, part: string): void => {
    const parts = usable[name];
    if (isObject(parts) && part in parts) usable[name] = omit(parts, part);
  };
  if (revision.forms === 'none') usable.elicitation = undefined;
  if (!revision.urlElicitation) drop('elicitation', 'url');
  if (!revision.samplingTools) drop('sampling', 'tools');
  if (!revision.isModern) drop('extensions', TASKS_EXTENSION);
  return usable;
}

function merge(base: JsonObject, extra: JsonObject): JsonObject {
  const merged = { ...base };
  for (const [key, value] of Object.entries(extra)) {
    merged[key] = isObject(value) && isObject(merged[key]) ? merge(merged[key], value) : value;
  }
  return merged;
}

function subtract(needed: JsonObject, present: JsonObject): JsonObject | undefined {
  let missing: JsonObject | undefined;
  for (const key of Object.keys(needed)) {
    const lack = lacking(needed[key], own(present, key));
    if (lack !== undefined) (missing ??= {})[key] = lack;
  }
  return missing;
}

function lacking(need: unknown, present: unknown): unknown {
  if (isObject(need)) return isObject(present) ? subtract(need, present) : need;
  if (!Array.isArray(need)) return need === present ? undefined : need;
  const absent = need.filter((item) => !Array.isArray(present) || !present.includes(item));
  return absent.length > 0 ? absent : undefined;
}
