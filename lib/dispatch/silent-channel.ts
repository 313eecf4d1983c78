import { ignore } from '../support/async.js';
import type { Channel, Peer } from './channel.js';

/** For a call that runs on a peer's behalf, with no request of theirs to answer. */
export function silentChannel({ transport, locals, auth }: Peer, reply: Channel['reply'] = ignore): Channel {
  return { transport, locals, auth, canSend: false, send: ignore, abandon: ignore, reply };
}
