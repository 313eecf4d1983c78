import type { Auth, Locals, Transport } from '../../lib/define/context.js';
import type { Call } from '../../lib/dispatch/call.js';
import type { Channel, Peer } from '../../lib/dispatch/channel.js';
import type { Outbox } from '../../lib/dispatch/outbox.js';
import type { Reply } from '../../lib/protocol/outgoing.js';
import type { MaybePromise } from '../../lib/support/async.js';
import type { Holder, Workers } from './workers.js';

/** What all requests on one stdio connection share. */
export interface Pipe extends Peer {
  readonly outbox: Outbox;
  readonly workers: Workers;
}

/** Below this, a write of its own costs more than encoding the text again. */
const LARGE_REPLY_BYTES = 4096;

export class StdioChannel implements Channel, Holder {
  readonly canSend = true;
  hasWorker = false;
  readonly #pipe: Pipe;
  #hasRun = false;
  #call: Call | undefined;

  constructor(pipe: Pipe) {
    this.#pipe = pipe;
  }

  get transport(): Transport {
    return this.#pipe.transport;
  }

  get locals(): Locals {
    return this.#pipe.locals;
  }

  get auth(): Auth | undefined {
    return this.#pipe.auth;
  }

  begin(call: Call): void {
    this.#call = call;
  }

  send(json: string): MaybePromise<void> {
    const { outbox } = this.#pipe;
    const call = this.#call;
    // stdout cannot be closed as a stream can, so it is the call that ends: the one that sends on without waiting.
    if (call?.isPaced === false && outbox.isOverflowing) {
      return call.interrupt(call.core.load.refusal('streamBufferBytes'));
    }
    outbox.write(`${json}\n`, call?.isPaced ?? false);
    return outbox.drained;
  }

  reply({ text, parts }: Reply): void {
    const { outbox } = this.#pipe;
    if (parts && parts[1].length > LARGE_REPLY_BYTES) {
      outbox.write(parts[0], true);
      outbox.writeBytes(parts[1]);
      outbox.write(`${parts[2]}\n`, true);
    } else {
      outbox.write(`${text}\n`, true);
    }
    this.yieldTurn();
  }

  abandon(): void {
    this.yieldTurn();
  }

  takeTurn(): MaybePromise<void> {
    const turn = this.#pipe.workers.take(this, this.#hasRun);
    this.#hasRun = true;
    return turn;
  }

  yieldTurn(): void {
    this.#pipe.workers.release(this);
  }
}
