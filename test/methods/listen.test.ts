import { expect } from 'chai';
import { connect } from '../support/clients.js';
import { startPipe } from '../support/pipe.js';
import { startHttp } from '../support/server.js';
import { gate, until } from '../support/wait.js';
import { MODERN, envelope, modern, rpc, send } from '../support/wire.js';

const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';
const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';
const handler = () => 'text';
const note = { name: 'note', uriTemplate: 'note://{id}', handler };
const CONFIG = { tools: [], prompts: [], resources: [note] };

/** `listen` gives a subscription's `messages()` so far, the first of them, and `close`. */
const TRANSPORTS = {
  async http(config) {
    const served = await startHttp(config);
    async function listen(notifications, id, headers?) {
      const reply = await modern(served.url, 'subscriptions/listen', { notifications }, { id, headers });
      return { reply, messages: () => reply.messages, first: await reply.next(Boolean), close: reply.abort };
    }
    return { ...served, listen };
  },
  async stdio(config) {
    const pipe = await startPipe(config);
    async function listen(notifications, id) {
      const start = pipe.messages.length;
      pipe.write(rpc('subscriptions/listen', { notifications, _meta: envelope() }, id));
      const messages = () =>
        pipe.messages.slice(start).filter((m) => (m.params?._meta[SUBSCRIPTION_ID] ?? m.id) === id);
      const close = () => pipe.write({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
      return { messages, first: await until(() => messages()[0]), close };
    }
    return { ...pipe, listen };
  },
};

const summarize = ({ method, params }) => params.uri ?? method.replace('notifications/', '');

/** What a subscription to note://last heard after its acknowledgement, up to an update that is sent now. */
async function heardBy(server, { messages }) {
  server.resources.resourceUpdated('note://last');
  await until(() => messages().at(-1).params.uri === 'note://last');
  return messages().slice(1, -1).map(summarize);
}

/** Makes a change, and waits until the feed has published it. */
async function changeList(server, change) {
  const published = gate();
  const stop = server.changes.subscribe(published.open);
  change();
  await published.opened;
  stop();
}

for (const [transport, start] of Object.entries<any>(TRANSPORTS)) {
  describe(`subscriptions/listen over ${transport}`, () => {
    it('first acknowledges the part that it will honour', async () => {
      const { listen } = await start({ tools: [], resources: [note] });
      const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: false };
      const { first } = await listen({ ...lists, resourceSubscriptions: ['note://1', 'note://1', 'gone://1'] }, 'a');
      const notifications = { toolsListChanged: true, resourceSubscriptions: ['note://1'] };
      expect(first.method).to.equal(ACKNOWLEDGED);
      expect(first.params).to.deep.equal({ notifications, _meta: { [SUBSCRIPTION_ID]: 'a' } });
    });

    it('gives each subscription only what it asked for, under its own id', async () => {
      const { server, listen } = await start(CONFIG);
      const cases = [
        [0, { toolsListChanged: true }, ['tools/list_changed']],
        ['0', { promptsListChanged: true }, ['prompts/list_changed']],
        ['', { resourcesListChanged: true }, ['resources/list_changed']],
        ['listen:0', { resourceSubscriptions: ['note://1', 'note://last'] }, ['note://1']],
      ] as any;
      const subscriptions = [];
      for (const [id, wanted] of cases) {
        subscriptions.push(await listen({ resourceSubscriptions: ['note://last'], ...wanted }, id));
      }
      await changeList(server, () => server.tools.add({ name: 'new', handler }));
      await changeList(server, () => server.prompts.add({ name: 'new', handler }));
      await changeList(server, () => server.resources.add({ name: 'new', uri: 'test://new', handler }));
      for (const uri of ['note://1', 'note://10', 'note://2', 'note://last']) server.resources.resourceUpdated(uri);

      for (const [index, [id, , expected]] of cases.entries()) {
        const { messages } = subscriptions[index];
        await until(() => messages().at(-1).params.uri === 'note://last');
        expect(messages().slice(1, -1).map(summarize)).to.deep.equal(expected);
        for (const { params } of messages()) expect(params._meta[SUBSCRIPTION_ID]).to.equal(id);
      }
    });

    it('makes one notification of a burst, and one more for a removal', async () => {
      const { server, listen } = await start(CONFIG);
      const subscription = await listen({ toolsListChanged: true, resourceSubscriptions: ['note://last'] }, 1);
      await changeList(server, () =>
        Array.from({ length: 100 }, (_, n) => server.tools.add({ name: `t${n}`, handler })),
      );
      await changeList(server, () => server.tools.remove('t0'));
      expect(await heardBy(server, subscription)).to.deep.equal(['tools/list_changed', 'tools/list_changed']);
    });

    it('closes gracefully at shutdown', async () => {
      const { server, listen } = await start(CONFIG);
      const { messages, reply } = await listen({}, 'a');
      await server.close();
      await (reply?.done ?? until(() => messages().length === 3));
      const [, { id, result }, ...rest] = messages();
      expect([id, result.resultType, result._meta[SUBSCRIPTION_ID]]).to.deep.equal(['a', 'complete', 'a']);
      const cancelled = transport === 'stdio' ? [['notifications/cancelled', 'a']] : [];
      expect(rest.map(({ method, params }) => [method, params.requestId])).to.deep.equal(cancelled);
    });

    it('leaves nothing behind when its client closes it', async () => {
      let checks = 0;
      const resources = [{ ...note, visible: () => ++checks }];
      // Room for one stream, and for a few times the bytes of its request.
      const { server, listen } = await start({ resources, limits: { streams: 1, bytesInFlight: 100_000 } });
      const wanted = { resourceSubscriptions: ['note://1'], padding: 'x'.repeat(10_000) };
      let id = 0;
      const listenOnceFree = () =>
        until(async () => {
          const subscription = await listen(wanted, ++id);
          return subscription.first.method === ACKNOWLEDGED && subscription;
        });
      for (let times = 0; times < 20; times++) (await listenOnceFree()).close();
      await listenOnceFree();
      expect((await listen(wanted, ++id)).first.error.message).to.include('limits.streams (1)');
      checks = 0;
      server.resources.resourceUpdated('note://1');
      expect(checks).to.equal(1);
    });

    for (const notifications of [
      undefined,
      [],
      { resourceSubscriptions: 'note://1' },
      { resourceSubscriptions: [1] },
    ]) {
      it(`refuses the filter ${JSON.stringify(notifications)}`, async () => {
        expect((await (await start(CONFIG)).listen(notifications, 1)).first.error.code).to.equal(-32602);
      });
    }

    it('is bounded by limits.subscriptions', async () => {
      const { listen } = await start({ ...CONFIG, limits: { subscriptions: 1 } });
      const { first } = await listen({ resourceSubscriptions: ['note://1', 'note://2'] }, 1);
      expect(first.error.message).to.include('limits.subscriptions (1)');
    });
  });
}

describe('subscriptions/listen', () => {
  it('holds no stdio worker', async () => {
    const pipe = await TRANSPORTS.stdio({ tools: [{ name: 'it', handler }], stdio: { workers: 1 } });
    await pipe.listen({}, 'a');
    await pipe.listen({}, 'b');
    expect((await pipe.modern('tools/call', { name: 'it' })).result.content[0].text).to.equal('text');
  });

  it('is not ended by a cancellation posted over HTTP, which could be any client’s', async () => {
    const { url, server, listen } = await TRANSPORTS.http(CONFIG);
    const subscription = await listen({ resourceSubscriptions: ['note://last'] }, 1);
    const body = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
    expect((await send(url, { body, headers: { 'mcp-protocol-version': MODERN } })).status).to.equal(202);
    expect(await heardBy(server, subscription)).to.deep.equal([]);
  });

  it('tells a caller only of what it may read or see, at the time of the change', async () => {
    const admins = new Set(['ada', 'bob']);
    const visible = (ctx) => admins.has(ctx.auth.subject);
    const auth = {
      identify: ({ headers }) => ({ subject: headers.user, scopes: headers.user === 'ada' ? ['read'] : [] }),
    };
    const resources = [
      note,
      { name: 'scoped', uri: 'test://scoped', scopes: ['read'], handler },
      { name: 'hidden', uri: 'test://hidden', visible, handler },
    ];
    const { server, listen } = await TRANSPORTS.http({ tools: [], resources, auth });
    const wanted = { toolsListChanged: true, resourceSubscriptions: ['test://scoped', 'test://hidden', 'note://last'] };
    const subscriptions = await Promise.all(['ada', 'bob', 'eve'].map((user) => listen(wanted, 1, { user })));
    expect(subscriptions.map(({ first }) => first.params.notifications.resourceSubscriptions.length)).to.deep.equal([
      3, 2, 1,
    ]);

    admins.delete('bob');
    await changeList(server, () => server.tools.add({ name: 'secret', visible, handler }));
    for (const uri of ['test://scoped', 'test://hidden']) server.resources.resourceUpdated(uri);
    server.resources.resourceUpdated('note://last');
    await until(() => subscriptions.every(({ messages }) => messages().at(-1).params.uri === 'note://last'));
    const heard = subscriptions.map(({ messages }) => messages().slice(1, -1).map(summarize));
    expect(heard).to.deep.equal([['tools/list_changed', 'test://scoped', 'test://hidden'], [], []]);
  });

  it('logs a repository that fails for one listener, and still tells the others', async () => {
    let isBroken = false;
    const find = async (_uri, ctx) => (isBroken && ctx.request.id === 'a' ? Promise.reject(new Error('Down.')) : note);
    const { server, listen, logged } = await TRANSPORTS.http({ resources: { list: () => [], find } });
    const [, second] = [
      await listen({ resourceSubscriptions: ['note://1'] }, 'a'),
      await listen({ resourceSubscriptions: ['note://1'] }, 'b'),
    ];
    isBroken = true;
    server.changes.resourceUpdated('note://1');
    await until(() => second.messages().length === 2);
    expect(logged.map(({ message }) => message)).to.deep.equal(['A change could not be sent to a listener.']);
  });

  it('serves the official client, which sees a graceful close', async () => {
    const { url, server } = await startHttp(CONFIG);
    const { client, notifications } = await connect({ url, version: MODERN });
    const subscription = await client.listen({ toolsListChanged: true, resourceSubscriptions: ['note://1'] });
    server.resources.resourceUpdated('note://1');
    server.tools.add({ name: 'new', handler });
    await until(() => notifications.length === 2);
    expect(notifications.map(summarize)).to.deep.equal(['note://1', 'tools/list_changed']);
    await server.close();
    expect(await subscription.closed).to.equal('graceful');
  });
});
