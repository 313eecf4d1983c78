import { expect } from 'chai';
import { ErrorCode } from 'plain-mcp';
import { startPipe } from '../support/pipe.js';
import { expectError, expectRefusal } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { CLIENT_INFO, modern, openSession, openSse, send } from '../support/wire.js';

const padded = (size) => ({ experimental: { padding: 'x'.repeat(size) } });
const statusesOf = (sessions) => Promise.all(sessions.map(async (session) => (await session.request('ping')).status));

for (const [key, limit] of [
  ['sessions', 3],
  ['sessionBytes', 35_000],
] as const) {
  describe(`at limits.${key}`, () => {
    let url, ended;
    const open = (size = 10_000) => openSession(url, { capabilities: padded(size) });
    beforeEach(async () => {
      ended = [];
      ({ url } = await startHttp({ limits: { [key]: limit }, onSessionEnded: (id) => ended.push(id) }));
    });

    it('sessions that never made a request go first, oldest first', async () => {
      const [used, older, newer] = [await open(), await open(), await open()];
      await used.request('ping');
      const fourth = await open();
      expect(ended).to.deep.equal([older.id]);
      const fifth = await open();
      expect(await statusesOf([used, older, newer, fourth, fifth])).to.deep.equal([200, 404, 404, 200, 200]);
    });

    it('then newcomers get 503, while sessions in use and modern clients carry on', async () => {
      const sessions = [await open(), await open(), await open()];
      await statusesOf(sessions);
      const refused = await open();
      expectRefusal(refused.handshake, 503, ErrorCode.Unavailable, `limits.${key} (${limit})`);
      expect(refused.id).to.equal(undefined);
      expect(await statusesOf(sessions)).to.deep.equal([200, 200, 200]);
      expect((await modern(url, 'server/discover')).status).to.equal(200);
      await sessions[0].delete();
      expect((await open()).handshake.status).to.equal(200);
    });
  });
}

describe('the limits on sessions', () => {
  it('count HTTP+SSE sessions too', async () => {
    const { url } = await startHttp({ limits: { sessions: 1, streams: 2 } });
    const unused = await openSse(url);
    const used = await openSse(url);
    await unused.stream.done;
    await used.request('ping');
    for (let attempt = 0; attempt < 3; attempt++) {
      expectRefusal(await send(url, { method: 'GET' }), 503, ErrorCode.Unavailable, 'limits.sessions (1)');
    }
  });

  it('count subscriptions against sessionBytes', async () => {
    const resources = [{ name: 'note', uriTemplate: 'note://{id}', handler: () => 'text' }];
    const session = await openSession((await startHttp({ resources, limits: { sessionBytes: 3000 } })).url);
    const uri = (letter) => ({ uri: `note://${letter.repeat(2000)}` });
    expect((await session.request('resources/subscribe', uri('a'))).status).to.equal(200);
    expectRefusal(
      await session.request('resources/subscribe', uri('b')),
      503,
      ErrorCode.Unavailable,
      'limits.sessionBytes',
    );
    await session.request('resources/unsubscribe', uri('a'));
    expect((await session.request('resources/subscribe', uri('b'))).status).to.equal(200);
  });

  it('refuse an initialize past initializeBytes, on HTTP and on stdio', async () => {
    const { url } = await startHttp();
    const cause = 'limits.initializeBytes (65536)';
    expectRefusal((await openSession(url, { capabilities: padded(65_536) })).handshake, 413, -32600, cause);
    expect((await openSession(url, { capabilities: padded(65_000) })).handshake.status).to.equal(200);

    const pipe = await startPipe();
    const initialize = (size) =>
      pipe.request('initialize', {
        protocolVersion: '2025-11-25',
        capabilities: padded(size),
        clientInfo: CLIENT_INFO,
      });
    expectError(await initialize(65_536), -32600, cause);
    expect(await initialize(65_000)).to.have.property('result');
  });
});
