// The one implementation of the four list methods.
import type { Compiled } from '../define/compiled.js';
import type { Definition } from '../define/types.js';
import type { Call } from '../dispatch/call.js';
import { Serialized } from '../protocol/outgoing.js';
import type { Page, PageRequest, Repository } from '../repository/types.js';
import { all, andThen, type MaybePromise } from '../support/async.js';
import { errorFields } from '../support/logger.js';
import { canSee } from './access.js';
import { decodeCursor, encodeCursor, type Position } from './cursor.js';

export interface Listing<D extends Definition> {
  /** The result's key for the array. */
  field: string;
  repository: Repository<D>;
  compile: (definition: D) => Compiled;
  /** In place of the repository's `list`. */
  read?: (page: PageRequest) => MaybePromise<Page<D>>;
  belongs?: (definition: D) => boolean;
  /** Entries, as JSON, that follow the repository's own. */
  sequel?: (page: PageRequest) => MaybePromise<Page<string> | undefined>;
}

/** A stretch of a repository, and which of it one caller is shown. */
interface Selection<D> {
  items: readonly D[];
  isShown: boolean[];
  nextCursor: string | undefined;
}

export function toPage<D>(listed: Page<D> | readonly D[]): Page<D> {
  const page = Array.isArray(listed) ? { items: listed } : (listed as Page<D>);
  if (!Array.isArray(page?.items)) {
    throw new TypeError("A repository's list must give an array or { items, nextCursor }.");
  }
  return page;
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
      return lists.remember(
        isShared
          ? pageKey
          : `${pageKey} ${nextCursor === undefined} ${Buffer.from(isShown as never).toString('latin1')}`,
        build,
      );
    });
  });
}

function positionAt(isInSequel: boolean, cursor: string | null | undefined): Position | undefined {
  return typeof cursor === 'string' ? { isInSequel, cursor } : undefined;
}

function roomLeft(size: number | undefined, { isShown }: Selection<unknown>): number | undefined {
  return size && Math.max(0, size - isShown.filter(Boolean).length);
}

function select<D extends Definition>(
  call: Call,
  listing: Listing<D>,
  request: PageRequest,
): MaybePromise<Selection<D>> {
  const page = listing.read ? listing.read(request) : andThen(listing.repository.list(request, call.ctx), toPage);
  return andThen(page, ({ items, nextCursor }) => {
    if (request.cursor !== undefined && nextCursor?.toString() === request.cursor) {
      throw new TypeError("A repository's list gave back the cursor that it was asked for, so it would never end.");
    }
    return andThen(all(items.map((item) => (listing.belongs?.(item) ?? true) && canSee(call, item))), (isShown) => ({
      items,
      isShown,
      nextCursor: nextCursor?.toString(),
    }));
  });
}

/** A page with gaps is filled from the next ones. It then ends on a shown entry, so its cursor names no hidden one. */
function fillPage<D extends Definition>(
  call: Call,
  listing: Listing<D>,
  cursor: string | undefined,
  size = call.core.settings.pageSize,
): MaybePromise<Selection<D>> {
  const hasGaps = ({ isShown, nextCursor }: Selection<D>): boolean =>
    nextCursor !== undefined && isShown.includes(false);
  async function readOn(first: Selection<D>): Promise<Selection<D>> {
    const parts = [first];
    let last = first;
    for (let room = roomLeft(size, last); room && hasGaps(last); room = roomLeft(room, last)) {
      parts.push((last = await select(call, listing, { cursor: last.nextCursor, limit: room })));
    }
    return { ...last, items: parts.flatMap(({ items }) => items), isShown: parts.flatMap(({ isShown }) => isShown) };
  }
  const first = select(call, listing, { cursor, limit: size });
  return andThen(first, (selection) => (hasGaps(selection) ? readOn(selection) : selection));
}

/** A cursor that led only to an empty page would tell the caller that something is hidden there. */
function endIfRestIsHidden<D extends Definition>(
  call: Call,
  listing: Listing<D>,
  selection: Selection<D>,
): MaybePromise<Selection<D>> {
  if (selection.nextCursor === undefined) return selection;
  return andThen(fillPage(call, listing, selection.nextCursor, 1), ({ isShown }) =>
    isShown.includes(true) ? selection : { ...selection, nextCursor: undefined },
  );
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
