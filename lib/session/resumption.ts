import type { Core } from '../core.js';
import type { Call } from '../dispatch/call.js';
import type { Peer, Stream } from '../dispatch/channel.js';
import { ErrorCode, McpError, Refusal, unavailable } from '../protocol/errors.js';
import { errorReply } from '../protocol/outgoing.js';
import type { RequestId } from '../protocol/types.js';
import { deferred, ignore, withTimeout } from '../support/async.js';
import { keepingPlace, readEvents, readPosition, replay, type Position } from './log-reader.js';
import { CALL_STREAM, LoggedStream, logKey, newStreamId, type LoggedEvent } from './logged-stream.js';
import { serveSessionStream } from './resumable-session-stream.js';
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

/** Resumable streams: starting them, and taking them up again in any process. */
export class Resumption {
  readonly #core: Core;
  readonly #writers = new Map<string, LoggedStream>();
  readonly #followers = new Map<string, { reader: Reader; wake: () => void }>();
  /** Logs that hold a reply for which a client is about to come, and that would end with this process. */
  readonly #uncollected = new Set<string>();
  #isClosed = false;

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
    const { load } = this.#core;
    const position = readPosition(lastEventId);
    // Each unread replay takes memory.
    if (position && load.isFull) throw load.refusal('bytesInFlight');
    const isPrimed = session.dialect!.revision.primedStreams;
    const reader = position && isPrimed ? keepingPlace(connection, position) : connection;
    // The call was accepted, so neither a drain nor `limits.streams` keeps its client from the rest of it.
    if (position?.streamId.startsWith(CALL_STREAM)) return this.#followCall(session, position, reader);

    await serveSessionStream(this.#core, session, { reader, peer, position, isReturning: lastEventId !== undefined });
    return true;
  }

  /** A drain waits while polling clients have yet to fetch replies that only this process has. */
  get hasUncollected(): boolean {
    return this.#uncollected.size > 0;
  }

  /** The clients of a closing process resume elsewhere. */
  close(): void {
    this.#isClosed = true;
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

  async #followCall(session: Session, from: Position, reader: Reader): Promise<boolean> {
    const key = logKey(session.id, from.streamId);
    const position = { ...from };
    let hasWriter = await this.#findWriter(key);
    // Nothing would ever close a reader that came this late.
    if (this.#isClosed) throw unavailable('The server has shut down. Resume the stream again.');
    let woken = deferred();
    const follower = { reader, wake: () => woken.resolve() };
    void this.#followers.get(key)?.reader.close();
    this.#followers.set(key, follower);
    reader.onClose(follower.wake);
    try {
      let events: LoggedEvent[] | undefined = await readEvents(this.#core, key);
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
        events = await readEvents(this.#core, key, position.sequence + 1).catch(ignore);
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
    stream.continueAfter(position.sequence, await readEvents(this.#core, stream.key));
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
