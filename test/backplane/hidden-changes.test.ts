import { expect } from 'chai';
import { NAMED_CALLERS, as, joinFleet, onEachBackplane } from '../support/backplanes.js';
import { until } from '../support/wait.js';
import { modern, openSession } from '../support/wire.js';

const handler = () => '';
const visible = (ctx) => ctx.auth.subject === 'ada';
const note = { name: 'note', uriTemplate: 'note://{id}', handler };
const notifications = { toolsListChanged: true, resourcesListChanged: true, resourceSubscriptions: ['note://end'] };

onEachBackplane(
  'a change to a definition that not everyone sees',
  (openStore) => {
    /** Changes a list in one process, and gives the callers of another who heard of it. */
    async function whoHears(list, definition, configThere = {}) {
      const store = await openStore();
      const config = { auth: NAMED_CALLERS, tools: [], resources: [note] };
      const { server } = await joinFleet(store, config);
      const { url } = await joinFleet(store, { ...config, ...configThere });
      const session = await openSession(url, as('sam'));
      await session.request('resources/subscribe', { uri: 'note://end' });
      const listen = (user) => modern(url, 'subscriptions/listen', { notifications }, as(user));
      const streams = { ada: await listen('ada'), eve: await listen('eve'), session: await session.get() };

      let isPublished = false;
      server.changes.subscribe(() => (isPublished = true));
      server[list].add(definition);
      await until(() => isPublished);
      server.resources.resourceUpdated('note://end');
      for (const stream of Object.values(streams)) await stream.next(({ params }) => params?.uri === 'note://end');
      return Object.entries(streams).flatMap(([name, { messages }]) =>
        messages.filter(({ method }) => method.endsWith('list_changed')).map(() => name),
      );
    }

    it('reaches those who can see it in the process where they listen', async () => {
      const secret = { name: 'secret', visible, handler };
      expect(await whoHears('tools', secret, { tools: [secret] })).to.deep.equal(['ada']);
    });

    it('is judged by the template itself, where the definition is one', async () => {
      const secret = { name: 'secret', uriTemplate: 'secret://{id}', visible, handler };
      expect(await whoHears('resources', secret, { resources: [note, secret] })).to.deep.equal(['ada']);
    });

    it('reaches sessions everywhere if it only needs one', async () => {
      expect(await whoHears('tools', { name: 'local', needsSession: true, handler })).to.deep.equal(['session']);
    });

    it('reaches nobody in a process that cannot judge, even where a public template matches', async () => {
      expect(await whoHears('resources', { name: 'secret', uri: 'note://secret', visible, handler })).to.deep.equal([]);
    });
  },
  ['redis'],
);
