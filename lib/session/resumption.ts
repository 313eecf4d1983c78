import type { Core } from '../core.js';
import type { Call } from '../dispatch/call.js';
import type { Peer, Stream } from '../dispatch/channel.js';
import { ErrorCode, McpError, Refusal } from '../protocol/errors.js';
import { errorReply, notification } from '../protocol/outgoing.js';
import type { RequestId } from '../protocol/types.js';
import { deferred, ignore, withTimeout } from '../support/async.js';
import {
  CALL_STREAM,
  LoggedStream,
  SESSION_STREAM,
  eventId,
  logKey,
  newStreamId,
  readEvent,
  type LoggedEvent,
} from './logged-stream.js';
import type { Session } from './session.js';

/** A connection that takes up a stream. */
export interface Reader extends Stream {
  /** Commits to an event stream; until then a refusal can still have its status. */
  open(): void;
  onClose(listener: () => void): void;
}

/** How often a reader of a quiet log checks that its writer still lives. */
const WRITER_CHECK_MS = 2000;

/** Resumable streams: starting them, and taking them up again in any process. */
export class Resumption {
  readonly #core: Core;
  readonly #writers = new Map<string, LoggedStream>();
  readonly #followers = new Map<string, { reader: Reader; wake: () => void }>();

  constructor(core: Core) {
    this.#core = core;
    core.cluster.on('follow', ({ key }) => this.#handOver(key));
    core.cluster.on('appended', ({ key }) => this.#followers.get(key)?.wake());
  }

  startCall(call: Call, connection: Stream): LoggedStream {
    const stream = new LoggedStream(this.#core, call.session!.id, newStreamId(CALL_STREAM), connection);
    stream.open(call.revision.primedStreams, JSON.stringify(call.request.id));
    this.#writers.set(stream.key, stream);
    call.onEnd(() => this.#core.finishBeforeClosing(stream.close().then(() => void this.#writers.delete(stream.key))));
    return stream;
  }

  /** Serves a GET. Resolves to `false` if the stream is over and the client has had all of it. */
  async serve(session: Session, lastEventId: string | undefined, reader: Reader, peer: Peer): Promise<boolean> {
    const [, streamId, sequence] = /^([\w-]{1,64})\.(\d{1,15})$/.exec(lastEventId ?? '') ?? [];
    if (streamId?.startsWith(CALL_STREAM)) return this.#followCall(session, streamId, Number(sequence), reader);

    const isResumed = streamId?.startsWith(SESSION_STREAM) === true;
    const id = isResumed ? streamId : newStreamId(SESSION_STREAM);
    const stream = new LoggedStream(this.#core, session.id, id, reader);
    try {
      const { listener, wasHeld } = await this.#core.streams.takeOver(session, stream, peer);
      const events = isResumed ? await this.#read(stream.key, 0) : [];
      reader.open();
      const isWhole = await replay(events, id, Number(sequence), reader);
      if (isResumed)
        stream.continueAfter(
          Math.max(Number(sequence), events.at(-1)?.sequence ?? 0),
          events.map(({ json }) => json.length),
        );
      else stream.open(session.dialect!.revision.primedStreams);
      // Changes were logged only for as long as some process held the stream.
      if (lastEventId !== undefined && !(wasHeld && isWhole && events.length > 0))
        this.#core.listeners.catchUp(listener);
      return true;
    } catch (error) {
      this.#core.streams.abandon(session, stream);
      throw error;
    }
  }

  /** The clients of a closing process resume elsewhere. */
  close(): void {
    for (const { reader } of this.#followers.values()) void reader.close();
  }

  async #followCall(session: Session, streamId: string, after: number, reader: Reader): Promise<boolean> {
    const key = logKey(session.id, streamId);
    let hasWriter = await this.#findWriter(key);
    let woken = deferred();
    const follower = { reader, wake: () => woken.resolve() };
    void this.#followers.get(key)?.reader.close();
    this.#followers.set(key, follower);
    reader.onClose(follower.wake);
    try {
      let events = await this.#read(key, 0);
      const requestId = events[0]?.kind === 'o' ? (JSON.parse(events[0].json) as RequestId) : undefined;
      if (events.length === 0 && !hasWriter) {
        throw new Refusal(
          'expiredStream',
          'That stream is unknown, or older than resumable.maxAgeMs. Send the request again.',
        );
      }
      if (events.every(({ sequence, json }) => sequence <= after || !json) && events.at(-1)?.kind === 'z') return false;

      for (reader.open(); reader.isAttached; events = await this.#read(key, after + 1)) {
        await replay(events, streamId, after, reader);
        after = Math.max(after, events.at(-1)?.sequence ?? 0);
        if (events.at(-1)?.kind === 'z') break;
        if (!hasWriter) {
          const error = new McpError(
            ErrorCode.InternalError,
            'The process that ran this request stopped before it finished.',
          );
          await reader.send(errorReply(requestId, error).text, true);
          break;
        }
        if (await withTimeout(woken.promise.then(ignore), WRITER_CHECK_MS, () => true))
          hasWriter = await this.#findWriter(key);
        woken = deferred();
      }
      await reader.close();
      return true;
    } finally {
      if (this.#followers.get(key) === follower) this.#followers.delete(key);
    }
  }

  /** A process that is merely slow to answer counts as alive. */
  async #findWriter(key: string): Promise<boolean> {
    const { cluster } = this.#core;
    return (await this.#handOver(key)) || (await cluster.ask('follow', { key })) !== false || !cluster.isSettled;
  }

  /** If this process writes the log: drops its own connection, and wakes readers from now on. */
  async #handOver(key: string): Promise<boolean> {
    const writer = this.#writers.get(key);
    if (!writer) return false;
    writer.onStored = () => {
      this.#followers.get(key)?.wake();
      this.#core.cluster.tell('appended', { key });
    };
    await writer.close();
    return true;
  }

  async #read(key: string, from: number): Promise<LoggedEvent[]> {
    return (await this.#core.cluster.backplane.readLog(key, from)).map(readEvent);
  }
}

/** Sends the events after `after`, and tells whether none was missing. The client is told of a gap too. */
async function replay(events: LoggedEvent[], streamId: string, after: number, reader: Reader): Promise<boolean> {
  let isWhole = true;
  for (const { sequence, kind, json } of events) {
    if (sequence <= after) continue;
    if (sequence > after + 1) {
      isWhole = false;
      const data = `${sequence - after - 1} messages are lost: the stream's log no longer has them. See resumable.maxBytes.`;
      await reader.send(notification('message', { level: 'warning', data }), true);
    }
    after = sequence;
    if (kind !== 'o' && json) await reader.send(json, true, eventId(streamId, sequence));
  }
  return isWhole;
}
