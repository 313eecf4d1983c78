import { once } from 'node:events';
import { createServer, IncomingMessage, ServerResponse } from 'node:http';
import express from 'express';

/** Classes whose instances are born with the app's prototypes, so that Express has nothing to re-parent. */
function classesFor(app) {
  class AppRequest extends IncomingMessage {}
  class AppResponse extends ServerResponse {}
  app.request = Object.setPrototypeOf(AppRequest.prototype, app.request);
  app.response = Object.setPrototypeOf(AppResponse.prototype, app.response);
  return { IncomingMessage: AppRequest, ServerResponse: AppResponse };
}

/** The Express app that every contestant is mounted on. The 'tuned' kind matches what `serve()` sets up. */
export async function startHost(kind) {
  const app = express();
  let handler;
  app.disable('x-powered-by');
  app.use('/mcp', (req, res, next) => handler(req, res, next));
  const server = createServer(kind === 'tuned' ? classesFor(app) : {}, app).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: server.address().port,
    mount(next) {
      handler = next;
    },
  };
}
