import { SCOPES_RULE } from '../define/compiled.js';
import type { Definition } from '../define/types.js';
import { all, andThen, watched, type MaybePromise } from '../support/async.js';
import { isObject } from '../support/objects.js';
import * as rules from '../support/rules.js';
import type { DefinitionList, Provider } from './types.js';

/** Calls the providers in a list, and flattens it. */
export function resolveList<D>(item: D | Provider<D> | DefinitionList<D>): MaybePromise<D[]> {
  if (typeof item === 'function') return andThen((item as Provider<D>)(), (given) => resolveList<D>(given));
  if (!Array.isArray(item)) return [item as D];
  return andThen(
    all((item as DefinitionList<D>).map((inner) => watched(resolveList<D>(inner)))),
    (lists) => lists.flat() as D[],
  );
}

// Registered, so that groups made by another copy of the package are recognised too.
const GROUP = Symbol.for('plain-mcp.group');

/** Whether a value is what `group` gives, or the provider inside it. */
export function isGroup(value: unknown): value is DefinitionList<Definition> | Provider<Definition> {
  return (Array.isArray(value) || typeof value === 'function') && GROUP in value;
}

/** What the definitions in a group share. */
export interface GroupOptions {
  /** Goes before each name, as written: `'billing_'` makes `refund` into `billing_refund`. URIs stay as they are. */
  prefix?: string;
  /** Needed for each definition, as well as its own. */
  scopes?: readonly string[];
}

/**
 * Includes definitions under a name prefix and shared scopes.
 *
 * @example
 * tools: [search, group({ prefix: 'admin_', scopes: ['admin'] }, [ban, unban])]
 */
export function group<D extends Definition>(options: GroupOptions, definitions: DefinitionList<D>): DefinitionList<D> {
  rules.checkKeys('group', options, { prefix: rules.string, scopes: SCOPES_RULE });
  const include = (definition: D): D => {
    // A bad definition goes on unchanged, to be reported by the list that it is in.
    if (!isObject(definition) || !SCOPES_RULE.test(definition.scopes ?? [])) return definition;
    const scopes = [...new Set([...(options.scopes ?? []), ...(definition.scopes ?? [])])];
    const name = definition.name && (options.prefix ?? '') + definition.name;
    return { ...definition, name, scopes: scopes.length > 0 ? scopes : undefined };
  };
  const provide: Provider<D> = () => andThen(resolveList<D>(definitions), (resolved) => resolved.map(include));
  return Object.assign([Object.assign(provide, { [GROUP]: true })], { [GROUP]: true });
}
