import { setImmediate } from 'node:timers/promises';
import { expect } from 'chai';
import { memoryBackplane } from 'plain-mcp';
import { startFleet } from '../support/backplanes.js';
import { callOf, holder, textOf } from '../support/probes.js';
import { until } from '../support/wait.js';
import { openSse, rpc } from '../support/wire.js';

/** A store from which each process can be cut off by itself. `links` are in the order in which they joined. */
function breakableStore() {
  const shared = memoryBackplane();
  const links = [];
  function connect(client) {
    const connection = shared.connect({ ...client, onMessage: (message) => link.isUp && client.onMessage(message) });
    const link = {
      client,
      isUp: true,
      published: 0,
      setUp: (isUp) => client.onStatus((link.isUp = isUp)),
    };
    links.push(link);
    async function publish(channel, message) {
      const listeners = await connection.publish(channel, message);
      link.published++;
      return listeners - links.filter(({ isUp }) => !isUp).length;
    }
    return { ...connection, publish };
  }
  return { backplane: async () => ({ connect }), links };
}

describe('an HTTP+SSE reply whose stream is in another process', () => {
  async function startCall(leaseMs) {
    const { tool, started } = holder();
    const store = breakableStore();
    const [a, b] = await startFleet(store, { tools: [tool], tasks: { leaseMs } });
    const sse = await openSse(a.url);
    await sse.post(rpc('tools/call', callOf('hold'), 'call'), { url: b.url });
    return { sse, url: b.url, links: store.links, call: await started() };
  }

  it('waits out an outage, also for a holder that is slower to come back', async () => {
    const { sse, links, call } = await startCall(60_000);
    const [holding, running] = links;
    for (const link of links) link.setUp(false);
    call.finish();
    await setImmediate();
    const { published } = running;
    running.setUp(true);
    await until(() => running.published > published);
    holding.setUp(true);
    expect(textOf(await sse.stream.next(({ id }) => id === 'call'))).to.equal('done');
    expect(await sse.request('ping')).to.have.property('result');
  });

  it('ends the session once the holder is certainly gone', async () => {
    const { sse, url, links, call } = await startCall(1);
    links[0].setUp(false);
    call.finish();
    const notice = { jsonrpc: '2.0', method: 'notifications/progress' };
    await until(async () => (await sse.post(notice, { url })).status === 404);
  });
});

describe('a closed server', () => {
  it('logs nothing more about its backplane', async () => {
    const store = breakableStore();
    const [{ server, logged }] = await startFleet(store, {}, 1);
    await server.close();
    store.links[0].setUp(false);
    store.links[0].client.onError(new Error('The socket was closed.'));
    expect(logged).to.deep.equal([]);
  });
});
