import type { Core } from '../core.js';
import type { Call } from '../dispatch/call.js';
import type { Change, ListName } from '../repository/changes.js';
import { andThen, recover, type MaybePromise } from '../support/async.js';
import { errorFields } from '../support/logger.js';
import type { JsonObject } from '../support/objects.js';
import { mayRead, mention, seesAny, seesAnyMentioned } from './audience.js';

/** A listen request, or a session's stream. */
export interface Listener {
  readonly lists: readonly ListName[];
  readonly uris: ReadonlySet<string> | undefined;
  /** For access checks. */
  readonly caller: Call;
  send(method: string, params?: JsonObject): void;
  /** Ends a listen gracefully. */
  end?(): void;
}

type MayHear = (caller: Call) => MaybePromise<boolean>;

/** Takes changes from the feed, of this process and of the others, to the clients that asked for them. */
export class Listeners {
  readonly #core: Core;
  readonly #listeners = new Set<Listener>();

  constructor(core: Core) {
    this.#core = core;
    const { catalog, cluster } = core;
    catalog.changes.subscribe((change) => {
      this.#deliver(change);
      if (change.kind !== 'list' || !change.restrictedTo) cluster.tell('change', change);
      else cluster.tell('restrictedChange', { list: change.list, mentions: change.restrictedTo.map(mention) });
    });
    cluster.on('change', (change) => this.#deliver(change));
    cluster.on('restrictedChange', ({ list, mentions }) =>
      this.#deliverList(list, (caller) => seesAnyMentioned(caller, list, mentions)),
    );
    cluster.onOnline(() => this.#listeners.forEach((listener) => this.catchUp(listener)));
  }

  add(listener: Listener): () => void {
    this.#listeners.add(listener);
    if (this.#core.isClosed) listener.end?.();
    return () => void this.#listeners.delete(listener);
  }

  /** For a listener that may have missed changes: says that all it watches has changed. */
  catchUp(listener: Listener): void {
    for (const list of listener.lists) this.#tellOfList(listener, list);
    for (const uri of listener.uris ?? []) this.#tellOfResource(listener, uri);
  }

  endAll(): void {
    for (const listener of this.#listeners) listener.end?.();
  }

  #deliver(change: Change): void {
    if (change.kind === 'task') return this.#core.tasks.noticeChange(change.taskId);
    if (change.kind === 'resource') return this.#deliverResource(change.uri);
    const { list, restrictedTo } = change;
    this.#deliverList(list, restrictedTo && ((caller) => seesAny(caller, restrictedTo)));
  }

  #deliverList(list: ListName, mayHear?: MayHear): void {
    for (const listener of this.#listeners) {
      if (listener.lists.includes(list)) this.#tellOfList(listener, list, mayHear);
    }
  }

  #deliverResource(uri: string): void {
    for (const listener of this.#listeners) {
      if (listener.uris?.has(uri)) this.#tellOfResource(listener, uri);
    }
  }

  #tellOfList(listener: Listener, list: ListName, mayHear?: MayHear): void {
    this.#tell(listener, mayHear, `${list}/list_changed`);
  }

  #tellOfResource(listener: Listener, uri: string): void {
    this.#tell(listener, (caller) => mayRead(caller, uri), 'resources/updated', { uri });
  }

  #tell(listener: Listener, mayHear: MayHear | undefined, method: string, params?: JsonObject): void {
    const sendIf = (isAllowed: boolean): void => {
      if (isAllowed) listener.send(method, params);
    };
    void recover(
      () => andThen(mayHear ? mayHear(listener.caller) : true, sendIf),
      (error) => this.#core.settings.logger.error(errorFields(error), 'A change could not be sent to a listener.'),
    );
  }
}
