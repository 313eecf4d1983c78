import { AsyncResource } from 'node:async_hooks';
import type { IncomingMessage, ServerResponse } from 'node:http';

/** Node itself stops reading pipelined requests only once their answers pile up, and these have none yet. */
const MOST_WAITING = 256;

const waitingBySocket = new WeakMap<object, number>();

/**
 * Holds a pipelined request back until the answers before it are out. Until then its response has no socket,
 * so it would never hear of a disconnect or a timeout, and what it had taken of the limits would stay taken.
 */
export function waitForSocket({ socket }: IncomingMessage, res: ServerResponse, proceed: () => void): void {
  const waiting = (waitingBySocket.get(socket) ?? 0) + 1;
  if (waiting > MOST_WAITING) return void socket.destroy();
  waitingBySocket.set(socket, waiting);
  // The event comes in the AsyncLocalStorage context of the request ahead, which may be another user's.
  const proceedInOwnContext = AsyncResource.bind(proceed);
  res.once('socket', () => {
    waitingBySocket.set(socket, waitingBySocket.get(socket)! - 1);
    process.nextTick(proceedInOwnContext);
  });
}
