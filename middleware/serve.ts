import { once } from 'node:events';
import type { Server } from 'node:http';
import { Server as NetServer, isIPv6, type AddressInfo } from 'node:net';
import express, { type Express } from 'express';
import type { Config } from '../lib/config/types.js';
import { isServer, toServer, type McpServer, type ServerSource } from '../lib/server.js';
import { nextTurn } from '../lib/support/async.js';
import * as rules from '../lib/support/rules.js';
import { mcpRouter } from './router.js';
import { createTunedServer } from './tuned-server.js';

/** Where `serve` listens. */
export interface ServeOptions {
  /** Default 8081; 0 picks a free one. */
  port?: number;
  /** Default `'127.0.0.1'`, which only this machine can reach. */
  host?: string;
  /** Default `'/mcp'`. */
  path?: string;
  /** Express's `trust proxy` setting, so that rate limits see the client's address behind a proxy. */
  trustProxy?: boolean | number | string;
}

/** A stand-alone server that is listening. */
export interface RunningServer<C = unknown> {
  /** The URL for clients. */
  readonly url: string;
  /** The MCP server. */
  readonly server: McpServer<C>;
  /** The Express app, for routes of your own. */
  readonly app: Express;
  /** Drains the server, then stops listening. */
  close(options?: { graceMs?: number }): Promise<void>;
}

const SERVE_RULES = {
  port: rules.integer(0, 65_535),
  host: rules.nonEmptyString,
  path: rules.rule('a path that starts with "/"', (path) => typeof path === 'string' && path.startsWith('/')),
  trustProxy: rules.either(rules.boolean, rules.either(rules.integer(0), rules.string)),
};

/** Longer than load balancers keep an idle connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 65_000;
/** How long a stopping server keeps an idle connection, and one whose request is on its way or being answered. */
const IDLE_LINGER_MS = 250;
const BUSY_LINGER_MS = 2000;
const SIGNALS = ['SIGTERM', 'SIGINT'] as const;

const running = new Set<RunningServer['close']>();

/** Serves a config by itself: MCP at `/mcp`, a health check at `/health`, and a drain on SIGTERM. */
export async function serve<C extends Config>(
  source: ServerSource<C>,
  options: ServeOptions = {},
): Promise<RunningServer<C>> {
  rules.checkKeys('serve', options, SERVE_RULES);
  const { port = 8081, host = '127.0.0.1', path = '/mcp', trustProxy = false } = options;
  const { server, core } = toServer(source);
  const app = express().disable('x-powered-by').set('trust proxy', trustProxy);
  const httpServer = createTunedServer(app);
  httpServer.keepAliveTimeout = KEEP_ALIVE_MS;
  try {
    const router = mcpRouter(server as McpServer);
    app.use(path, router).use(router.wellKnown);
    app.get('/health', (_req, res) => {
      res.status(core.isClosing ? 503 : 200).json({ status: core.isClosing ? 'draining' : 'ok' });
    });
    await server.ready;
    await once(httpServer.listen({ port, host, backlog: 4096 }), 'listening');
  } catch (error) {
    if (!isServer(source)) await server.close({ graceMs: 0 });
    throw error;
  }

  // It listens on while it drains, because a running call may need its client's answer.
  const stopped = core.closed.then(() => stopListening(httpServer)).finally(() => unwatchSignals(close));
  const close: RunningServer['close'] = (closeOptions) => server.close(closeOptions).then(() => stopped);
  watchSignals(close);
  const url = `http://${isIPv6(host) ? `[${host}]` : host}:${(httpServer.address() as AddressInfo).port}${path}`;
  return { url, server, app, close };
}

async function stopListening(httpServer: Server): Promise<void> {
  // A proxy that reuses a connection must be told to drop it: cutting it would race the proxy's next request.
  httpServer.prependListener('request', (_req, res) => res.setHeader('Connection', 'close'));
  await acceptWaiting(httpServer);
  const idleTimer = setInterval(() => httpServer.closeIdleConnections(), IDLE_LINGER_MS);
  const busyTimer = setTimeout(() => httpServer.closeAllConnections(), BUSY_LINGER_MS);
  // The HTTP server's own `close` also cuts idle connections, so it comes last, to stop that server's timer.
  await once(NetServer.prototype.close.call(httpServer), 'close');
  clearInterval(idleTimer);
  clearTimeout(busyTimer);
  httpServer.close();
}

/** Closing the port resets the connections that have not been accepted yet. */
async function acceptWaiting(httpServer: Server): Promise<void> {
  const deadline = Date.now() + IDLE_LINGER_MS;
  let mayHaveMore = true;
  httpServer.on('connection', () => (mayHaveMore = true));
  while (mayHaveMore && Date.now() < deadline) {
    mayHaveMore = false;
    await nextTurn();
  }
}

function watchSignals(close: RunningServer['close']): void {
  // First in line, so that it still sees an app's own `once` handler.
  if (running.size === 0) for (const signal of SIGNALS) process.prependOnceListener(signal, drainAndExit);
  running.add(close);
}

function unwatchSignals(close: RunningServer['close']): void {
  running.delete(close);
  if (running.size === 0) for (const signal of SIGNALS) process.off(signal, drainAndExit);
}

/** An app with a signal handler of its own decides for itself when to exit. */
function drainAndExit(signal: NodeJS.Signals): void {
  const shouldExit = process.listenerCount(signal) === 0;
  void Promise.allSettled([...running].map((close) => close())).then(() => shouldExit && process.exit());
}
