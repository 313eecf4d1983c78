import cors from 'cors';
import express, { type Request, type RequestHandler, type Response, type Router } from 'express';
import type { Config } from '../lib/config/types.js';
import type { Core } from '../lib/core.js';
import { Refusal, unavailable } from '../lib/protocol/errors.js';
import { toServer, type McpServer, type ServerSource } from '../lib/server.js';
import { andThen, isThenable, type MaybePromise } from '../lib/support/async.js';
import { ConfigError } from '../lib/support/rules.js';
import { authenticate } from './auth.js';
import { Exchange } from './exchange.js';
import { waitForSocket } from './pipelining.js';
import { route, type Transports } from './route.js';
import { wellKnownRouter } from './well-known.js';

const MOUNT_ITSELF = /^\/(\?|$)/;

/** An Express router that serves MCP at the path where it is mounted. */
export interface McpRouter<C = unknown> extends Router {
  /** The server behind the router. */
  readonly server: McpServer<C>;
  /** Serves the OAuth metadata that clients look for. Mount it at the app's root: `app.use(router.wellKnown)`. */
  readonly wellKnown: Router;
}

/**
 * Serves every revision and HTTP transport on one URL.
 *
 * @example
 * app.use('/mcp', mcpRouter(config));
 */
export function mcpRouter<C extends Config>(source: ServerSource<C>): McpRouter<C> {
  return createRouter(source, { modern: true, streamable: true, sse: true });
}

/** Serves only stateless HTTP, for 2026-07-28 clients. */
export function modernRouter<C extends Config>(source: ServerSource<C>): McpRouter<C> {
  return createRouter(source, { modern: true, streamable: false, sse: false });
}

/** Serves only Streamable HTTP, for the revisions with sessions. */
export function streamableHttpRouter<C extends Config>(source: ServerSource<C>): McpRouter<C> {
  return createRouter(source, { modern: false, streamable: true, sse: false });
}

/** Serves only HTTP+SSE, the transport of 2024-11-05. */
export function sseRouter<C extends Config>(source: ServerSource<C>): McpRouter<C> {
  return createRouter(source, { modern: false, streamable: false, sse: true });
}

function createRouter<C extends Config>(source: ServerSource<C>, wanted: Transports): McpRouter<C> {
  const { server, core } = toServer(source);
  const transports = offeredTransports(core, wanted);
  const allowedOrigins = new Set(core.settings.allowedOrigins);
  const corsHeaders = core.settings.cors ? corsMiddleware(core) : undefined;
  core.checkWhenLoaded(() => checkScopesHaveAuth(core));

  function guardAndRoute(exchange: Exchange): MaybePromise<void> {
    const { origin } = exchange.headers;
    if (origin !== undefined && !allowedOrigins.has(origin)) {
      throw new Refusal('foreignOrigin', "The request's Origin is not in the server's allowedOrigins.");
    }
    if (core.isClosed) throw unavailable('The server has shut down. Send the request again.');
    if (!core.isReady) return core.whenReady().then(() => guardAndRoute(exchange));
    const { auth } = core.settings;
    return auth
      ? andThen(authenticate(exchange, auth), () => route(exchange, transports))
      : route(exchange, transports);
  }

  function handle(req: Request, res: Response): void {
    if (res.socket === null) return waitForSocket(req, res, () => handle(req, res));
    const exchange = new Exchange(core, req, res);
    try {
      const routed = guardAndRoute(exchange);
      if (isThenable(routed)) routed.then(undefined, exchange.refuse);
    } catch (error) {
      exchange.refuse(error);
    }
  }

  function mcp(req: Request, res: Response): void {
    // A preflight carries no token, so CORS comes before auth. Any other origin goes on to its 403.
    if (corsHeaders && allowedOrigins.has(req.headers.origin!)) corsHeaders(req, res, () => handle(req, res));
    else handle(req, res);
  }

  const router = express.Router({ mergeParams: true }) as Router & { handle: RequestHandler };
  router.use((req, res, next) => (req.path === '/' ? mcp(req, res) : next()));
  // That first layer ends every request for the mount itself, so the usual ones can skip the router's own work.
  const handleAsRouter = router.handle.bind(router);
  router.handle = (req, res, next) => (MOUNT_ITSELF.test(req.url) ? mcp(req, res) : handleAsRouter(req, res, next));
  return Object.assign(router, { server, wellKnown: wellKnownRouter(core.settings) });
}

function offeredTransports({ settings }: Core, wanted: Transports): Transports {
  const hasOlderRevisions = settings.sessionRevisions.length > 0;
  const offered = {
    modern: wanted.modern && settings.modernRevisions.length > 0,
    streamable: wanted.streamable && hasOlderRevisions,
    sse: wanted.sse && hasOlderRevisions && settings.sessions,
  };
  if (Object.values(offered).includes(true)) return offered;
  throw new ConfigError(
    'Config: "protocolVersions" and "sessions" leave this router nothing to serve. Use mcpRouter, or change them.',
  );
}

function corsMiddleware({ settings: { auth } }: Core): RequestHandler {
  return cors({
    origin: true,
    methods: 'GET,POST,DELETE',
    exposedHeaders: 'Mcp-Session-Id,WWW-Authenticate,Retry-After',
    // An app's own login usually lives in a cookie.
    credentials: auth !== undefined && 'identify' in auth,
    maxAge: 600,
  });
}

function checkScopesHaveAuth({ settings, catalog }: Core): void {
  const scoped = settings.auth ? undefined : catalog.known().find(({ scopes }) => scopes?.length);
  if (scoped) {
    throw new ConfigError(
      `"${scoped.name}" has "scopes", which nobody can hold without "auth". Add "auth" to the config.`,
    );
  }
}
