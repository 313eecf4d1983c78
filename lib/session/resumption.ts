import type { Core } from '../core.js';
import type { Call } from '../dispatch/call.js';
import type { Peer, Stream } from '../dispatch/channel.js';
import { ErrorCode, McpError, Refusal, unavailable } from '../protocol/errors.js';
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

/** How much later than `retryMs` a polling client may come for its result. */
const POLL_SLACK_MS = 2000;

/** The last event that a client has had. */
interface Position {
  streamId: string;
  sequence: number;
}

/** Resumable streams: starting them, and taking them up again in any process. */
export class Resumption {
  readonly #core: Core;
  readonly #writers = new Map<string, LoggedStream>();
  readonly #followers = new Map<string, { reader: Reader; wake: () => void }>();
  /** Logs that hold a reply for which a client is about to come, and that would end with this process. */
  readonly #uncollected = new Set<string>();

  constructor(core: Core) {
    this.#core = core;
    core.cluster.on('follow', ({ key }) => this.#handOver(key));
    core.cluster.on('appended', ({ key }) => this.#followers.get(key)?.wake());
  }

  startCall(call: Call, connection: Stream): LoggedStream {
    const requestId = JSON.stringify(call.request.id);
    const stream = new LoggedStream(this.#core, call.session!.id, newStreamId(CALL_STREAM), connection, requestId);
    stream.open(call.revision.primedStreams);
    this.#writers.set(stream.key, stream);
    call.onEnd(() => this.#endCall(stream));
    return stream;
  }

  /** Serves a GET. Resolves to `false` if the stream is over and the client has had all of it. */
  async serve(session: Session, lastEventId: string | undefined, connection: Reader, peer: Peer): Promise<boolean> {
    const [, streamId = '', sequence] = /^([\w-]{1,64})\.(\d{1,15})$/.exec(lastEventId ?? '') ?? [];
    const position = { streamId, sequence: Number(sequence) };
    const isPrimed = session.dialect!.revision.primedStreams;
    const isResumed = streamId.startsWith(CALL_STREAM) || streamId.startsWith(SESSION_STREAM);
    const reader = isResumed && isPrimed ? keepingPlace(connection, position) : connection;
    // The call was accepted, so neither a drain nor `limits.streams` keeps its client from the rest of it.
    if (streamId.startsWith(CALL_STREAM)) return this.#followCall(session, position, reader);

    const { load, streams, listeners } = this.#core;
    this.#core.assertOpen();
    // The connection that this one replaces must not count against it.
    void session.stream?.close();
    reader.onClose(load.openStream());
    const stream = new LoggedStream(this.#core, session.id, isResumed ? streamId : newStreamId(SESSION_STREAM), reader);
    try {
      const { listener, wasHeld } = await streams.takeOver(session, stream, peer);
      const events = isResumed ? await this.#read(stream.key, 0) : [];
      reader.open();
      const isWhole = await replay(events, position, reader);
      if (isResumed) stream.continueAfter(position.sequence, events);
      else stream.open(isPrimed);
      // Changes were logged only for as long as some process held the stream.
      if (lastEventId !== undefined && !(wasHeld && isWhole && events.length > 0)) listeners.catchUp(listener);
      return true;
    } catch (error) {
      streams.abandon(session, stream);
      throw error;
    }
  }

  /** A drain waits while polling clients have yet to fetch replies that only this process has. */
  get hasUncollected(): boolean {
    return this.#uncollected.size > 0;
  }

  /** The clients of a closing process resume elsewhere. */
  close(): void {
    for (const { reader } of this.#followers.values()) void reader.close();
  }

  #endCall(stream: LoggedStream): void {
    const { cluster, settings } = this.#core;
    const { key } = stream;
    this.#core.finishBeforeClosing(stream.close().then(() => void this.#writers.delete(key)));
    if (!stream.hasUnsentReply || cluster.isShared) return;
    this.#uncollected.add(key);
    setTimeout(() => this.#uncollected.delete(key), settings.resumable!.retryMs + POLL_SLACK_MS).unref();
  }

  async #followCall(session: Session, { streamId, sequence }: Position, reader: Reader): Promise<boolean> {
    const key = logKey(session.id, streamId);
    const position = { streamId, sequence };
    let hasWriter = await this.#findWriter(key);
    let woken = deferred();
    const follower = { reader, wake: () => woken.resolve() };
    void this.#followers.get(key)?.reader.close();
    this.#followers.set(key, follower);
    reader.onClose(follower.wake);
    try {
      let events: LoggedEvent[] | undefined = await this.#read(key, 0);
      if (events.length === 0 && !hasWriter) throw unknownStream(hasWriter === false);
      if (isFinished(events) && !hasNews(events, position)) return false;

      reader.open();
      let requestId: string | undefined;
      while (reader.isAttached) {
        if (events) {
          requestId ??= events[0]?.requestId;
          await replay(events, position, reader);
          position.sequence = Math.max(position.sequence, events.at(-1)?.sequence ?? 0);
          if (isFinished(events)) this.#uncollected.delete(key);
          else if (hasWriter === false && requestId) await this.#failCall(session, position, requestId, reader);
          if (isFinished(events) || hasWriter === false) break;
        }
        const isQuiet = await withTimeout(woken.promise.then(ignore), WRITER_CHECK_MS, () => true);
        woken = deferred();
        // The reader stays through an outage: a client whose reconnects fail twice gives up.
        if (isQuiet) hasWriter = await this.#findWriter(key).catch(ignore);
        events = await this.#read(key, position.sequence + 1).catch(ignore);
      }
      await reader.close();
      return true;
    } finally {
      if (this.#followers.get(key) === follower) this.#followers.delete(key);
    }
  }

  /** Ends the log of a dead process. Clients come back after an error, and must then find the stream finished. */
  async #failCall(session: Session, position: Position, requestId: string, reader: Reader): Promise<void> {
    const stream = new LoggedStream(this.#core, session.id, position.streamId, reader, requestId);
    stream.continueAfter(position.sequence, await this.#read(stream.key, 0));
    const error = new McpError(
      ErrorCode.InternalError,
      'The process that ran this request stopped before it finished.',
    );
    await stream.finish(errorReply(JSON.parse(requestId) as RequestId, error).text);
  }

  /** `undefined` if there is no telling: a process may be slow to answer, or to come back from an outage. */
  async #findWriter(key: string): Promise<boolean | undefined> {
    const { cluster } = this.#core;
    const isFound = (await this.#handOver(key)) || (await cluster.ask('follow', { key }));
    return isFound || cluster.isSettled ? isFound : undefined;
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

function unknownStream(isCertain: boolean): McpError {
  return isCertain
    ? new Refusal('expiredStream', 'That stream is unknown, or older than resumable.maxAgeMs. Send the request again.')
    : unavailable('The process that has this stream cannot be found just now. Try again shortly.');
}

function isFinished(events: LoggedEvent[]): boolean {
  return events.at(-1)?.kind === 'z';
}

function hasNews(events: LoggedEvent[], position: Position): boolean {
  return events.some(({ sequence, json }) => sequence > position.sequence && json !== '');
}

/**
 * The official clients forget their place when a connection ends that brought no event id.
 * So this one starts by repeating theirs, even if it is closed before it could be opened.
 */
function keepingPlace(reader: Reader, { streamId, sequence }: Position): Reader {
  let isOpen = false;
  function open(): void {
    if (!isOpen) void reader.send('', true, eventId(streamId, sequence));
    isOpen = true;
  }
  return {
    get isAttached() {
      return reader.isAttached;
    },
    open,
    send: (...args) => reader.send(...args),
    onClose: (listener) => reader.onClose(listener),
    close() {
      open();
      return reader.close();
    },
  };
}

/** Sends the events after a position, and tells whether none was missing. The client is told of a gap too. */
async function replay(events: LoggedEvent[], position: Position, reader: Reader): Promise<boolean> {
  let after = position.sequence;
  let isWhole = true;
  for (const { sequence, json } of events) {
    if (sequence <= after) continue;
    if (sequence > after + 1) {
      isWhole = false;
      const data = `${sequence - after - 1} messages are lost: the stream's log no longer has them. See resumable.maxBytes.`;
      await reader.send(notification('message', { level: 'warning', data }), true);
    }
    after = sequence;
    if (json) await reader.send(json, true, eventId(position.streamId, sequence));
  }
  return isWhole;
}
