import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { BAD_MESSAGES } from '../support/bad-messages.js';
import { callOf, echo, expectRefusal, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { httpText, openSocket } from '../support/socket.js';
import { until } from '../support/wait.js';
import { MODERN, envelope, openSession, openSse, rpc, send } from '../support/wire.js';

const MODERN_HEADERS = { 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': 'echo' };

/** For each transport: how to POST any body, and how to get the reply to a good one. */
const TRANSPORTS = {
  async modern(url) {
    const post = (body, { headers }: any = {}) => send(url, { body, headers: { ...MODERN_HEADERS, ...headers } });
    return { post, _meta: envelope(), replyTo: (posted) => posted.body };
  },
  session: async (url) => ({ post: (await openSession(url)).post, replyTo: (posted) => posted.body }),
  async 'HTTP+SSE'(url) {
    const { post, stream } = await openSse(url);
    return { post, replyTo: () => stream.next(({ id }) => id === 'good') };
  },
};

for (const [transport, open] of Object.entries<any>(TRANSPORTS)) {
  describe(`a POST body (${transport})`, () => {
    let client, good, logged;
    const expectServed = async (body, options?) =>
      expect(textOf(await client.replyTo(await client.post(body, options)))).to.equal('né');

    beforeEach(async () => {
      const started = await startHttp({ tools: [echo] });
      logged = started.logged;
      client = await open(started.url);
      good = rpc('tools/call', callOf('echo', { text: 'né' }, { _meta: client._meta }), 'good');
    });

    for (const [name, [body, code, cause, id]] of Object.entries(BAD_MESSAGES)) {
      it(`gets 400 for ${name}, and the server carries on`, async () => {
        const reply = await client.post(body);
        expectRefusal(reply, 400, code, cause);
        expect(reply.body.id).to.equal(id);
        await expectServed(good);
        expect(logged).to.deep.equal([]);
      });
    }

    it('gets 400 when it is empty', async () => expectRefusal(await client.post(''), 400, -32700, 'not valid JSON'));

    it('gets 415 when it is not declared as JSON, or is compressed', async () => {
      for (const type of ['text/plain', 'application/x-www-form-urlencoded', undefined]) {
        const reply = await client.post(Buffer.from(JSON.stringify(good)), { headers: { 'content-type': type } });
        expectRefusal(reply, 415, -32600, 'Content-Type');
      }
      const zipped = await client.post(gzipSync(JSON.stringify(good)), { headers: { 'content-encoding': 'gzip' } });
      expectRefusal(zipped, 415, -32600, 'Content-Encoding');
    });

    it('is served with a charset in its type', () =>
      expectServed(good, { headers: { 'content-type': 'Application/JSON; charset=UTF-8' } }));

    it('is served with a byte order mark and CRLF', () =>
      expectServed(`\uFEFF${JSON.stringify(good, null, 2).replaceAll('\n', '\r\n')}\r\n`));
  });
}

describe('a POST body that does not arrive in one piece', () => {
  const chunked = { ...MODERN_HEADERS, 'content-length': undefined, 'transfer-encoding': 'chunked' };
  const inChunks = (...chunks) =>
    `${chunks.map((chunk) => `${chunk.length.toString(16)}\r\n${chunk}\r\n`).join('')}0\r\n\r\n`;
  const good = JSON.stringify(rpc('tools/call', callOf('echo', { text: 'whole' }, { _meta: envelope() })));

  it('is refused once its chunks pass the limit, and the connection serves the next request', async () => {
    const { url } = await startHttp({ tools: [echo], limits: { messageBytes: 1000 } });
    const tooLarge = httpText(url, { headers: chunked, body: inChunks(' '.repeat(900), ' '.repeat(200_000)) });
    const next = httpText(url, { headers: chunked, body: inChunks(good.slice(0, 9), good.slice(9)) });
    const client = openSocket(url, tooLarge + next).read();
    await until(() => client.received.includes('whole'));
    expect(client.received).to.match(/^HTTP\/1.1 413 .*limits\.messageBytes \(1000\).*HTTP\/1.1 200 /s);
  });

  it('is refused on its announced length, before it is sent', async () => {
    const { url } = await startHttp();
    const client = openSocket(url, httpText(url, { headers: { 'content-length': 2 ** 30 } })).read();
    await until(() => client.received.includes('limits.messageBytes'));
    expect(client.received).to.match(/^HTTP\/1.1 413 /);
  });
});
