import { getRequestListener } from '@hono/node-server';
import { guarded, readJson } from '../server/requests.js';

/** Mounts a web-standard handler through Hono's bridge, which avoids building real Requests and Responses. */
export const bridge = (respond, setup) => guarded(getRequestListener(respond), setup);

/** The same for the SDKs, which are faster when they are handed a parsed body. */
export function bridgeWithParsedBody(respond, setup) {
  const listener = getRequestListener((request, { incoming }) => respond(request, incoming.body));
  return guarded((req, res) => {
    if (req.method !== 'POST') return listener(req, res);
    return readJson(req, (body) => {
      req.body = body;
      return listener(req, res);
    });
  }, setup);
}
