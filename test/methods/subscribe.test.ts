import { expect } from 'chai';
import { startSession } from '../input/callers.js';
import { connect } from '../support/clients.js';
import { startHttp } from '../support/server.js';
import { gate, until } from '../support/wait.js';
import { modern, openSession } from '../support/wire.js';

const handler = () => 'text';
const note = { name: 'note', uriTemplate: 'note://{id}', handler };
const CONFIG = { tools: [], prompts: [], resources: [note] };
const UPDATED = 'notifications/resources/updated';

for (const transport of ['http', 'sse', 'stdio']) {
  describe(`changes on a session over ${transport}`, () => {
    it('announce each list that is added to or removed from, once for a burst', async () => {
      const { server, heard, request, next } = await startSession(CONFIG, { transport });
      const counts = () =>
        ['tools', 'prompts', 'resources'].map((list) => heard(`notifications/${list}/list_changed`).length);
      for (const name of ['a', 'b', 'c']) {
        server.tools.add({ name, handler });
        server.prompts.add({ name, handler });
        server.resources.add({ name, uri: `test://${name}`, handler });
      }
      await until(() => !counts().includes(0));
      server.prompts.remove('a');
      await until(() => counts()[1] === 2);
      await request('resources/subscribe', { uri: 'note://last' });
      server.resources.resourceUpdated('note://last');
      await next(({ method }) => method === UPDATED);
      expect(counts()).to.deep.equal([1, 2, 1]);
    });

    it('name only the resources that it subscribes to now, once each', async () => {
      const { server, heard, request, next } = await startSession(CONFIG, { transport });
      for (const id of [1, 1, 2, 'last']) {
        expect((await request('resources/subscribe', { uri: `note://${id}` })).result).to.deep.equal({});
      }
      for (const uri of ['note://2', 'note://never']) {
        expect((await request('resources/unsubscribe', { uri })).result).to.deep.equal({});
      }
      for (const id of [1, 2, 3, 'last']) server.resources.resourceUpdated(`note://${id}`);
      await next(({ params }) => params?.uri === 'note://last');
      expect(heard(UPDATED).map(({ params }) => params)).to.deep.equal([{ uri: 'note://1' }, { uri: 'note://last' }]);
    });

    it('are no longer looked at once it has ended', async () => {
      let checks = 0;
      const ended = gate();
      const config = { resources: [{ ...note, visible: () => ++checks }], onSessionEnded: ended.open };
      const { server, request, end } = await startSession(config, { transport });
      await request('resources/subscribe', { uri: 'note://1' });
      server.resources.resourceUpdated('note://1');
      expect(checks).to.equal(2);
      await end();
      await ended.opened;
      server.resources.resourceUpdated('note://1');
      expect(checks).to.equal(2);
    });
  });
}

describe('resources/subscribe', () => {
  it('takes the rights of a read', async () => {
    const resources = [
      { name: 'scoped', uri: 'test://scoped', scopes: ['read'], handler },
      { name: 'hidden', uri: 'test://hidden', visible: () => false, handler },
    ];
    const session = await openSession(
      (await startHttp({ resources, auth: { identify: () => ({ subject: 'eve' }) } })).url,
    );
    const subscribe = (uri) => session.request('resources/subscribe', { uri });
    expect((await subscribe('test://scoped')).status).to.equal(403);
    for (const uri of ['test://hidden', 'test://missing']) {
      expect((await subscribe(uri)).body.error.code).to.equal(-32002);
    }
  });

  it('is bounded by limits.subscriptions, also for requests that arrive together', async () => {
    const lookups = gate();
    let waiting = 0;
    const resources = [{ ...note, visible: () => (++waiting === 3 && lookups.open(true), lookups.opened) }];
    const { request } = await startSession({ resources, limits: { subscriptions: 2 } }, { transport: 'stdio' });
    const replies = await Promise.all([1, 2, 3].map((id) => request('resources/subscribe', { uri: `note://${id}` })));
    expect(replies.map(({ error }) => error?.message.includes('limits.subscriptions (2)'))).to.deep.equal([
      undefined,
      undefined,
      true,
    ]);
    expect((await request('resources/subscribe', { uri: 'note://1' })).result).to.deep.equal({});
  });

  it('does not exist for a modern client, nor listen for a session', async () => {
    const { url } = await startHttp(CONFIG);
    const session = await openSession(url);
    expect((await modern(url, 'resources/subscribe', { uri: 'note://1' })).body.error.code).to.equal(-32601);
    expect((await session.request('subscriptions/listen', { notifications: {} })).body.error.code).to.equal(-32601);
  });

  it('shares one feed with listen, and keeps sessions apart', async () => {
    const { url, server } = await startHttp(CONFIG);
    const listening = await modern(url, 'subscriptions/listen', {
      notifications: { resourceSubscriptions: ['note://1'] },
    });
    await listening.next(Boolean);
    const streams = [];
    for (const uri of ['note://1', 'note://2']) {
      const session = await openSession(url);
      await session.request('resources/subscribe', { uri });
      streams.push(await session.get());
    }
    for (const uri of ['note://1', 'note://2']) server.changes.resourceUpdated(uri);
    const firsts = await Promise.all(
      [listening, ...streams].map((stream) => stream.next(({ method }) => method === UPDATED)),
    );
    expect(firsts.map(({ params }) => params.uri)).to.deep.equal(['note://1', 'note://1', 'note://2']);
  });

  for (const sdk of ['v1', 'v2']) {
    it(`serves the official client ${sdk}`, async () => {
      const { url, server } = await startHttp(CONFIG);
      const { client, notifications } = await connect({ sdk, url });
      await client.subscribeResource({ uri: 'note://1' });
      // The client does not wait for its GET stream to open.
      const first = await until(() => (server.resources.resourceUpdated('note://1'), notifications[0]));
      expect(first).to.deep.include({ method: UPDATED, params: { uri: 'note://1' } });
    });
  }
});
