// A load balancer on loopback with no sticky routing. It needs no mocha.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';

/**
 * Sends each request to the next of `targets` (URLs, of which only the port counts) and streams the reply back.
 * A refused connection or a 503 moves on to the one after; any other failure is a 502, as the call may have run.
 * `log` gets a `{ method, headers, port, status }` for each request.
 */
export async function startProxy(targets: string[]) {
  const log = [];
  let turn = 0;

  async function forward(req, res) {
    const body = await buffer(req);
    const clientLeft = new AbortController();
    res.on('close', () => clientLeft.abort());
    const first = turn++;
    let reply;
    let port;
    for (let tries = 0; tries < targets.length && (!reply || reply.statusCode === 503); tries++) {
      port = Number(new URL(targets[(first + tries) % targets.length]).port);
      const next = await attempt(port, req, body, clientLeft.signal);
      if (next) reply?.resume();
      reply = next ?? reply;
    }
    if (!reply) throw new Error('Every process refused the connection.');
    log.push({ method: req.method, headers: req.headers, port, status: reply.statusCode });
    res.writeHead(reply.statusCode, endToEnd(reply.headers)).flushHeaders();
    pipeline(reply, res, () => {});
  }

  const server = createServer((req, res) => {
    forward(req, res).catch((error) => {
      if (res.destroyed) return;
      log.push({ method: req.method, headers: req.headers, status: 502 });
      res.writeHead(502).end(`Bad gateway: ${error.message}`);
    });
  });
  server.keepAliveTimeout = 65_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  return {
    origin,
    url: `${origin}/mcp`,
    log,
    /** Breaks every open connection, as a network fault would. */
    dropConnections: () => server.closeAllConnections(),
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

/** The reply at its headers, or nothing if the connection was refused. */
function attempt(port, { method, url: path, headers }, body, signal) {
  return new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port, method, path, headers: endToEnd(headers), agent: false, signal }, resolve)
      .on('error', (error: any) => (isRefusal(error) ? resolve(undefined) : reject(error)))
      .end(body);
  });
}

/** A port that closes also resets the connections that wait on it. A process that read its request and died hangs up. */
function isRefusal({ code, syscall }) {
  return syscall !== undefined && ['ECONNREFUSED', 'ECONNRESET', 'EPIPE'].includes(code);
}

function endToEnd(headers) {
  const hopByHop = ['connection', 'keep-alive', 'transfer-encoding'];
  return Object.fromEntries(Object.entries<string>(headers).filter(([name]) => !hopByHop.includes(name)));
}
