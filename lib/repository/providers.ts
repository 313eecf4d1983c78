import { SCOPES_RULE } from '../define/compiled.js';
import type { Definition } from '../define/types.js';
import { all, andThen, type MaybePromise } from '../support/async.js';
import * as rules from '../support/rules.js';
import type { DefinitionList, Provider } from './types.js';

/** Calls the providers in a list, and flattens it. */
export function resolveList<D>(item: D | Provider<D> | DefinitionList<D>): MaybePromise<D[]> {
  if (typeof item === 'function') return andThen((item as Provider<D>)(), (given) => resolveList<D>(given));
  if (!Array.isArray(item)) return [item as D];
  return andThen(
    all((item as DefinitionList<D>).map((inner) => resolveList<D>(inner))),
    (lists) => lists.flat() as D[],
  );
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
    const scopes = [...new Set([...(options.scopes ?? []), ...(definition.scopes ?? [])])];
    const name = definition.name && (options.prefix ?? '') + definition.name;
    return { ...definition, name, scopes: scopes.length > 0 ? scopes : undefined };
  };
  return [() => andThen(resolveList<D>(definitions), (resolved) => resolved.map(include))];
}
