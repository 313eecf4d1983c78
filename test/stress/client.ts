// A lean client on node:http, so that the load is not limited by the client.
import assert from 'node:assert/strict';
import { Agent, request } from 'node:http';
import { until } from '../support/wait.js';
import { CLIENT_INFO, MODERN, envelope, rpc } from '../support/wire.js';

export const PATIENCE_MS = 120_000;
export const agent = new Agent({ keepAlive: true });

const HEADERS = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };

/** `headed` resolves at the headers and `ended` when the response is over; `messages` fills, and `onMessage` is told. */
export function http(url, { method = 'POST', headers = {}, body }: any) {
  const outgoing = request(url, { method, agent, headers: { ...HEADERS, ...headers } });
  const exchange: any = { messages: [], disconnect: () => outgoing.destroy() };
  exchange.ended = new Promise((resolve) => outgoing.on('close', () => setImmediate(resolve, exchange)));
  exchange.headed = new Promise((resolve) =>
    outgoing.on('response', () => resolve(exchange)).on('close', () => resolve(exchange)),
  );
  outgoing.on('error', (error) => (exchange.error = error));
  outgoing.on('response', (response) => {
    Object.assign(exchange, { status: response.statusCode, headers: response.headers });
    let unparsed = '';
    response.setEncoding('utf8').on('data', (text) => {
      const events = (unparsed + text).split('\n\n');
      unparsed = events.pop();
      for (const event of events) {
        const [, name, data] = /^event: (\w+)\ndata: (.*)$/.exec(event) ?? [];
        if (name === 'endpoint') exchange.endpoint = new URL(data, url);
        if (name === 'message') exchange.messages.push(JSON.parse(data));
      }
      exchange.onMessage?.();
    });
    response.on('end', () => unparsed && exchange.messages.push(JSON.parse(unparsed)));
  });
  outgoing.end(body && JSON.stringify(body));
  return exchange;
}

export function modern(url, method, params, id = 1) {
  const headers = { 'mcp-protocol-version': MODERN, 'mcp-method': method, 'mcp-name': params.name ?? '' };
  return http(url, { headers, body: rpc(method, { ...params, _meta: envelope({}, params._meta) }, id) });
}

const protocolVersion = '2025-11-25';
const INITIALIZE = rpc('initialize', { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO }, 'hello');
const INITIALIZED = { jsonrpc: '2.0', method: 'notifications/initialized' };

export async function expectStatus(exchange, status) {
  await exchange.ended;
  assert.equal(exchange.status, status, exchange.error ?? JSON.stringify(exchange.messages));
  return exchange;
}

export async function openSession(url) {
  const id = (await expectStatus(http(url, { body: INITIALIZE }), 200)).headers['mcp-session-id'];
  const headers = { 'mcp-session-id': id, 'mcp-protocol-version': protocolVersion };
  const post = (body) => http(url, { headers, body });
  await expectStatus(post(INITIALIZED), 202);
  return {
    id,
    post,
    get: () => http(url, { method: 'GET', headers }),
    close: () => expectStatus(http(url, { method: 'DELETE', headers }), 204),
  };
}

export async function openSse(url) {
  const stream = http(url, { method: 'GET' });
  await until(() => stream.endpoint, PATIENCE_MS);
  const post = (body) => http(stream.endpoint, { body });
  for (const body of [INITIALIZE, INITIALIZED]) await expectStatus(post(body), 202);
  await until(() => stream.messages.shift(), PATIENCE_MS);
  return { stream, post };
}

/** Runs `work` for each index below `count`, so many at a time. Each lane has a number of its own. */
export async function inLanes(count, work, lanes = 64) {
  let next = 0;
  const run = async (_, lane) => {
    while (next < count) await work(next++, lane);
  };
  await Promise.all(Array.from({ length: lanes }, run));
}
