import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Below the ports that the system hands out, any of which could be taken before a server starts or restarts on it. */
const FIRST_PORT = 20_000;
const PORT_COUNT = 12_000;

// Test runs that share a machine start in different places.
let turn = randomInt(PORT_COUNT);

/** A loopback port for a server in another process. */
export async function freePort() {
  for (;;) {
    const port = FIRST_PORT + (turn++ % PORT_COUNT);
    const probe = createServer().listen(port, '127.0.0.1');
    try {
      await once(probe, 'listening');
      await once(probe.close(), 'close');
      return port;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}
