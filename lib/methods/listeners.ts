import type { Core } from '../core.js';
import type { Call } from '../dispatch/call.js';
import type { Change, ListName } from '../repository/changes.js';
import { isFinal, type Task } from '../tasks/record.js';
import { andThen, filter, ignore, recover, type MaybePromise } from '../support/async.js';
import { errorFields } from '../support/logger.js';
import type { JsonObject } from '../support/objects.js';
import { canSee, holdsScopes } from './access.js';
import { findResource } from './resources.js';

/** A listen request, or a session's stream. */
export interface Listener {
  readonly lists: readonly ListName[];
  readonly uris: ReadonlySet<string> | undefined;
  readonly taskIds?: ReadonlySet<string>;
  /** For access checks. */
  readonly caller: Call;
  send(method: string, params?: JsonObject): void;
  /** Ends a listen gracefully. */
  end?(): void;
}

/** An update says that a resource exists and has changed, so it takes the same rights as a read. */
export function mayRead(call: Call, uri: string): MaybePromise<boolean> {
  return andThen(findResource(call, uri), (match) => {
    return match !== undefined && holdsScopes(call.core.settings, call.channel.auth, match.compiled.definition.scopes);
  });
}

/** Takes changes from the feed, of this process and of the others, to the clients that asked for them. */
export class Listeners {
  readonly #core: Core;
  readonly #listeners = new Set<Listener>();
  /** What each listener last heard of each of its tasks. */
  readonly #taskNews = new Map<Listener, Map<string, string>>();
  #taskWatch: NodeJS.Timeout | undefined;

  constructor(core: Core) {
    this.#core = core;
    const { catalog, cluster } = core;
    catalog.changes.subscribe((change) => {
      this.#deliver(change);
      // Another process could not judge who may hear of a definition that it may not have.
      if (change.kind !== 'list' || !change.restrictedTo) cluster.tell('change', change);
    });
    cluster.on('change', (change) => this.#deliver(change));
    cluster.onOnline(() => this.#listeners.forEach((listener) => this.catchUp(listener)));
  }

  add(listener: Listener): () => void {
    this.#listeners.add(listener);
    if (listener.taskIds?.size) this.#watchTasks(listener);
    if (this.#core.isClosed) listener.end?.();
    return () => {
      this.#listeners.delete(listener);
      if (this.#taskNews.delete(listener) && this.#taskNews.size === 0) clearInterval(this.#taskWatch);
    };
  }

  /** For a listener that may have missed changes: says that all it watches has changed. */
  catchUp(listener: Listener): void {
    for (const list of listener.lists) this.#tell(listener, { kind: 'list', list });
    for (const uri of listener.uris ?? []) this.#tell(listener, { kind: 'resource', uri });
  }

  endAll(): void {
    for (const listener of this.#listeners) listener.end?.();
  }

  #deliver(change: Change): void {
    if (change.kind === 'task') return this.#deliverTask(change.taskId);
    for (const listener of this.#listeners) {
      const isWanted = change.kind === 'list' ? listener.lists.includes(change.list) : listener.uris?.has(change.uri);
      if (isWanted) this.#tell(listener, change);
    }
  }

  #tell(listener: Listener, change: Exclude<Change, { kind: 'task' }>): void {
    void recover(
      () =>
        andThen(mayHear(listener, change), (isAllowed) => {
          if (!isAllowed) return;
          if (change.kind === 'list') listener.send(`${change.list}/list_changed`);
          else listener.send('resources/updated', { uri: change.uri });
        }),
      (error) => this.#core.settings.logger.error(errorFields(error), 'A change could not be sent to a listener.'),
    );
  }

  #deliverTask(taskId: string): void {
    this.#core.tasks.noticeChange(taskId);
    if ([...this.#taskNews.keys()].some(({ taskIds }) => taskIds!.has(taskId))) this.#reportTask(taskId);
  }

  #reportTask(taskId: string): void {
    this.#core.tasks.inspect(taskId).then((task) => {
      for (const [listener, news] of this.#taskNews) {
        if (!listener.taskIds!.has(taskId) || news.get(taskId) === summarize(task)) continue;
        news.set(taskId, summarize(task));
        if (task) listener.send('tasks', { ...task });
      }
    }, ignore);
  }

  /** A process that dies announces nothing, so tasks with a listener are looked at now and then. */
  #watchTasks(listener: Listener): void {
    if (this.#taskNews.size === 0)
      this.#taskWatch = setInterval(() => this.#reportOpenTasks(), this.#core.settings.tasks.leaseMs).unref();
    this.#taskNews.set(listener, new Map());
    // The task may have ended between its creation and this listen.
    for (const taskId of listener.taskIds!) this.#reportTask(taskId);
  }

  #reportOpenTasks(): void {
    const open = [...this.#taskNews].flatMap(([{ taskIds }, news]) =>
      [...taskIds!].filter((id) => news.get(id) !== OVER),
    );
    for (const taskId of new Set(open)) this.#reportTask(taskId);
  }
}

const OVER = 'over';

function summarize(task: Task | undefined): string {
  if (!task || isFinal(task)) return OVER;
  return JSON.stringify([task.status, task.statusMessage, Object.keys(task.inputRequests ?? {})]);
}

function mayHear(listener: Listener, change: Exclude<Change, { kind: 'task' }>): MaybePromise<boolean> {
  if (change.kind === 'resource') return mayRead(listener.caller, change.uri);
  if (!change.restrictedTo) return true;
  const { caller } = listener;
  return andThen(
    filter(change.restrictedTo, (definition) => canSee(caller, definition)),
    (seen) => seen.length > 0,
  );
}
