// Reads a repository until there is a page of what one caller may see.
import type { Definition } from '../define/types.js';
import type { Call } from '../dispatch/call.js';
import type { Page, PageRequest, Repository } from '../repository/types.js';
import { all, andThen, type MaybePromise } from '../support/async.js';
import { canSee } from './access.js';

export interface Source<D extends Definition> {
  repository: Repository<D>;
  /** In place of the repository's `list`. */
  read?: (page: PageRequest) => MaybePromise<Page<D>>;
  belongs?: (definition: D) => boolean;
}

/** A stretch of a repository, and which of it one caller is shown. */
export interface Selection<D> {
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

export function roomLeft(size: number | undefined, { isShown }: Selection<unknown>): number | undefined {
  return size && Math.max(0, size - isShown.filter(Boolean).length);
}

/** A key such as a number or an ObjectId is its text. A date would lose its milliseconds, and so skip or repeat rows. */
function cursorText(cursor: unknown): string | undefined {
  if (cursor === undefined || cursor === null || cursor === false || cursor === '') return undefined;
  const text = (cursor as { toString(): string }).toString();
  if (!(cursor instanceof Date) && text !== '[object Object]') return text;
  throw new TypeError("A repository's nextCursor must be a string. Use toISOString() or JSON.stringify().");
}

function select<D extends Definition>(call: Call, source: Source<D>, request: PageRequest): MaybePromise<Selection<D>> {
  const page = source.read ? source.read(request) : andThen(source.repository.list(request, call.ctx), toPage);
  return andThen(page, ({ items, nextCursor: given }) => {
    const nextCursor = cursorText(given);
    if (nextCursor !== undefined && nextCursor === request.cursor) {
      throw new TypeError("A repository's list gave back the cursor that it was asked for, so it would never end.");
    }
    return andThen(all(items.map((item) => (source.belongs?.(item) ?? true) && canSee(call, item))), (isShown) => ({
      items,
      isShown,
      nextCursor,
    }));
  });
}

/** A page with gaps is filled from the next ones. It then ends on a shown entry, so its cursor names no hidden one. */
export function fillPage<D extends Definition>(
  call: Call,
  source: Source<D>,
  cursor: string | undefined,
  size = call.core.settings.pageSize,
): MaybePromise<Selection<D>> {
  const hasGaps = ({ isShown, nextCursor }: Selection<D>): boolean =>
    nextCursor !== undefined && isShown.includes(false);
  async function readOn(first: Selection<D>): Promise<Selection<D>> {
    const parts = [first];
    let last = first;
    for (let room = roomLeft(size, last); room && hasGaps(last); room = roomLeft(room, last)) {
      parts.push((last = await select(call, source, { cursor: last.nextCursor, limit: room })));
    }
    return { ...last, items: parts.flatMap(({ items }) => items), isShown: parts.flatMap(({ isShown }) => isShown) };
  }
  const first = select(call, source, { cursor, limit: size });
  return andThen(first, (selection) => (hasGaps(selection) ? readOn(selection) : selection));
}

/** A cursor that led only to an empty page would tell the caller that something is hidden there. */
export function endIfRestIsHidden<D extends Definition>(
  call: Call,
  source: Source<D>,
  selection: Selection<D>,
): MaybePromise<Selection<D>> {
  if (selection.nextCursor === undefined) return selection;
  return andThen(fillPage(call, source, selection.nextCursor, 1), ({ isShown }) =>
    isShown.includes(true) ? selection : { ...selection, nextCursor: undefined },
  );
}
