import type { Core } from '../core.js';
import { unavailable } from '../protocol/errors.js';
import type { RequestId } from '../protocol/types.js';
import { andThen, ignore, type MaybePromise } from '../support/async.js';
import { USED, changedFields, readSession, sessionFields, sessionKey } from './record.js';
import type { Session, SessionChange } from './session.js';
import { Sessions, unknownSession } from './sessions.js';

/** A record is renewed once in this part of the idle timeout, and lives that much longer, so it never expires early. */
const RENEWAL_SHARE = 0.1;

const STALE = -1;

interface Read {
  /** The record changed while it was being read. */
  isOutdated: boolean;
  session: Promise<Session | undefined>;
}

/** Sessions whose truth is in the backplane. This process keeps a cache, which the bus keeps right. */
export class SharedSessions extends Sessions {
  readonly #reads = new Map<string, Read>();

  constructor(core: Core) {
    super(core);
    const { cluster } = core;
    cluster.on('sessionChanged', ({ sessionId }) => this.#noticeChange(sessionId));
    cluster.on('sessionUsed', ({ sessionId }) => {
      const session = this.live.get(sessionId);
      if (session) this.unused.delete(session);
    });
    cluster.on('cancel', ({ sessionId, requestId }) => {
      const session = this.live.get(sessionId);
      return session !== undefined && super.cancel(session, requestId) === true;
    });
    cluster.onOnline(() => {
      // The others are read again when they are next used.
      for (const { id, kind, stream, calls } of this.live.values()) {
        if (kind !== 'direct' && (stream ?? calls)) this.#read(id).catch(ignore);
      }
    });
  }

  override lookUp(id: string): MaybePromise<Session | undefined> {
    const { isOnline, outages } = this.core.cluster;
    const session = this.live.get(id);
    if (session?.kind === 'direct') return session;
    if (!isOnline) {
      throw unavailable('The backplane is not reachable, so the session cannot be checked. Try again shortly.');
    }
    return session?.readAfterOutage === outages && !this.isIdle(session) ? session : this.#read(id);
  }

  override add(session: Session): MaybePromise<void> {
    void super.add(session);
    if (session.kind === 'direct') return undefined;
    const { backplane, outages } = this.core.cluster;
    session.renewedAt = session.activeAt;
    session.readAfterOutage = outages;
    return backplane
      .create(sessionKey(session.id), sessionFields(session), this.#ttlMs)
      .then(ignore, (error: unknown) => {
        this.forget(session);
        throw error;
      });
  }

  override change(session: Session, change: SessionChange): MaybePromise<void> {
    if (session.kind === 'direct') return super.change(session, change);
    this.makeRoomFor(session, change);
    const write = this.core.cluster.backplane.update(sessionKey(session.id), changedFields(change));
    return this.#announce(session, write).then((exists) => {
      if (!exists) throw unknownSession();
    });
  }

  override touch(session: Session): void {
    super.touch(session);
    if (session.activeAt - session.renewedAt > this.core.settings.sessionIdleTimeoutMs * RENEWAL_SHARE) {
      this.#renew(session);
    }
  }

  override markUsed(session: Session): boolean {
    if (!super.markUsed(session)) return false;
    this.#renew(session);
    // The process that holds its stream may see none of its requests, and would push it out.
    this.core.cluster.tell('sessionUsed', { sessionId: session.id });
    return true;
  }

  override cancel(session: Session, requestId: RequestId): MaybePromise<unknown> {
    return andThen(super.cancel(session, requestId), (isFound) => {
      return (
        isFound === true ||
        session.kind === 'direct' ||
        this.core.cluster.ask('cancel', { sessionId: session.id, requestId })
      );
    });
  }

  override async end(session: Session): Promise<void> {
    if (session.kind === 'direct') return this.forget(session);
    await this.#announce(session, this.core.cluster.backplane.delete(sessionKey(session.id)));
  }

  /** It may be in use elsewhere, so only the record's own expiry ends it. */
  protected override expire({ id }: Session): void {
    if (this.core.cluster.isOnline) this.#read(id).catch(ignore);
  }

  protected override evict(session: Session): void {
    const { cluster } = this.core;
    this.forget(session);
    const tellOthers = (): void => cluster.tell('sessionChanged', { sessionId: session.id });
    cluster.backplane.delete(sessionKey(session.id), USED).then(tellOthers, ignore);
  }

  get #ttlMs(): number {
    return Math.ceil(this.core.settings.sessionIdleTimeoutMs * (1 + RENEWAL_SHARE));
  }

  /** In the background: no call waits for it. */
  #renew(session: Session): void {
    // A session that is still in its `initialize` has no record yet.
    if (session.kind === 'direct' || this.live.get(session.id) !== session) return;
    session.renewedAt = session.activeAt;
    const fields = { activeAt: String(session.activeAt), ...(!this.unused.has(session) && { [USED]: '1' }) };
    this.core.cluster.backplane.update(sessionKey(session.id), fields, { ttlMs: this.#ttlMs }).then(
      (exists) => exists || this.forget(session),
      () => (session.renewedAt = 0),
    );
  }

  /** Waits for every process, so that the client's next request finds the change wherever it lands. */
  async #announce<T>({ id }: Session, write: Promise<T>): Promise<T> {
    const { cluster } = this.core;
    try {
      const outcome = await write;
      await Promise.all([this.#noticeChange(id), cluster.ask('sessionChanged', { sessionId: id })]);
      return outcome;
    } catch (error) {
      // A write that timed out may still land, so no cached copy can be trusted.
      void this.#noticeChange(id);
      cluster.tell('sessionChanged', { sessionId: id });
      throw error;
    }
  }

  async #noticeChange(id: string): Promise<void> {
    const read = this.#reads.get(id);
    const session = this.live.get(id);
    if (read) read.isOutdated = true;
    if (session) session.readAfterOutage = STALE;
    if (read ?? session) await this.#read(id).catch(ignore);
  }

  #read(id: string): Promise<Session | undefined> {
    let read = this.#reads.get(id);
    if (!read) {
      read = { isOutdated: false } as Read;
      this.#reads.set(id, read);
      read.session = this.#readUntilCurrent(id, read);
    }
    return read.session;
  }

  async #readUntilCurrent(id: string, read: Read): Promise<Session | undefined> {
    const { backplane, outages } = this.core.cluster;
    try {
      let fields;
      do {
        read.isOutdated = false;
        fields = await backplane.read(sessionKey(id));
      } while (read.isOutdated);

      const cached = this.live.get(id);
      if (!fields) return cached && void this.forget(cached);
      const session = readSession(id, fields, cached);
      session.readAfterOutage = outages;
      if (fields[USED]) this.unused.delete(session);
      if (cached) this.recount(session);
      else if (!this.core.isClosed) this.keep(session, USED in fields);
      return session;
    } finally {
      this.#reads.delete(id);
    }
  }
}
