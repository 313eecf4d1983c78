// The one implementation of the four list methods.
import type { Compiled } from '../define/compiled.js';
import type { Definition } from '../define/types.js';
import type { Call } from '../dispatch/call.js';
import { Serialized } from '../protocol/outgoing.js';
import type { Page, PageRequest } from '../repository/types.js';
import { andThen, type MaybePromise } from '../support/async.js';
import { errorFields } from '../support/logger.js';
import { decodeCursor, encodeCursor, type Position } from './cursor.js';
import { endIfRestIsHidden, fillPage, roomLeft, type Selection, type Source } from './selection.js';

export interface Listing<D extends Definition> extends Source<D> {
  /** The result's key for the array. */
  field: string;
  compile: (definition: D) => Compiled;
  /** Entries, as JSON, that follow the repository's own. */
  sequel?: (page: PageRequest) => MaybePromise<Page<string> | undefined>;
}

export function list<D extends Definition>(call: Call, listing: Listing<D>): MaybePromise<Serialized> {
  const { lists, settings } = call.core;
  const { isInSequel, cursor } = decodeCursor(listing.field, call.params.cursor);
  if (isInSequel) {
    return andThen(listing.sequel?.({ cursor, limit: settings.pageSize }), (sequel) =>
      reply(call, listing, sequel?.items ?? [], positionAt(true, sequel?.nextCursor)),
    );
  }

  const snapshot = lists.snapshotOf(listing.repository);
  const { revision, keepsUiMeta } = call.dialect;
  const pageKey = `${listing.field} ${snapshot?.version} ${revision.version} ${keepsUiMeta} ${!call.session} ${cursor?.length} ${cursor}`;
  const isShared = snapshot?.isPersonal === false;
  const sharedReply = isShared && lists.get(pageKey);
  if (sharedReply) return sharedReply;

  const filled = fillPage(call, listing, cursor);
  const page = snapshot?.isPersonal
    ? andThen(filled, (selection) => endIfRestIsHidden(call, listing, selection))
    : filled;
  return andThen(page, (selection) => {
    const { isShown, nextCursor } = selection;
    const room = roomLeft(settings.pageSize, selection);
    // With no room left, one entry is still fetched, to learn whether another page is needed.
    const following = nextCursor === undefined ? listing.sequel?.({ limit: room === 0 ? 1 : room }) : undefined;
    return andThen(following, (sequel) => {
      const entries = (): string[] => entriesOf(call, listing, selection);
      if (sequel?.items.length) {
        if (room === 0) return reply(call, listing, entries(), { isInSequel: true, cursor: undefined });
        return reply(call, listing, entries().concat(sequel.items), positionAt(true, sequel.nextCursor));
      }
      const build = (): Serialized => reply(call, listing, entries(), positionAt(false, nextCursor), isShared);
      if (!snapshot) return build();
      if (isShared) return lists.remember(pageKey, build);
      const shownMask = Buffer.from(isShown as never).toString('latin1');
      return lists.remember(`${pageKey} ${nextCursor === undefined} ${shownMask}`, build);
    });
  });
}

function positionAt(isInSequel: boolean, cursor: string | null | undefined): Position | undefined {
  return typeof cursor === 'string' ? { isInSequel, cursor } : undefined;
}

function entriesOf<D extends Definition>(call: Call, listing: Listing<D>, { items, isShown }: Selection<D>): string[] {
  const entries: string[] = [];
  for (const [index, item] of items.entries()) {
    try {
      if (isShown[index]) entries.push(listing.compile(item).entry(call.dialect));
    } catch (error) {
      call.core.settings.logger.error(errorFields(error), 'A bad definition was left out of a list.');
    }
  }
  return entries;
}

function reply(
  call: Call,
  { field }: { field: string },
  entries: readonly string[],
  next?: Position,
  isShared = false,
): Serialized {
  const { ttlMs = 0, cacheScope = 'private' } = call.core.settings.listCache ?? {};
  const cursor = next ? `,"nextCursor":"${encodeCursor(field, next)}"` : '';
  const hints = call.revision.isModern ? `,"ttlMs":${ttlMs},"cacheScope":"${isShared ? cacheScope : 'private'}"` : '';
  return new Serialized(`"${field}":[${entries.join(',')}]${cursor}${hints}`);
}
