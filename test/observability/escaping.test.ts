import { expect } from 'chai';
import { z } from 'zod';
import { startHttp } from '../support/server.js';
import { modern, openSession, openSse, rpc, send } from '../support/wire.js';

const FORGERY = 'x\r\nSet-Cookie: forged\r\n\r\nevent: forged\ndata: {"forged":true}\n\n\rid: 9\r';

async function echo({ text }, _ctx, notify) {
  await notify.progress(1, 2, text);
  return text;
}
const config = { tools: [{ name: 'echo', streaming: true, input: z.object({ text: z.string() }), handler: echo }] };
const params = { name: 'echo', arguments: { text: FORGERY } };
const meta = { progressToken: FORGERY };

describe("a client's text", () => {
  for (const [transport, call] of Object.entries({
    modern: (url) => modern(url, 'tools/call', params, { meta, id: FORGERY }),
    streamable: async (url) =>
      (await openSession(url)).request('tools/call', { ...params, _meta: meta }, { id: FORGERY }),
    async sse(url) {
      const { request, stream } = await openSse(url, { version: '2025-11-25' });
      await request('tools/call', { ...params, _meta: meta }, { id: FORGERY });
      return stream;
    },
  })) {
    it(`starts no line of its own in a ${transport} stream, and arrives whole`, async () => {
      const stream = await call((await startHttp(config)).url);
      const reply = await stream.next(({ id }) => id === FORGERY);
      expect(reply.result.content[0].text).to.equal(FORGERY);
      expect(stream.messages.at(-2).params).to.include({ progressToken: FORGERY, message: FORGERY });
      for (const line of stream.text.split(/[\r\n]/)) {
        expect(line).to.match(/^$|^event: (message|endpoint)$|^data: (\{"jsonrpc"|\/mcp\?)/);
      }
    });
  }

  it('stays encoded in the endpoint event, from the query and from the mount path', async () => {
    const { origin } = await startHttp(config, { path: '/:tenant/mcp' });
    const encoded = encodeURIComponent(FORGERY);
    const { stream, endpoint } = await openSse(`${origin}/${encoded}/mcp?q=${encoded}`, { initialized: false });
    expect(stream.text).to.match(/^event: endpoint\ndata: \S+\n\n$/);
    expect(endpoint.searchParams.get('q')).to.equal(FORGERY);
  });

  it('reaches no header of a refusal', async () => {
    const { url } = await startHttp(config);
    const session = await openSession(url);
    for (const { headers, body } of [
      await session.request(FORGERY),
      await session.request('tools/call', { name: FORGERY }),
      await send(url, { body: rpc('ping'), headers: { 'mcp-session-id': 'forged', 'mcp-protocol-version': 'forged' } }),
    ]) {
      expect(body).to.have.property('error');
      expect(JSON.stringify(headers)).not.to.include('forged');
    }
  });
});
