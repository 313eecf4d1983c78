// One server with many callers, on any transport.
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { runStdio } from 'plain-mcp/stdio';
import { makeServer, startHttp } from './server.js';
import { until } from './wait.js';
import { CLIENT_INFO, modern, openSession, openSse, rpc } from './wire.js';

export const HTTP_TRANSPORTS = ['modern-http', 'streamable-http', 'sse'];
export const TRANSPORTS = [...HTTP_TRANSPORTS, 'stdio'];

export const RESOURCE = 'https://mcp.example.com/mcp';
export const METADATA_URL = 'https://mcp.example.com/.well-known/oauth-protected-resource/mcp';

/** Takes any token from `bearer` at its word. */
export const OAUTH = {
  resource: RESOURCE,
  authorizationServers: ['https://login.example.com'],
  verify: (token) => JSON.parse(Buffer.from(token, 'base64url').toString()),
};

export function bearer(subject, scopes = [], more = {}) {
  const token = Buffer.from(JSON.stringify({ subject, scopes, ...more })).toString('base64url');
  return { authorization: `Bearer ${token}` };
}

/**
 * `as(subject, scopes)` connects a caller. Its `request` gives the JSON-RPC response, and `watch(uris)` subscribes to
 * those and to every list, and gives the array that the notifications arrive in.
 */
export async function startCallers(transport, config = {}) {
  const all = { auth: OAUTH, ...config };
  const started: any = transport === 'stdio' ? makeServer(all) : await startHttp(all);
  return { ...started, as: (subject, scopes = []) => CALLERS[transport](started, subject, scopes) };
}

const CALLERS = {
  async 'modern-http'({ url }, subject, scopes) {
    const headers = bearer(subject, scopes);
    return {
      request: async (method, params?, id?) => (await modern(url, method, params, { headers, id })).final(),
      async watch(resourceSubscriptions = []) {
        const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
        const notifications = { ...lists, resourceSubscriptions };
        const stream = await modern(url, 'subscriptions/listen', { notifications }, { headers });
        await stream.next(() => true);
        return stream.messages;
      },
    };
  },
  async 'streamable-http'({ url }, subject, scopes) {
    const session = await openSession(url, { headers: bearer(subject, scopes) });
    const request = async (method, params?, id?) => (await session.request(method, params, { id })).final();
    return onSession(request, async () => (await session.get()).messages);
  },
  async sse({ url }, subject, scopes) {
    const { request, stream } = await openSse(url, { headers: bearer(subject, scopes) });
    return onSession(
      (method, params, id) => request(method, params, { id }),
      () => stream.messages,
    );
  },
  async stdio({ server }, subject, scopes) {
    const streams = { input: new PassThrough(), output: new PassThrough() };
    const messages = [];
    createInterface({ input: streams.output }).on('line', (line) => messages.push(JSON.parse(line)));
    await runStdio(server, { streams, auth: { subject, scopes } });
    const write = (message) => streams.input.write(`${JSON.stringify(message)}\n`);
    function request(method, params?, id?) {
      const body = rpc(method, params, id);
      write(body);
      return until(() => messages.find((message) => message.id === body.id && !message.method));
    }
    await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT_INFO });
    write({ jsonrpc: '2.0', method: 'notifications/initialized' });
    return onSession(request, () => messages);
  },
};

function onSession(request, openStream) {
  async function watch(uris = []) {
    for (const uri of uris) await request('resources/subscribe', { uri });
    return openStream();
  }
  return { request, watch };
}
