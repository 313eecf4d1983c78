import type { Auth, Locals, Transport } from '../define/context.js';
import type { Reply } from '../protocol/outgoing.js';
import type { HeaderArgument } from '../schema/headers.js';
import type { MaybePromise } from '../support/async.js';
import type { Call } from './call.js';

/** Who is at the other end of a transport. */
export interface Peer {
  readonly transport: Transport;
  readonly locals: Locals;
  readonly auth: Auth | undefined;
  /** Tells anonymous callers apart, for rate limits. */
  readonly address?: string | undefined;
}

/** A transport's end of one request. */
export interface Channel extends Peer {
  /** Whether `send` can reach the client now. If not, a session's own stream is used. */
  readonly canSend: boolean;
  /** Sends a notification, or a question with its key. A promise means that the client is behind. */
  send(json: string, questionKey?: string): MaybePromise<void>;
  reply(reply: Reply): void;
  /** Ends the exchange of a cancelled call, which gets no reply. */
  abandon(): void;

  /** A definition or a listen is about to run. Throws if the client accepts no fitting form of answer. */
  begin?(call: Call, isStreaming: boolean): void;
  /** The call did not finish at once. */
  watch?(call: Call): void;
  /** Throws if what the transport carried beside the arguments disagrees with them. */
  checkArguments?(mirrored: readonly HeaderArgument[], given: unknown): void;
  /** Waits for the call's turn to run, at first and again after `yieldTurn`. */
  takeTurn?(): MaybePromise<void>;
  yieldTurn?(): void;
  closeStream?(): void;
}

/** A long-lived way to a client. */
export interface Stream {
  /** Whether a client is at the other end now. */
  readonly isAttached: boolean;
  /**
   * A promise means that the client is behind. One too far behind loses the stream, but not for the size of what
   * is paced: a reply, or a notification from a call that waits when it is told to.
   */
  send(json: string, isPaced?: boolean, eventId?: string): MaybePromise<void>;
  /** Settles when the client has read enough to be given more work. */
  caughtUp?(): MaybePromise<void>;
  close(): MaybePromise<void>;
}
