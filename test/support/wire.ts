// Raw HTTP, for tests of what is on the wire. The official clients would hide it.
import { afterTest } from './cleanup.js';
import { until } from './wait.js';

export const MODERN = '2026-07-28';
export const SESSION_VERSIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'];
export const CLIENT_INFO = { name: 'wire', version: '1.0.0' };

let lastId = 0;

export function rpc(method, params?, id: string | number = ++lastId) {
  return { jsonrpc: '2.0', id, method, params };
}

export function envelope(capabilities = {}, more = {}) {
  return {
    'io.modelcontextprotocol/protocolVersion': MODERN,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...more,
  };
}

/**
 * Sends a request and resolves at its headers. A header set to `undefined` is left out.
 * `events` and `messages` fill as a stream arrives; `body` is a JSON reply; `done` resolves when the response ends.
 */
export async function send(url, { method = 'POST', headers = {}, body }: any = {}) {
  const controller = new AbortController();
  afterTest(() => controller.abort());
  const all = {
    accept: 'application/json, text/event-stream',
    ...(body !== undefined && { 'content-type': 'application/json' }),
    ...headers,
  };
  const response = await fetch(url, {
    method,
    headers: Object.entries(all).filter(([, value]) => value !== undefined) as [string, string][],
    body: typeof body === 'object' && !(body instanceof Uint8Array) ? JSON.stringify(body) : body,
    signal: controller.signal,
  });
  const type = response.headers.get('content-type') ?? '';
  const reply: any = {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    isStream: type.startsWith('text/event-stream'),
    events: [],
    messages: [],
    text: '',
    isOver: false,
    abort: () => controller.abort(),
    /** The first message that `matches`, once it has come. */
    next: (matches) => until(() => reply.messages.find(matches)),
    /** The JSON-RPC response, however it travels. */
    final: () => reply.next((message) => !message.method),
  };
  reply.done = (reply.isStream ? readEvents(response, reply) : response.text().then((text) => (reply.text = text)))
    .catch(() => {})
    .then(() => (reply.isOver = true));
  if (!reply.isStream) await reply.done;
  if (type.startsWith('application/json')) reply.messages.push((reply.body = JSON.parse(reply.text)));
  return reply;
}

async function readEvents(response, reply) {
  let unparsed = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    reply.text += text;
    const blocks = (unparsed + text).split('\n\n');
    unparsed = blocks.pop();
    for (const block of blocks.filter((candidate) => !candidate.startsWith(':'))) {
      const event = Object.fromEntries(block.split('\n').map((line) => /^(\w+): ?(.*)$/s.exec(line).slice(1)));
      reply.events.push(event);
      if (event.event === 'message') reply.messages.push(JSON.parse(event.data));
    }
  }
}

/** One well-formed modern request. */
export function modern(url, method, params: any = {}, { capabilities, meta, headers, id }: any = {}) {
  return send(url, {
    body: rpc(method, { ...params, _meta: envelope(capabilities, meta) }, id),
    headers: {
      'mcp-protocol-version': MODERN,
      'mcp-method': method,
      'mcp-name': params.name ?? params.uri ?? params.taskId,
      ...headers,
    },
  });
}

/** A Streamable HTTP session that has done its handshake. Each method takes `{ url, headers }` to go elsewhere. */
export async function openSession(
  url,
  { version = '2025-11-25', capabilities = {}, headers = {}, initialized = true } = {},
) {
  const handshake = await send(url, {
    headers,
    body: rpc('initialize', { protocolVersion: version, capabilities, clientInfo: CLIENT_INFO }),
  });
  const id = handshake.headers['mcp-session-id'];
  const http = (method, body, options: any = {}) =>
    send(options.url ?? url, {
      method,
      body,
      headers: { 'mcp-session-id': id, 'mcp-protocol-version': version, ...headers, ...options.headers },
    });
  const session = {
    id,
    handshake,
    post: (body, options?) => http('POST', body, options),
    request: (method, params?, options?) => http('POST', rpc(method, params, options?.id), options),
    notify: (method, params?, options?) =>
      http('POST', { jsonrpc: '2.0', method: `notifications/${method}`, params }, options),
    respond: (requestId, result, options?) => http('POST', { jsonrpc: '2.0', id: requestId, result }, options),
    get: (options?) => http('GET', undefined, options),
    delete: (options?) => http('DELETE', undefined, options),
  };
  if (id && initialized) await session.notify('initialized');
  return session;
}

/** An HTTP+SSE session that has done its handshake, unless `initialized` is false. */
export async function openSse(
  url,
  { version = '2024-11-05', capabilities = {}, headers = {}, initialized = true } = {},
) {
  const stream = await send(url, { method: 'GET', headers: { accept: 'text/event-stream', ...headers } });
  const endpoint = new URL((await until(() => stream.events[0])).data, url);
  const post = (body, options: any = {}) =>
    send(new URL(endpoint.pathname + endpoint.search, options.url ?? url), {
      body,
      headers: { accept: '*/*', ...headers, ...options.headers },
    });
  /** Gives the JSON-RPC response from the stream. */
  async function request(method, params?, options?) {
    const body = rpc(method, params, options?.id);
    await post(body, options);
    return stream.next((message) => message.id === body.id && !message.method);
  }
  if (initialized) {
    await request('initialize', { protocolVersion: version, capabilities, clientInfo: CLIENT_INFO });
    await post({ jsonrpc: '2.0', method: 'notifications/initialized' });
  }
  return { id: endpoint.searchParams.get('sessionId'), stream, endpoint, post, request };
}
