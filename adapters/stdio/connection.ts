import type { Readable } from 'node:stream';
import type { Core } from '../../lib/core.js';
import type { Peer, Stream } from '../../lib/dispatch/channel.js';
import { toMcpError } from '../../lib/dispatch/failures.js';
import { Outbox } from '../../lib/dispatch/outbox.js';
import { receiveOnConnection } from '../../lib/dispatch/receive.js';
import { decodeMessage, peekId } from '../../lib/protocol/incoming.js';
import { tooLarge } from '../../lib/protocol/json-limits.js';
import { errorReply } from '../../lib/protocol/outgoing.js';
import { Session } from '../../lib/session/session.js';
import { deferred, ignore, isThenable, nextTurn, type MaybePromise } from '../../lib/support/async.js';
import { StdioChannel, type Pipe } from './channel.js';
import type { Output } from './guard.js';
import { LineSplitter, type OverlongLine } from './lines.js';
import { escapingSeparators } from './separators.js';
import { Workers } from './workers.js';

const OPENING_BRACE = 123;

/** One client on a pair of byte streams. */
export class StdioConnection {
  readonly session: Session;
  /** Resolves when the input has ended and all of it is dispatched, or when the client is gone. */
  readonly ended: Promise<void>;
  readonly #core: Core;
  readonly #input: Readable;
  readonly #output: Output;
  readonly #pipe: Pipe;
  /** Pending while a line has to wait; the input is paused meanwhile. */
  #waiting: Promise<void> | undefined;

  constructor(core: Core, input: Readable, output: Output, peer: Peer) {
    this.#core = core;
    this.#input = input;
    this.#output = output;
    const outbox = new Outbox(escapingSeparators(output), core.load);
    this.#pipe = { ...peer, outbox, workers: new Workers(core.settings.stdio) };
    this.session = new Session('direct', peer.auth?.subject);
    void core.sessions.add(this.session);
    core.streams.hold(this.session, outputStream(outbox), peer);

    const ended = deferred();
    const lines = new LineSplitter(core.settings.limits.messageBytes);
    const finish = async (): Promise<void> => {
      while (this.#waiting) await this.#waiting;
      this.#receiveAll([lines.take()], 0);
      ended.resolve();
    };
    this.ended = ended.promise;
    input.on('data', (chunk: Buffer | string) =>
      this.#receiveAll(lines.push(typeof chunk === 'string' ? Buffer.from(chunk) : chunk), 0),
    );
    for (const event of ['end', 'error', 'close']) input.on(event, () => void finish());
    output.on('error', () => {
      outbox.close();
      ended.resolve();
    });
  }

  /** Resolves when all that was written has left the process. */
  flush(): Promise<void> {
    this.#pipe.outbox.flush();
    return new Promise((resolve) => this.#output.write('', resolve));
  }

  #receiveAll(lines: (Buffer | OverlongLine)[], from: number): void {
    for (let index = from; index < lines.length; index++) {
      const wait = this.#receive(lines[index]!) ?? this.#backPressure();
      if (!isThenable(wait)) continue;
      this.#input.pause();
      this.#waiting = Promise.resolve(wait).then(() => {
        this.#waiting = undefined;
        this.#receiveAll(lines, index + 1);
        if (!this.#waiting) this.#input.resume();
      });
      return;
    }
  }

  #backPressure(): Promise<void> | undefined {
    const { outbox, workers } = this.#pipe;
    if (this.#output.writableLength > this.#core.settings.limits.streamBufferBytes) return outbox.drained;
    // In a burst, quick calls that have merely not had their turn yet must not make the server look busy.
    return workers.isFull ? nextTurn() : undefined;
  }

  #receive(line: Buffer | OverlongLine): MaybePromise<unknown> {
    const { limits } = this.#core.settings;
    try {
      if (!Buffer.isBuffer(line)) throw Object.assign(tooLarge(limits), { requestId: peekId(line.start, line.end) });
      if (line[0] !== OPENING_BRACE && line.toString().trim() === '') return undefined;
      const received = receiveOnConnection(
        this.#core,
        this.session,
        decodeMessage(line, limits),
        new StdioChannel(this.#pipe),
      );
      return isThenable(received) ? received : undefined;
    } catch (error) {
      return this.#pipe.outbox.write(`${errorReply(undefined, toMcpError(this.#core, error)).text}\n`, true);
    }
  }
}

/** For changes and requests outside any call. A client too far behind misses the notifications. */
function outputStream(outbox: Outbox): Stream {
  return {
    isAttached: true,
    send(json, isPaced = false) {
      if (isPaced || !outbox.isOverflowing) outbox.write(`${json}\n`, isPaced);
      return outbox.drained;
    },
    close: ignore,
  };
}
