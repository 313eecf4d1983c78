import { expect } from 'chai';
import { PLAIN_CLIENTS, onEachBackplane, startFleet } from '../../support/backplanes.js';
import { OAUTH } from '../../support/callers.js';
import { MINUTE, skipAhead } from '../../support/clock.js';
import { heard, lastEventId, resume } from '../../support/resumable.js';
import { sleep, until } from '../../support/wait.js';
import { openSession } from '../../support/wire.js';

const resources = [{ name: 'note', uriTemplate: 'note://{id}', handler: ({ id }) => id }];
const progressOf = ({ messages }) => messages.map(({ params }) => params.progress);

onEachBackplane(
  "a session's resumable GET stream",
  (openStore) => {
    async function openStream() {
      const members = await startFleet(await openStore(), { resources, resumable: true }, 3);
      const session = await openSession(members[0].url, { capabilities: { roots: {} } });
      await session.request('resources/subscribe', { uri: 'note://1' });
      const stream = await session.get();
      await until(() => stream.events.length === 1);
      return { members, session, stream };
    }

    it('keeps what is sent while no client is there, questions included, for any process', async () => {
      const { members, session, stream } = await openStream();
      const [, b, c] = members;
      stream.abort();
      await c.server.sendProgress(session.id, 'job', 1);
      c.server.resources.resourceUpdated('note://1');
      const listed = c.server.listRoots(session.id);
      const resumed = await resume(session, lastEventId(stream), b.url);
      await session.respond((await resumed.next(({ id }) => id)).id, { roots: [] });
      expect(await listed).to.deep.equal({ roots: [] });
      expect(heard(resumed)).to.deep.equal(['notifications/progress', 'notifications/resources/updated', 'roots/list']);
    });

    it('loses and repeats nothing while it moves between processes', async () => {
      const { members, session, stream: first } = await openStream();
      const steps = Array.from({ length: 150 }, (_, index) => index + 1);
      const talking = (async () => {
        for (const step of steps) await members[0].server.sendProgress(session.id, 'job', step).then(() => sleep(0));
      })();
      const all = [];
      for (let stream = first, turn = 1; !all.includes(steps.at(-1)); turn++) {
        await stream.next(Boolean);
        stream.abort();
        await stream.done;
        all.push(...progressOf(stream));
        stream = await resume(session, lastEventId(stream), members[turn % 3].url);
      }
      await talking;
      expect(all).to.deep.equal(steps);
    });

    it('says that everything has changed if no process held it for a while', async () => {
      const { members, session, stream } = await openStream();
      await members[0].server.close();
      await stream.done;
      const resumed = await resume(session, lastEventId(stream), members[1].url);
      await until(() => resumed.messages.length === 2);
      expect(heard(resumed)).to.deep.equal(['notifications/resources/list_changed', 'notifications/resources/updated']);
    });

    for (const [where, index] of Object.entries({ 'the same process': 0, 'another process': 1 })) {
      it(`judges changes after its token expired by the next token, on ${where}`, async () => {
        const verify = (token) => ({
          subject: 'alice',
          scopes: token === 'demoted' ? [] : ['admin'],
          expiresAt: Date.now() + (token === 'brief' ? 1 : 60) * MINUTE,
        });
        const secret = { name: 'secret', uri: 'secret://1', scopes: ['admin'], handler: () => 'a' };
        const config = { resources: [...resources, secret], resumable: true, auth: { ...OAUTH, verify } };
        const members = await startFleet(await openStore(), config);
        const bearing = (token, more = {}) => ({ headers: { authorization: `Bearer ${token}`, ...more } });
        const session = await openSession(members[0].url, bearing('admin'));
        const uris = ['secret://1', 'note://1'];
        for (const uri of uris) await session.request('resources/subscribe', { uri });
        const stream = await session.get(bearing('brief'));
        await until(() => stream.events.length === 1);
        stream.abort();
        skipAhead(MINUTE);
        for (const uri of uris) members[0].server.resources.resourceUpdated(uri);
        await members[0].server.sendProgress(session.id, 'job', 1);
        const demoted = bearing('demoted', { 'last-event-id': lastEventId(stream) });
        const resumed = await session.get({ ...demoted, url: members[index].url });
        await resumed.next(({ params }) => params?.uri === 'note://1');
        expect(resumed.text).to.include('notifications/progress').and.not.include('secret://1');
      });
    }

    it('starts afresh for a Last-Event-ID that it cannot read', async () => {
      const { session } = await openStream();
      const fresh = await resume(session, 'not one of ours');
      await until(() => fresh.messages.length === 2);
      expect(fresh.events[0].id).to.match(/\.0$/);
    });
  },
  PLAIN_CLIENTS,
);
