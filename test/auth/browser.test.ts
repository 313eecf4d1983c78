import { expect } from 'chai';
import express from 'express';
import { openPage } from '../support/browser.js';
import { METADATA_URL, OAUTH, bearer } from '../support/callers.js';
import { listen, startHttp } from '../support/server.js';
import { CLIENT_INFO, MODERN, envelope, rpc } from '../support/wire.js';

const input = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } };
const tools = [
  { name: 'where', input, streaming: true, handler: ({ region }, ctx) => `${ctx.auth.subject} in ${region}` },
];
const CALL = {
  body: rpc('tools/call', { name: 'where', arguments: { region: 'eu' }, _meta: envelope() }),
  headers: {
    'mcp-protocol-version': MODERN,
    'mcp-method': 'tools/call',
    'mcp-name': 'where',
    'mcp-param-region': 'eu',
  },
};
const callAs = (headers) => ({ ...CALL, headers: { ...CALL.headers, ...headers } });

/** Opens a page on an origin of its own. Its `request` gives what a script can see of a response, or `'blocked'`. */
async function openSite(test) {
  const page = await openPage(test);
  const origin = await listen(express().get('/', (_req, res) => res.cookie('user', 'carol').send('<p>A web client')));
  await page.goto(origin);
  const request = (url, { method = 'POST', body, headers, credentials }: any = {}): Promise<any> =>
    page.evaluate(
      ([target, init]: any) =>
        fetch(target, init).then(
          async (reply) => ({
            status: reply.status,
            headers: Object.fromEntries(reply.headers),
            text: await reply.text(),
          }),
          () => 'blocked',
        ),
      [
        url,
        {
          method,
          credentials,
          body: JSON.stringify(body),
          headers: { 'content-type': 'application/json', ...headers },
        },
      ],
    );
  return { allowedOrigins: [origin], request };
}

describe('a page in Chromium', () => {
  it('reads the challenge and the metadata, calls a tool, and opens and ends a session', async function () {
    const { allowedOrigins, request } = await openSite(this);
    const { url, origin } = await startHttp({ tools, auth: OAUTH, allowedOrigins, cors: true });

    const refused = await request(url, CALL);
    expect([refused.status, refused.headers['www-authenticate']]).to.deep.equal([
      401,
      `Bearer resource_metadata="${METADATA_URL}"`,
    ]);
    const headers = { 'mcp-protocol-version': '2025-11-25' };
    const metadata = await request(origin + new URL(METADATA_URL).pathname, { method: 'GET', headers });
    expect(JSON.parse(metadata.text).resource).to.equal(OAUTH.resource);
    expect((await request(url, callAs(bearer('alice')))).text).to.include('alice in eu');

    const body = rpc('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT_INFO });
    const id = (await request(url, { body, headers: bearer('alice') })).headers['mcp-session-id'];
    const end = () =>
      request(url, { method: 'DELETE', headers: { ...headers, ...bearer('alice'), 'mcp-session-id': id } });
    expect([(await end()).status, (await end()).status]).to.deep.equal([204, 404]);
  });

  it("sends the app's login cookie, and gets through only with its origin allowed and cors on", async function () {
    const { allowedOrigins, request } = await openSite(this);
    const auth = { identify: (req) => ({ subject: /user=(\w+)/.exec(req.headers.cookie)[1] }) };
    const callWith = async (config) =>
      request((await startHttp({ tools, auth, ...config })).url, { ...CALL, credentials: 'include' });
    expect((await callWith({ allowedOrigins, cors: true })).text).to.include('carol in eu');
    expect(await callWith({ allowedOrigins })).to.equal('blocked');
    expect(await callWith({ allowedOrigins: ['https://other.example.com'], cors: true })).to.equal('blocked');
  });
});
