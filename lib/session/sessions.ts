import type { Core } from '../core.js';
import type { Auth } from '../define/context.js';
import type { Call } from '../dispatch/call.js';
import { Refusal, type McpError } from '../protocol/errors.js';
import type { Revision } from '../protocol/revisions.js';
import type { RequestId } from '../protocol/types.js';
import { andThen, type MaybePromise } from '../support/async.js';
import type { Session, SessionChange, SessionKind } from './session.js';

const SESSION_OVERHEAD_BYTES = 300;
const SUBSCRIPTION_OVERHEAD_BYTES = 50;
const LONGEST_SWEEP_MS = 30_000;

export function unknownSession(): McpError {
  return new Refusal('unknownSession', 'The session does not exist or has ended. Send "initialize" for a new one.');
}

/** The sessions of this process: their limits, their expiry and their running calls. */
export class Sessions {
  protected readonly core: Core;
  protected readonly live = new Map<string, Session>();
  /** Sessions that have made no request since their handshake, oldest first. */
  protected readonly unused = new Set<Session>();
  #bytes = 0;
  #sweeper: NodeJS.Timeout | undefined;

  constructor(core: Core) {
    this.core = core;
  }

  lookUp(id: string): MaybePromise<Session | undefined> {
    const session = this.live.get(id);
    if (!session || !this.isIdle(session)) return session;
    this.forget(session);
    return undefined;
  }

  /** Another subject's session, or another transport's, looks like a missing one. */
  find(id: string, kind: SessionKind, auth: Auth | undefined): MaybePromise<Session> {
    return andThen(this.lookUp(id), (session) => {
      if (session?.kind !== kind || session.owner !== auth?.subject) throw unknownSession();
      return session;
    });
  }

  add(session: Session): MaybePromise<void> {
    if (session.kind !== 'direct') this.makeRoom(1, weigh(session));
    this.keep(session, false);
  }

  /** Records `initialize`, which on Streamable HTTP is also what opens the session. */
  introduce(session: Session, revision: Revision, client: string): MaybePromise<void> {
    const handshake = { revision, client };
    if (session.kind !== 'streamable-http') return this.change(session, { handshake });
    session.apply({ handshake });
    return this.add(session);
  }

  change(session: Session, change: SessionChange): MaybePromise<void> {
    this.makeRoomFor(session, change);
    session.apply(change);
    this.recount(session);
  }

  touch(session: Session): void {
    session.activeAt = Date.now();
  }

  markUsed(session: Session): boolean {
    return this.unused.delete(session);
  }

  /** Makes a running call cancellable by its id. While it runs, its session does not expire. */
  track(session: Session, call: Call): void {
    const calls = (session.calls ??= new Map());
    calls.set(call.request.id, call);
    call.onEnd(() => {
      calls.delete(call.request.id);
      if (calls.size === 0 && session.kind !== 'direct') session.calls = undefined;
      this.touch(session);
    });
  }

  /** Whether the call was found. */
  cancel(session: Session, requestId: RequestId): MaybePromise<unknown> {
    const call = session.calls?.get(requestId);
    call?.cancel('The client cancelled the request.');
    return call !== undefined;
  }

  /** Ends a session for good, in every process. */
  end(session: Session): MaybePromise<void> {
    this.forget(session);
  }

  close(): void {
    for (const session of this.live.values()) this.forget(session);
  }

  protected keep(session: Session, isUsed: boolean): void {
    this.live.set(session.id, session);
    this.recount(session);
    if (session.kind === 'direct') return;
    if (!isUsed) this.unused.add(session);
    this.#sweeper ??= setInterval(() => this.#sweep(), this.sweepMs).unref();
  }

  /** Frees all that this process holds for a session. */
  protected forget(session: Session): void {
    if (!this.live.delete(session.id)) return;
    this.unused.delete(session);
    this.#bytes -= session.countedBytes;
    for (const call of session.calls?.values() ?? []) call.interrupt(unknownSession());
    this.core.clientRequests.hangUp(session);
    void this.core.streams.release(session);
    this.core.callHook('onSessionEnded', session.id);
    if (this.live.size > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }

  protected get sweepMs(): number {
    return Math.min(Math.ceil(this.core.settings.sessionIdleTimeoutMs / 10), LONGEST_SWEEP_MS);
  }

  protected isIdle(session: Session): boolean {
    return Date.now() - session.activeAt > this.core.settings.sessionIdleTimeoutMs && !this.#isProtected(session);
  }

  protected expire(session: Session): void {
    this.forget(session);
  }

  protected evict(session: Session): void {
    this.forget(session);
  }

  protected makeRoomFor(session: Session, { handshake, subscribe }: SessionChange): void {
    const added = handshake?.client ?? subscribe;
    if (added !== undefined && session.kind !== 'direct') this.makeRoom(0, Buffer.byteLength(added), session);
  }

  /** Only sessions that never made a request are pushed out. After those, the newcomer is refused. */
  protected makeRoom(sessions: number, bytes: number, beneficiary?: Session): void {
    const { limits } = this.core.settings;
    const isCrowded = (): boolean => sessions > 0 && this.live.size + sessions > limits.sessions;
    const isHeavy = (): boolean => this.#bytes + bytes > limits.sessionBytes;
    if (!isCrowded() && !isHeavy()) return;
    for (const session of bytes > limits.sessionBytes ? [] : this.unused) {
      if (session !== beneficiary) this.evict(session);
      if (!isCrowded() && !isHeavy()) return;
    }
    throw this.core.load.refusal(isCrowded() ? 'sessions' : 'sessionBytes');
  }

  protected recount(session: Session): void {
    if (!this.live.has(session.id)) return;
    const bytes = weigh(session);
    this.#bytes += bytes - session.countedBytes;
    session.countedBytes = bytes;
  }

  #isProtected({ kind, calls, stream }: Session): boolean {
    return (
      kind === 'direct' ||
      calls !== undefined ||
      (this.core.settings.keepStreamingSessions && stream?.isAttached === true)
    );
  }

  #sweep(): void {
    for (const session of this.live.values()) {
      if (this.#isProtected(session)) this.touch(session);
      else if (this.isIdle(session)) this.expire(session);
    }
  }
}

function weigh({ clientJson, subscriptions }: Session): number {
  let bytes = SESSION_OVERHEAD_BYTES + Buffer.byteLength(clientJson);
  for (const uri of subscriptions ?? []) bytes += SUBSCRIPTION_OVERHEAD_BYTES + Buffer.byteLength(uri);
  return bytes;
}
