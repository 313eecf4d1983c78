import { expect } from 'chai';
import { PLAIN_CLIENTS, onEachBackplane, startFleet } from '../../support/backplanes.js';
import { connect } from '../../support/clients.js';
import { afterTest } from '../../support/cleanup.js';
import { startProxy } from '../../support/proxy.js';
import { heard, lastEventId, resume, steeredTool } from '../../support/resumable.js';
import { sleep, until } from '../../support/wait.js';
import { openSession } from '../../support/wire.js';

const count = (length) => Array.from({ length }, (_, index) => `message ${index}`);

onEachBackplane(
  "a call's resumable stream",
  (openStore) => {
    async function startCall(resumable: object = {}, sessionOptions = {}, store?) {
      const { tool, next } = steeredTool();
      const members = await startFleet(
        store ?? (await openStore()),
        { tools: [tool], resumable, tasks: { leaseMs: 1 } },
        3,
      );
      const session = await openSession(members[0].url, sessionOptions);
      const posting = session.request('tools/call', { name: 'steered' });
      const call = await next();
      await call.say('first');
      const post = await posting;
      await post.next(Boolean);
      return { urls: members.map(({ url }) => url), session, post, call, next };
    }

    for (const version of ['2025-03-26', '2025-11-25']) {
      it(`gives a ${version} client what it missed, then the rest as it comes, on any process`, async () => {
        const { urls, session, post, call } = await startCall({}, { version });
        post.abort();
        await call.say('missed');
        const second = await resume(session, lastEventId(post), urls[1]);
        await call.say('live');
        await until(() => second.messages.length === 2);
        second.abort();
        call.finish('result');
        const third = await resume(session, lastEventId(second), urls[2]);
        await third.done;

        expect([post, second, third].map(heard)).to.deep.equal([['first'], ['missed', 'live'], ['result']]);
        expect((await resume(session, lastEventId(third), urls[0])).status).to.equal(204);
      });
    }

    it('loses and repeats nothing when its connection breaks again and again in full flow', async () => {
      const { urls, session, post, call } = await startCall();
      const talking = (async () => {
        for (const message of count(200)) await call.say(message).then(() => sleep(0));
        call.finish('result');
      })();
      const all = [];
      for (let stream = post, turn = 1; !all.includes('result'); turn++) {
        await stream.next(Boolean);
        stream.abort();
        await stream.done;
        all.push(...heard(stream));
        stream = await resume(session, lastEventId(stream), urls[turn % 3]);
      }
      await talking;
      expect(all).to.deep.equal(['first', ...count(200), 'result']);
    });

    it('takes over from a connection that the server still thinks is open', async () => {
      const { urls, session, post, call } = await startCall();
      const resumed = await resume(session, lastEventId(post), urls[1]);
      await post.done;
      call.finish('result');
      await resumed.done;
      expect([post, resumed].map(heard)).to.deep.equal([['first'], ['result']]);
    });

    it("never gives another stream's messages, nor another session's", async () => {
      const { urls, session, post, call, next } = await startCall();
      await session.request('tools/call', { name: 'steered' });
      const other = await next();
      await other.say('of the other call');
      other.finish('the other result');
      const stranger = await openSession(urls[1]);
      const stolen = await resume(stranger, post.events[0].id);
      expect(stolen.status).to.equal(410);

      call.finish('result');
      const resumed = await resume(session, post.events[0].id, urls[1]);
      await resumed.done;
      expect(heard(resumed)).to.deep.equal(['first', 'result']);
    });

    it('keeps the newest maxBytes, and says how many messages are lost', async () => {
      const { urls, session, post, call } = await startCall({ maxBytes: 350 });
      call.ctx.closeStream();
      for (const message of count(10)) await call.say(message);
      call.finish('result');
      const resumed = await resume(session, lastEventId(post), urls[1]);
      await resumed.done;
      const [warning, ...kept] = heard(resumed);
      expect(warning).to.match(/^8 messages are lost.*resumable\.maxBytes/);
      expect(kept).to.deep.equal(['message 8', 'message 9', 'result']);
    });

    it('keeps a result that is larger than maxBytes', async () => {
      const { urls, session, post, call } = await startCall({ maxBytes: 350 });
      call.ctx.closeStream();
      call.finish('x'.repeat(100_000));
      const resumed = await resume(session, lastEventId(post), urls[1]);
      await resumed.done;
      expect(heard(resumed)).to.deep.equal(['x'.repeat(100_000)]);
    });

    it('is gone maxAgeMs after its end, with 410 and not 404', async () => {
      const { urls, session, post, call } = await startCall({ maxAgeMs: 50 });
      call.finish('result');
      await post.done;
      await until(async () => (await resume(session, post.events[0].id, urls[1])).status === 410);
    });

    it('can be resumed after it has been quiet for so long that its log has expired', async () => {
      const store = await openStore();
      let logTtlMs = 1;
      async function backplane() {
        const real = await store.backplane();
        function connectBriefly(client) {
          const connection = real.connect(client);
          const append = (key, entries, options) => connection.append(key, entries, { ...options, ttlMs: logTtlMs });
          return { ...connection, append };
        }
        return { connect: connectBriefly };
      }
      const { urls, session, post, call } = await startCall({}, {}, { backplane });
      call.ctx.closeStream();
      await sleep(50);
      logTtlMs = 60_000;
      const resumed = await resume(session, lastEventId(post), urls[1]);
      call.finish('result');
      await resumed.done;
      expect(heard(resumed)).to.deep.equal(['result']);
    });

    it('ends without a reply when the call is cancelled', async () => {
      const { urls, session, post, call } = await startCall();
      const resumed = await resume(session, lastEventId(post), urls[1]);
      await session.notify('cancelled', { requestId: call.ctx.request.id }, { url: urls[2] });
      await resumed.done;
      expect(heard(resumed)).to.deep.equal([]);
      expect((await resume(session, lastEventId(post))).status).to.equal(204);
    });

    for (const sdk of ['v1', 'v2']) {
      it(`is polled by the ${sdk} client, also after a connection that brought nothing`, async () => {
        const { tool, next } = steeredTool();
        const members = await startFleet(await openStore(), { tools: [tool], resumable: { retryMs: 10 } }, 3);
        const proxy = await startProxy(members.map(({ url }) => url));
        afterTest(proxy.close);
        const { callTool, notifications, transport } = await connect({ sdk, url: proxy.url });
        const ids = [];
        const result = callTool('steered', {}, { onresumptiontoken: (id) => ids.push(id) });
        const call = await next();
        call.ctx.closeStream();
        // The first id primes the POST, and the second is repeated on the GET that resumes it.
        await until(() => ids.length === 2);
        proxy.dropConnections();
        await call.say('missed');
        call.finish('result');

        expect((await result).content[0].text).to.equal('result');
        expect(heard({ messages: notifications })).to.deep.equal(['missed']);
        const polls = proxy.log.filter(({ headers }) => headers['last-event-id'] === ids[0]);
        expect(polls.map(({ headers }) => headers['mcp-session-id'])).to.deep.equal(Array(2).fill(transport.sessionId));
      });
    }
  },
  PLAIN_CLIENTS,
);
