import { expect } from 'chai';
import { memoryBackplane } from 'plain-mcp';
import { SECRET } from '../../support/backplanes.js';
import { heard, lastEventId, resume, steeredTool } from '../../support/resumable.js';
import { startHttp } from '../../support/server.js';
import { gate, sleep, until } from '../../support/wait.js';
import { SESSION_VERSIONS, modern, openSession } from '../../support/wire.js';

const leave = { name: 'leave', handler: (_, ctx) => ctx.closeStream() ?? 'result' };

async function startPolledCall(config = {}) {
  const { tool, next } = steeredTool();
  const started = await startHttp({ tools: [tool], resumable: true, ...config });
  const session = await openSession(started.url);
  const post = await session.request('tools/call', { name: 'steered' });
  const call = await next();
  call.ctx.closeStream();
  await post.done;
  return { ...started, session, call, eventId: lastEventId(post) };
}

describe('resumable streams in one process', () => {
  for (const version of SESSION_VERSIONS) {
    const isPrimed = version === '2025-11-25';
    it(`${isPrimed ? 'prime a' : 'neither prime nor close early for a'} ${version} client`, async () => {
      const { url } = await startHttp({ tools: [leave], resumable: { retryMs: 250 } });
      const session = await openSession(url, { version });
      const post = await session.request('tools/call', { name: 'leave' });
      await post.done;
      expect(post.events).to.have.length(1);
      expect(post.events[0].id).to.be.a('string');
      if (isPrimed) expect(post.events[0]).to.include({ data: '', retry: '250' });
      const answer = isPrimed ? await resume(session, lastEventId(post)) : post;
      await answer.done;
      expect(heard(answer)).to.deep.equal(['result']);
    });
  }

  it('leave other replies as JSON, where closeStream does nothing', async () => {
    const [resumable, plain] = [
      await startHttp({ tools: [leave], resumable: true }),
      await startHttp({ tools: [leave] }),
    ];
    const params = { name: 'leave' };
    const replies = [
      await modern(resumable.url, 'tools/call', params),
      await (
        await openSession(resumable.url)
      ).request('tools/call', params, { headers: { accept: 'application/json' } }),
      await (await openSession(plain.url)).request('tools/call', params),
    ];
    expect(replies.map(({ body }) => body.result.content[0].text)).to.deep.equal(['result', 'result', 'result']);
  });

  it('let a client fetch its result from a draining server, which waits for it', async () => {
    const { server, session, call, eventId } = await startPolledCall({ resumable: { retryMs: 60_000 } });
    const closed = server.close({ graceMs: 60_000 });
    expect((await session.get()).status).to.equal(503);
    call.finish('result');
    await sleep(50);
    const resumed = await resume(session, eventId);
    await Promise.all([resumed.done, closed]);
    expect(heard(resumed)).to.deep.equal(['result']);
  });

  it('tell a resumed client when the grace time has cut its call off', async () => {
    const { server, session, eventId } = await startPolledCall();
    const resumed = await resume(session, eventId);
    await Promise.all([server.close({ graceMs: 0 }), resumed.done]);
    expect(heard(resumed)).to.deep.equal(['The server shut down before the call finished.']);
  });

  it('give a client its place back even if the server closes while it reads the log', async () => {
    const [memory, reading, release] = [memoryBackplane(), gate(), gate()];
    function connect(client) {
      const connection = memory.connect(client);
      const readLog = (key, from) => reading.open() ?? release.opened.then(() => connection.readLog(key, from));
      return { ...connection, readLog };
    }
    const { server, session, eventId } = await startPolledCall({ backplane: { connect }, secret: SECRET });
    const resuming = resume(session, eventId);
    await reading.opened;
    await server.close({ graceMs: 0 });
    const resumed = await resuming;
    await resumed.done;
    release.open();
    expect(resumed.events.map(({ id }) => id)).to.deep.equal([eventId]);
  });

  it('count only attached GET streams against limits.streams', async () => {
    const { url, session, call, eventId } = await startPolledCall({ limits: { streams: 1 } });
    const other = await openSession(url);
    await session.get();
    const replacement = await session.get();
    expect([replacement.status, (await other.get()).status]).to.deep.equal([200, 503]);

    const resumed = await resume(session, eventId);
    call.finish('result');
    await resumed.final();
    replacement.abort();
    await until(async () => (await other.get()).status === 200);
  });
});
