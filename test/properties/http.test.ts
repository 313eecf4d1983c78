import { expect } from 'chai';
import fc from 'fast-check';
import { startHttp } from '../support/server.js';
import { until } from '../support/wait.js';
import { MODERN, openSession, openSse, send } from '../support/wire.js';
import {
  SAMPLING,
  anyMessage,
  config,
  expectHealthyRun,
  expectOneValidReply,
  isAcknowledgement,
  judge,
} from './messages.js';

const asHeader = (value) => (typeof value === 'string' && /^[!-~]+$/.test(value) ? value : undefined);

/** Each gives a function that POSTs bytes, and gives the response with all that the server said. */
const TRANSPORTS = {
  modern:
    (url) =>
    (body, { value }) => {
      const name = asHeader(value?.params?.name ?? value?.params?.uri ?? value?.params?.taskId);
      const headers = { 'mcp-protocol-version': MODERN, 'mcp-method': asHeader(value?.method), 'mcp-name': name };
      return send(url, { body, headers }).then(readAll);
    },
  async session(url) {
    const session = await openSession(url);
    return (body) => session.post(body).then(readAll);
  },
  sessionless: (url) => (body) => send(url, { body }).then(readAll),
  async 'HTTP+SSE'(url) {
    const { post, stream } = await openSse(url);
    return async (body, { kind }) => {
      stream.messages.length = 0;
      const reply = await post(body);
      if (reply.status !== 202) return reply;
      if (kind === 'request') await stream.final();
      return { status: 202, messages: [...stream.messages] };
    };
  },
};

async function readAll(reply) {
  await Promise.race([reply.done, until(() => reply.isOver || reply.messages.some(isAcknowledgement))]);
  if (!reply.isOver) reply.abort();
  return reply;
}

describe('random and mutated messages over HTTP', function () {
  this.timeout(SAMPLING.numRuns * 200);

  for (const [transport, connect] of Object.entries<any>(TRANSPORTS)) {
    it(`each get exactly one valid reply, if they need one (${transport})`, async () => {
      const { url, logged } = await startHttp({ ...config, sessions: transport !== 'sessionless' });
      const post = await connect(url);
      const said = [];
      const property = fc.asyncProperty(anyMessage(transport === 'modern'), async (bytes) => {
        const sent = judge(bytes);
        // A modern server sends no requests, so it refuses responses.
        if (transport === 'modern' && sent.kind === 'silent' && sent.value.method === undefined) sent.kind = 'invalid';
        const { status, messages } = await post(bytes, sent);
        expect(status).to.be.oneOf({ request: [200, 202, 400, 404], silent: [202], invalid: [400] }[sent.kind]);
        expectOneValidReply(sent, messages);
        said.push(...messages);
      });
      await fc.assert(property, SAMPLING);
      expectHealthyRun(logged, said);
    });
  }

  it('get a JSON-RPC answer and no server error, whatever their method and headers', async () => {
    const { url, logged } = await startHttp({ ...config, resumable: true });
    const { id } = await openSession(url);
    const header = (...usual) =>
      fc.option(
        fc.oneof(
          fc.constantFrom(...usual),
          fc.string().map((text) => text.trim()),
        ),
        { nil: undefined },
      );
    const request = fc.record({
      method: fc.constantFrom('POST', 'POST', 'GET', 'PUT', 'OPTIONS'),
      query: fc.oneof(
        fc.constantFrom('', '', '?sessionId=', `?sessionId=${id}`, '?%'),
        fc.webQueryParameters().map((text) => `?${text}`),
      ),
      body: fc.oneof(anyMessage(true), anyMessage(false)),
      headers: fc.record(
        {
          accept: header('*/*', 'application/json', 'text/event-stream;q=x', ';'),
          'content-type': header('application/json', 'application/json;', 'application/json; charset="'),
          'mcp-session-id': header(id),
          'mcp-protocol-version': header(MODERN, '2025-11-25'),
          'mcp-name': header('=?base64?=', '=?base64?%?='),
          'last-event-id': header('c.1', 's1.9'),
        },
        { requiredKeys: [] },
      ),
    });
    const property = fc.asyncProperty(request, async ({ method, query, body, headers }) => {
      const reply = await send(url + query, { method, headers, body: method === 'GET' ? undefined : body });
      if (reply.isStream) reply.abort();
      expect(reply.status).to.be.below(500);
      if (reply.status >= 400) expect(reply.body.error.code).to.be.a('number');
    });
    await fc.assert(property, SAMPLING);
    expect(logged).to.deep.equal([]);
  });
});
