import { randomUUID } from 'node:crypto';
import { guarded, readJson } from '../../server/requests.js';
import { ROLE_HEADER } from '../../workloads/catalogue.js';
import { createAnswerer, createLister, progressText } from './answers.js';
import { createAsker } from './questions.js';

const LONG_TEXT = 65_536;

const event = (text) => `data: ${text}\n\n`;
const notification = (method, params) => event(JSON.stringify({ jsonrpc: '2.0', method, params }));
const openStream = (res) => res.writeHead(200, { 'content-type': 'text/event-stream' });
const accept = (res) => res.writeHead(202, { 'content-length': 0 }).end();

function sendJson(res, text, headers) {
  // A short string leaves in one piece with the headers; a long one is cheaper to encode than to measure and encode.
  const body = text.length < LONG_TEXT ? text : Buffer.from(text);
  res.writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body), ...headers });
  res.end(body);
}

function sendList(res, { head, tail }) {
  res.writeHead(200, { 'content-type': 'application/json', 'content-length': head.length + tail.length });
  res.write(head);
  res.end(tail);
}

export async function createHandler(catalogue, setup) {
  const answer = createAnswerer(catalogue);
  const list = createLister(catalogue);
  const asker = createAsker(catalogue);
  const sessions = new Map();
  const listeners = [];

  function listen(res, subscriptionId) {
    const params = subscriptionId && { _meta: { 'io.modelcontextprotocol/subscriptionId': subscriptionId } };
    listeners.push({ res, changed: notification('notifications/tools/list_changed', params) });
    openStream(res);
    if (subscriptionId) res.write(notification('notifications/subscriptions/acknowledged', params));
    else if (setup.interface === 'sse') res.write(`event: endpoint\n${event('/mcp')}`);
    else res.flushHeaders();
  }

  function openSession(message, res) {
    // Copying the id flattens it: Node builds it as a tree of short strings, which takes more heap.
    const id = Buffer.from(randomUUID()).toString();
    sessions.set(id, message.params);
    sendJson(res, answer(message), { 'mcp-session-id': id });
  }

  async function converse(message, res) {
    openStream(res);
    res.end(event(await asker.converse(message, (text) => res.write(event(text)))));
  }

  function answerOnStream(message, stream) {
    if (message.method === 'tools/list') {
      const { head, tail } = list(message);
      for (const part of [`data: ${head}`, tail, '\n\n']) stream.write(part);
    } else {
      const progress = message.params._meta?.progressToken ? progressText(message.params, 'data: ', '\n\n') : '';
      stream.write(progress + event(answer(message)));
    }
  }

  function respond(message, req, res) {
    const { id, method, params } = message;
    if (!method) asker.settle(message);
    if (!method || id === undefined) return accept(res);
    if (setup.interface === 'sse') {
      answerOnStream(message, listeners.at(-1).res);
      return accept(res);
    }
    if (method === 'tools/list') return sendList(res, list(message, req.headers[ROLE_HEADER]));
    if (method === 'initialize') return openSession(message, res);
    if (method === 'subscriptions/listen') return listen(res, id);
    if (asker) return setup.interface === 'modern' ? sendJson(res, asker.round(message)) : converse(message, res);
    if (params._meta?.progressToken) {
      return openStream(res).end(Buffer.from(progressText(params, 'data: ', '\n\n') + event(answer(message))));
    }
    return sendJson(res, answer(message));
  }

  const handler = (req, res) =>
    req.method === 'GET' ? listen(res) : readJson(req, (message) => respond(message, req, res));

  return {
    handler: await guarded(handler, setup),
    changeTools() {
      for (const { res, changed } of listeners) res.write(changed);
    },
  };
}
