import { expect } from 'chai';
import { MINUTE, holdClock } from '../support/clock.js';
import { callOf, expectRefusal, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { sleep, until } from '../support/wait.js';
import { openSession, openSse } from '../support/wire.js';

describe('an idle session', () => {
  /** The server's clock and intervals are the test's to move, so the real defaults are what is tested. */
  async function start(config = {}) {
    const ended = [];
    const pass = holdClock();
    const { url } = await startHttp({ onSessionEnded: (id) => ended.push(id), ...config });
    return { url, ended, pass };
  }

  it('ends after 30 minutes without a request, though nobody asks for it', async () => {
    const { url, ended, pass } = await start();
    const [idle, unfinished, busy] = [
      await openSession(url),
      await openSession(url, { initialized: false }),
      await openSession(url),
    ];
    pass(29);
    await busy.request('ping');
    expect(ended).to.deep.equal([]);
    pass(2);
    expect((await busy.request('ping')).status).to.equal(200);
    expect(ended).to.deep.equal([idle.id, unfinished.id]);
    expectRefusal(await idle.request('ping'), 404, -32600, 'initialize');
  });

  it('is not renewed by heartbeats, which come every 15 s, and takes its stream with it', async () => {
    const { url, pass } = await start();
    const streams = [await (await openSession(url)).get(), (await openSse(url)).stream];
    pass(1);
    await until(() => streams[0].text);
    expect(streams[0].text).to.equal(': heartbeat\n\n'.repeat(4));
    pass(30);
    await Promise.all(streams.map(({ done }) => done));
  });

  it('is kept by its stream with keepStreamingSessions', async () => {
    const { url, ended, pass } = await start({ keepStreamingSessions: true });
    const [streaming, silent] = [await openSession(url), await openSession(url)];
    await streaming.get();
    pass(90);
    expect((await streaming.request('ping')).status).to.equal(200);
    expect(ended).to.deep.equal([silent.id]);
  });

  it('is kept by a resumable stream only while a client is attached to it', async () => {
    const { url, ended, pass } = await start({ keepStreamingSessions: true, resumable: true });
    const [attached, detached] = [await openSession(url), await openSession(url)];
    await attached.get();
    (await detached.get()).abort();
    for (let tries = 0; tries < 1000 && ended.length === 0; tries++) await sleep(5).then(() => pass(31));
    expect(ended).to.deep.equal([detached.id]);
    expect((await attached.request('ping')).status).to.equal(200);
  });

  it('is protected by a running call, and its clock restarts when that ends', async () => {
    const { tool, started } = holder();
    const { url, ended, pass } = await start({ tools: [tool], sessionIdleTimeoutMs: 10 * MINUTE });
    const session = await openSession(url);
    const calling = session.request('tools/call', callOf('hold'));
    const call = await started();
    pass(60);
    call.finish();
    expect(textOf((await calling).body)).to.equal('done');
    pass(9);
    await openSession(url);
    expect(ended).to.deep.equal([]);
    pass(2);
    expect((await session.request('ping')).status).to.equal(404);
  });

  it('gives back its place under the limits', async () => {
    const { url, pass } = await start({ limits: { sessions: 1, sessionBytes: 500, streams: 1 } });
    for (let round = 0; round < 3; round++) {
      const session = await openSession(url);
      expect([(await session.request('ping')).status, (await session.get()).status]).to.deep.equal([200, 200]);
      pass(31);
    }
  });
});
