import type { Core } from '../core.js';
import { Call } from '../dispatch/call.js';
import type { Peer, Stream } from '../dispatch/channel.js';
import { silentChannel } from '../dispatch/silent-channel.js';
import { hasExpired } from '../methods/access.js';
import type { Listener } from '../methods/listeners.js';
import { notification } from '../protocol/outgoing.js';
import { LIST_NAMES } from '../repository/changes.js';
import { andThen, sleep, type MaybePromise } from '../support/async.js';
import type { Session } from './session.js';

const RETRY_MS = 250;

interface Held {
  session: Session;
  stopListening: () => void;
  /** A resumable stream outlives its token, and is told of no change until the client brings a new one. */
  hasMissedChanges: boolean;
}

/** Each session's own stream: the GET stream, the HTTP+SSE stream, or stdout. At most one process holds it. */
export class SessionStreams {
  readonly #core: Core;
  readonly #held = new Map<string, Held>();

  constructor(core: Core) {
    this.#core = core;
    core.cluster.on('streamTaken', async ({ sessionId }) => {
      const held = this.#held.get(sessionId);
      if (held) await this.release(held.session);
      return held?.hasMissedChanges === false;
    });
    core.cluster.on('deliver', ({ sessionId, json, isPaced }) => {
      const stream = this.#held.get(sessionId)?.session.stream;
      void stream?.send(json, isPaced);
      return stream !== undefined;
    });
  }

  /** Gives a session its stream, and starts sending changes on it. */
  hold(session: Session, stream: Stream, peer: Peer): Listener {
    const listener = sessionListener(this.#core, session, peer, (method, params) => {
      if (session.kind !== 'direct' && hasExpired(peer.auth)) held.hasMissedChanges = true;
      else void stream.send(notification(method, params));
    });
    const held: Held = { session, stopListening: this.#core.listeners.add(listener), hasMissedChanges: false };
    session.stream = stream;
    this.#held.set(session.id, held);
    return listener;
  }

  /** Like `hold`, but first closes the session's last stream, wherever it was. Tells whether it got every change. */
  async takeOver(session: Session, stream: Stream, peer: Peer): Promise<{ listener: Listener; wasCurrent: boolean }> {
    const wasHere = this.#held.get(session.id)?.hasMissedChanges === false;
    const closing = this.release(session);
    const listener = this.hold(session, stream, peer);
    const [wasElsewhere] = await Promise.all([
      this.#core.cluster.ask('streamTaken', { sessionId: session.id }),
      closing,
    ]);
    return { listener, wasCurrent: wasHere || wasElsewhere === true };
  }

  /** Closes the session's stream, if this process holds it. */
  release(session: Session): MaybePromise<void> {
    const { stream } = session;
    this.abandon(session, stream);
    return stream?.close();
  }

  /** Stops using `stream`, unless a newer one has taken its place already. */
  abandon(session: Session, stream: Stream | undefined): void {
    if (!stream || stream !== session.stream) return;
    session.stream = undefined;
    this.#held.get(session.id)?.stopListening();
    this.#held.delete(session.id);
  }

  /** Sends on the session's stream. `false` if no process holds one. */
  deliver(session: Session, json: string, isPaced = false): MaybePromise<boolean | undefined> {
    if (session.stream) return andThen(session.stream.send(json, isPaced), () => true);
    return session.kind !== 'direct' && this.#core.cluster.ask('deliver', { sessionId: session.id, json, isPaced });
  }

  /** Like `deliver`, but never rejects, and waits out an outage and a holder that is slower to come back from it. */
  async deliverPatiently(session: Session, json: string, isPaced: boolean): Promise<boolean | undefined> {
    const { cluster } = this.#core;
    for (; ; await sleep(RETRY_MS)) {
      try {
        const isDelivered = await this.deliver(session, json, isPaced);
        if (isDelivered !== false || cluster.isSettled) return isDelivered;
      } catch {
        if (cluster.isSettled) return undefined;
      }
      if (this.#core.isClosed || session.hasHungUp) return undefined;
    }
  }
}

function sessionListener(core: Core, session: Session, peer: Peer, send: Listener['send']): Listener {
  return {
    get lists() {
      return session.isOperating(core.settings) ? LIST_NAMES.filter((list) => core.catalog.offers(list)) : [];
    },
    get uris() {
      return session.subscriptions;
    },
    // No request stands behind a change, so `visible` is given the context of an empty one.
    get caller() {
      const request = { kind: 'request', id: '', method: 'subscriptions/listen', params: {}, weight: 0 } as const;
      return new Call(core, request, silentChannel(peer), session.dialect!, session);
    },
    send,
  };
}
