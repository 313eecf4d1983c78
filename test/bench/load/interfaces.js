// The four ways to reach a server. Each gives a client that is ready for requests.
import assert from 'node:assert/strict';
import { splitLines } from './lines.js';
import { RpcClient } from './rpc-client.js';

const PATH = '/mcp';
const MODERN_REVISION = '2026-07-28';
// The newest session revision that every peer speaks.
const SESSION_REVISION = '2025-06-18';
const SSE_REVISION = '2024-11-05';

const clientInfo = { name: 'bench-client', version: '1.0.0' };
const capabilities = { elicitation: {} };

const headerLines = (headers) =>
  Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('');

const postHeaders = (headers) =>
  headerLines({ 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers });

const streamHeaders = (headers) => headerLines({ ...headers, accept: 'text/event-stream' });

async function initialize(client, protocolVersion) {
  const result = await client.request('initialize', { protocolVersion, capabilities, clientInfo });
  assert.equal(result.protocolVersion, protocolVersion);
  await client.notify('notifications/initialized');
  return client;
}

function modern({ pool, headers }) {
  const fixed = postHeaders({ ...headers, 'mcp-protocol-version': MODERN_REVISION });
  function send(body, method, params) {
    const name = params.name ?? params.uri;
    const routing = `mcp-method: ${method}\r\n${name ? `mcp-name: ${name}\r\n` : ''}`;
    return pool.send({ method: 'POST', path: PATH, headers: fixed + routing, body, onMessage: client.receive });
  }
  const client = new RpcClient(send, {
    'io.modelcontextprotocol/protocolVersion': MODERN_REVISION,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    'io.modelcontextprotocol/clientInfo': clientInfo,
  });
  client.listenForToolChanges = () =>
    new Promise((resolve, reject) => {
      // The first notification is the acknowledgement.
      client.onNotification = resolve;
      client.request('subscriptions/listen', { notifications: { toolsListChanged: true } }).catch(reject);
    });
  return client;
}

async function session({ pool, headers }) {
  let sessionHeaders;
  let lines = postHeaders(headers);
  function rememberSession(head) {
    if (sessionHeaders) return;
    const id = /\r\nmcp-session-id: ([^\r]+)/i.exec(head)?.[1];
    assert.ok(id, 'The server gave no session id');
    sessionHeaders = { ...headers, 'mcp-session-id': id, 'mcp-protocol-version': SESSION_REVISION };
    lines = postHeaders(sessionHeaders);
  }
  const client = new RpcClient((body) =>
    pool.send({ method: 'POST', path: PATH, headers: lines, body, onHead: rememberSession, onMessage: client.receive }),
  );
  client.listenForToolChanges = () =>
    new Promise((resolve, reject) => {
      const request = { method: 'GET', path: PATH, headers: streamHeaders(sessionHeaders) };
      pool.send({ ...request, onHead: resolve, onMessage: client.receive }).catch(reject);
    });
  return initialize(client, SESSION_REVISION);
}

async function sse({ pool, headers }) {
  let endpoint;
  const lines = postHeaders({ ...headers, 'mcp-protocol-version': SSE_REVISION });
  const client = new RpcClient((body) =>
    pool.send({ method: 'POST', path: endpoint, headers: lines, body, onMessage: client.receive }),
  );
  await new Promise((resolve, reject) => {
    function onMessage(data) {
      if (endpoint) return client.receive(data);
      endpoint = data.toString();
      return resolve();
    }
    pool.send({ method: 'GET', path: PATH, headers: streamHeaders(headers), onMessage }).catch(reject);
  });
  return initialize(client, SSE_REVISION);
}

function stdio({ server: { stdin, stdout } }) {
  const client = new RpcClient((text) => {
    // One write for all the requests of a tick keeps the client ahead of the fastest servers.
    if (!stdin.writableCorked) {
      stdin.cork();
      setImmediate(() => stdin.uncork());
    }
    stdin.write(`${text}\n`);
  });
  stdout.on('data', splitLines(client.receive));
  stdout.on('close', () => client.fail(new Error('The server closed its output')));
  return initialize(client, SESSION_REVISION);
}

export const interfaces = { modern, session, sse, stdio };
