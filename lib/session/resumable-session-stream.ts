import type { Core } from '../core.js';
import type { Peer } from '../dispatch/channel.js';
import { readEvents, replay, type Position } from './log-reader.js';
import { LoggedStream, SESSION_STREAM, newStreamId } from './logged-stream.js';
import type { Reader } from './resumption.js';
import type { Session } from './session.js';

interface Get {
  reader: Reader;
  peer: Peer;
  /** Where to go on. Without it, a new log is started. */
  position: Position | undefined;
  /** The client has had a stream before, even if its event id means nothing here. */
  isReturning: boolean;
}

/** Makes a GET the session's own stream, and first sends what its client missed. */
export async function serveSessionStream(core: Core, session: Session, get: Get): Promise<void> {
  const { reader, peer, position, isReturning } = get;
  core.assertOpen();
  // The connection that this one replaces must not count against it.
  void session.stream?.close();
  reader.onClose(core.load.openStream());
  const stream = new LoggedStream(core, session.id, position?.streamId ?? newStreamId(SESSION_STREAM), reader);
  try {
    const { listener, wasCurrent } = await core.streams.takeOver(session, stream, peer);
    const events = position ? await readEvents(core, stream.key) : [];
    reader.open();
    const isWhole = position !== undefined && (await replay(events, position, reader)) && events.length > 0;
    if (position) stream.continueAfter(position.sequence, events);
    else stream.open(session.dialect!.revision.primedStreams);
    // Changes were logged only for as long as some process held the stream, and its token was good.
    if (isReturning && !(wasCurrent && isWhole)) core.listeners.catchUp(listener);
  } catch (error) {
    stream.failToStart();
    core.streams.abandon(session, stream);
    throw error;
  }
}
