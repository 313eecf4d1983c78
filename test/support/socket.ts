// HTTP on a bare socket, for what `fetch` will not do: stop reading, pipeline, or send half a body.
import { connect } from 'node:net';
import { afterTest } from './cleanup.js';
import { MODERN, envelope, rpc } from './wire.js';

export function httpText(url, { method = 'POST', headers = {}, body = '' }: any = {}) {
  const { host, pathname, search } = new URL(url);
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const all = {
    host,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
    ...headers,
  };
  const lines = Object.entries<string>(all).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}: ${value}\r\n`,
  );
  return `${method} ${pathname}${search} HTTP/1.1\r\n${lines.join('')}\r\n${text}`;
}

export function modernText(url, method, params: any = {}, meta = {}) {
  return httpText(url, {
    headers: { 'mcp-protocol-version': MODERN, 'mcp-method': method, 'mcp-name': params.name },
    body: rpc(method, { ...params, _meta: envelope({}, meta) }),
  });
}

/** Writes `text`, and reads nothing until `read()` is called. From then on `received` fills. */
export function openSocket(url, text) {
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port), hostname).on('error', () => {});
  afterTest(() => socket.destroy());
  socket.write(text);
  const client = {
    socket,
    received: '',
    read() {
      socket.setEncoding('utf8').on('data', (chunk) => (client.received += chunk));
      return client;
    },
  };
  return client;
}
