import { expect } from 'chai';
import { ROOTS, isQuestion, startSession } from '../input/callers.js';
import { connect } from '../support/clients.js';
import { makeServer, startHttp } from '../support/server.js';
import { gate, rejection, until } from '../support/wait.js';
import { openSession } from '../support/wire.js';

const capabilities = { roots: { listChanged: true } };

/** Says that the roots have changed, and waits until the server has acted on it. */
async function change(session) {
  await session.notify('roots/list_changed');
  await session.request('ping');
}

for (const transport of ['http', 'sse', 'stdio']) {
  describe(`onRootsChanged over ${transport}`, () => {
    it('may await listRoots while the session goes on', async () => {
      const listed = gate();
      const onRootsChanged = async (id) => listed.open(await session.server.listRoots(id));
      const session = await startSession({ onRootsChanged }, { transport, capabilities });
      await change(session);
      await session.respond((await session.next(isQuestion)).id, ROOTS);
      expect(await listed.opened).to.deep.equal(ROOTS);
    });

    it('fires only for a client that advertised roots.listChanged', async () => {
      const fired = [];
      for (const declared of [{}, { roots: {} }, { roots: { listChanged: false } }]) {
        await change(
          await startSession({ onRootsChanged: (id) => fired.push(id) }, { transport, capabilities: declared }),
        );
      }
      expect(fired).to.deep.equal([]);
    });

    it('may throw or reject, be replaced and be unset, and the server never asks by itself', async () => {
      const fired = [];
      const session = await startSession({ onRootsChanged: () => JSON.parse('broken') }, { transport, capabilities });
      const before = session.received().length;
      await change(session);
      for (const handler of [() => Promise.reject(new Error('Rejected.')), (id) => fired.push(id), null]) {
        session.server.setRootsChangedHandler(handler);
        await change(session);
      }
      expect(fired).to.have.length(1);
      expect(session.logged.map(({ message }) => message)).to.deep.equal(Array(2).fill('onRootsChanged failed.'));
      expect(
        session
          .received()
          .slice(before)
          .map(({ result }) => result),
      ).to.deep.equal([{}, {}, {}, {}]);
    });
  });

  describe(`onSessionEnded over ${transport}`, () => {
    it('fires once, with the id that the app has seen', async () => {
      const [seen, ended] = [[], []];
      const hooks = { onRootsChanged: (id) => seen.push(id), onSessionEnded: (id) => ended.push(id) };
      const session = await startSession(hooks, { transport, capabilities });
      await change(session);
      await session.end();
      await until(() => ended.length);
      expect((await rejection(session.server.listRoots(seen[0]))).message).to.include('has ended');
      await session.server.close();
      expect(ended).to.deep.equal(seen);
    });
  });
}

describe('onSessionEnded', () => {
  it('fires on expiry and at shutdown, and a throw in it is only logged', async () => {
    for (const [config, end] of [
      [{ sessionIdleTimeoutMs: 50 }, () => {}],
      [{}, (server) => server.close()],
    ] as any) {
      const ended = [];
      const onSessionEnded = (id) => JSON.parse(`broken ${ended.push(id)}`);
      const { url, server, logged } = await startHttp({ onSessionEnded, ...config });
      const { id } = await openSession(url);
      await end(server);
      await until(() => logged.length);
      expect([ended, logged[0].message]).to.deep.equal([[id], 'onSessionEnded failed.']);
    }
  });
});

describe('server.listRoots', () => {
  for (const sdk of ['v1', 'v2']) {
    it(`reaches the official client ${sdk} whose roots change as soon as it connects`, async () => {
      const listed = gate();
      const { url, server } = await startHttp({ onRootsChanged: (id) => listed.open(server.listRoots(id)) });
      const { client } = await connect({ sdk, url, capabilities, handlers: { 'roots/list': () => ROOTS } });
      await client.sendRootsListChanged();
      expect(await listed.opened).to.deep.equal(ROOTS);
    });
  }

  it('names why it failed: no capability, no answer, or a malformed one', async () => {
    const without = await startSession({}, { transport: 'http' });
    expect((await rejection(without.server.listRoots(without.id))).message).to.include('roots capability');

    const { server, id, next, respond } = await startSession({}, { transport: 'http', capabilities });
    const failure = rejection(server.listRoots(id));
    await respond((await next(isQuestion)).id, { roots: ['/tmp'] });
    expect((await failure).message).to.include('"uri"');
    expect((await rejection(server.listRoots(id, 10))).message).to.include('within 10 ms');
  });
});

describe('server.setRootsChangedHandler', () => {
  it('takes only a function or null', () => {
    expect(() => makeServer().server.setRootsChangedHandler({} as any)).to.throw('a function, or null');
  });
});
