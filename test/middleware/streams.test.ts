import { expect } from 'chai';
import { callOf, echo, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { modernText, openSocket } from '../support/socket.js';
import { until } from '../support/wait.js';
import { modern, openSession, openSse } from '../support/wire.js';

const heartbeatsOf = ({ text }) => text.split(/^:.*\n\n/m).length - 1;
const isListChange = ({ method }) => method === 'notifications/tools/list_changed';

describe("a session's GET stream", () => {
  it('has its headers at once, and nothing else until there is news', async () => {
    const { url, server } = await startHttp({ tools: [echo] });
    const stream = await (await openSession(url)).get();
    expect(stream).to.include({ status: 200, isStream: true, text: '' });
    server.tools.remove('echo');
    await stream.next(isListChange);
    expect(stream.events).to.have.length(1);
  });

  it('is taken over by a newer one, even at the limit on streams', async () => {
    const { url, server } = await startHttp({ tools: [echo], limits: { streams: 1 } });
    const session = await openSession(url);
    const [older, newer] = [await session.get(), await session.get()];
    expect(newer.status).to.equal(200);
    await older.done;
    server.tools.remove('echo');
    await newer.next(isListChange);
    expect(older.messages).to.deep.equal([]);
  });

  it('can be lost without ending the session', async () => {
    const { url } = await startHttp({ limits: { streams: 1 } });
    const [session, other] = [await openSession(url), await openSession(url)];
    (await session.get()).abort();
    await until(async () => (await other.get()).status === 200);
    expect((await session.request('ping')).status).to.equal(200);
  });
});

describe('heartbeats', () => {
  it('keep every kind of quiet stream open, as comments', async () => {
    const { tool, calls, started } = holder({ streaming: true });
    const { url } = await startHttp({ tools: [tool], heartbeatMs: 10 });
    const session = await openSession(url);
    const replies = [
      await modern(url, 'tools/call', callOf('hold')),
      await session.request('tools/call', callOf('hold')),
    ];
    const streams = [
      await session.get(),
      (await openSse(url)).stream,
      await modern(url, 'subscriptions/listen', { notifications: {} }),
    ];
    await until(() => [...replies, ...streams].every((stream) => heartbeatsOf(stream) >= 3));
    await started(2);
    for (const call of calls) call.finish();
    await Promise.all(replies.map(({ done }) => done));
    expect(replies.flatMap(({ messages }) => messages.map(textOf))).to.deep.equal(['done', 'done']);
    expect(streams[0].events).to.deep.equal([]);
  });
});

describe('a connection of its own', () => {
  const listenText = (url) => modernText(url, 'subscriptions/listen', { notifications: {} });

  it('cancels a modern JSON call when it closes', async () => {
    const { tool, started } = holder();
    const { url } = await startHttp({ tools: [tool] });
    const { socket } = openSocket(url, modernText(url, 'tools/call', callOf('hold')));
    const { signal } = await started();
    expect(signal.aborted).to.equal(false);
    socket.destroy();
    await until(() => signal.aborted);
    expect(signal.reason.name).to.equal('AbortError');
  });

  it('gets pipelined requests answered in order', async () => {
    const { url } = await startHttp({ tools: [echo] });
    const words = ['word1', 'word2', 'word3'];
    const client = openSocket(
      url,
      words.map((text) => modernText(url, 'tools/call', callOf('echo', { text }))).join(''),
    ).read();
    await until(() => client.received.includes('word3'));
    expect(client.received.match(/word\d/g)).to.deep.equal(words);
  });

  it('leaves nothing taken when it closes with pipelined streams waiting', async () => {
    const { url } = await startHttp({ limits: { streams: 3 } });
    const client = openSocket(url, listenText(url).repeat(3)).read();
    await until(() => client.received.includes('acknowledged'));
    client.socket.destroy();
    for (let count = 0; count < 3; count++) {
      await until(async () => (await modern(url, 'subscriptions/listen', { notifications: {} })).status === 200);
    }
  });

  it('is closed if it piles up requests behind a stream', async () => {
    const { url } = await startHttp();
    const { socket } = openSocket(url, listenText(url).repeat(300)).read();
    await until(() => socket.destroyed);
    expect((await modern(url, 'server/discover')).status).to.equal(200);
  });
});
