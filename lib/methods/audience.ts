// Who may hear of a change.
import type { Mention } from '../backplane/topics.js';
import type { Definition } from '../define/types.js';
import type { Call } from '../dispatch/call.js';
import type { ListName } from '../repository/changes.js';
import { keyOf } from '../repository/key.js';
import type { Repository } from '../repository/types.js';
import { andThen, filter, type MaybePromise } from '../support/async.js';
import { canSee, findVisible, holdsScopes } from './access.js';
import { findResource } from './resources.js';

/** An update says that a resource exists and has changed, so it takes the same rights as a read. */
export function mayRead(call: Call, uri: string): MaybePromise<boolean> {
  return andThen(findResource(call, uri), (match) => {
    return match !== undefined && holdsScopes(call.core.settings, call.channel.auth, match.compiled.definition.scopes);
  });
}

export function seesAny(call: Call, definitions: readonly Definition[]): MaybePromise<boolean> {
  return some(definitions, (definition) => canSee(call, definition));
}

export function mention(definition: Definition): Mention {
  const { needsSession, visible } = definition;
  return { key: keyOf(definition), needsSession: Boolean(needsSession), hasVisible: Boolean(visible) };
}

/** Judges by this process's own definitions. One that has `visible` and is not here stays hidden. */
export function seesAnyMentioned(call: Call, list: ListName, mentions: readonly Mention[]): MaybePromise<boolean> {
  const repository = call.core.catalog[list] as Repository<Definition>;
  return some(mentions, ({ key, needsSession, hasVisible }) => {
    if (needsSession && !call.session) return false;
    if (!hasVisible) return true;
    // A URI also finds a template that merely matches it.
    return andThen(findVisible(call, repository, key), (found) => found !== undefined && keyOf(found) === key);
  });
}

function some<T>(items: readonly T[], test: (item: T) => MaybePromise<boolean>): MaybePromise<boolean> {
  return andThen(filter(items, test), (passed) => passed.length > 0);
}
