// Reading a stream's log, and sending a client the part that it missed.
import type { Core } from '../core.js';
import { notification } from '../protocol/outgoing.js';
import { CALL_STREAM, SESSION_STREAM, eventId, readEvent, type LoggedEvent } from './logged-stream.js';
import type { Reader } from './resumption.js';

/** The last event that a client has had. */
export interface Position {
  streamId: string;
  sequence: number;
}

/** `undefined` for an event id that is not one of ours. */
export function readPosition(lastEventId = ''): Position | undefined {
  const [, streamId = '', sequence] = /^([\w-]{1,64})\.(\d{1,15})$/.exec(lastEventId) ?? [];
  const isOurs = streamId.startsWith(CALL_STREAM) || streamId.startsWith(SESSION_STREAM);
  return isOurs ? { streamId, sequence: Number(sequence) } : undefined;
}

export async function readEvents({ cluster }: Core, key: string, from = 0): Promise<LoggedEvent[]> {
  return (await cluster.backplane.readLog(key, from)).map(readEvent);
}

/**
 * The official clients forget their place when a connection ends that brought no event id.
 * So this one starts by repeating theirs, even if it is closed before it could be opened.
 */
export function keepingPlace(reader: Reader, { streamId, sequence }: Position): Reader {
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
export async function replay(events: LoggedEvent[], position: Position, reader: Reader): Promise<boolean> {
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
