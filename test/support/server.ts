import { once } from 'node:events';
import express from 'express';
import { createMcpServer } from 'plain-mcp';
import { mcpRouter } from 'plain-mcp/express';
import { afterTest } from './cleanup.js';

/** A server with a name, whose log is kept in `logged` as `{ level, message, ...fields }`. Closed after the test. */
export function makeServer(config = {}) {
  const logged = [];
  const record = (level) => (fields, message) => logged.push({ level, message, ...fields });
  const logger = { info: record('info'), warn: record('warn'), error: record('error') };
  const server = createMcpServer({ name: 'test', version: '1.0.0', logger, ...config });
  afterTest(() => server.close({ graceMs: 0 }));
  return { server, logged };
}

/** Listens on a free loopback port until the test ends, and gives the origin. */
export async function listen(app) {
  const httpServer = app.listen(0, '127.0.0.1');
  await once(httpServer, 'listening');
  afterTest(() => {
    httpServer.closeAllConnections();
    return once(httpServer.close(), 'close');
  });
  return `http://127.0.0.1:${httpServer.address().port}`;
}

/** Serves a config over HTTP. Pass an `app` to have middleware above the router. */
export async function startHttp(config = {}, { app = express(), path = '/mcp', router: makeRouter = mcpRouter } = {}) {
  const { server, logged } = makeServer(config);
  const router = makeRouter(server);
  app.use(path, router).use(router.wellKnown);
  const origin = await listen(app);
  return { server, logged, app, origin, url: origin + path };
}
