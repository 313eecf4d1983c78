import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { callOf, textOf } from '../support/probes.js';
import { until } from '../support/wait.js';
import { rpc } from '../support/wire.js';
import { PATIENCE_MS, inLanes, modern, openSession, openSse } from './client.js';

const LANES = 63;
const ONE_DISCONNECT_IN = 20;

/** Each gives a client whose `call` gives `{ messages, ended, disconnect }`. */
const CLIENTS = [
  (url) => ({ call: (params, id) => modern(url, 'tools/call', params, id), close() {} }),
  async (url) => {
    const { post, close } = await openSession(url);
    return { call: (params, id) => post(rpc('tools/call', params, id)), close };
  },
  async (url) => {
    let sse = await openSse(url);
    function call(params, id) {
      const { stream, post } = sse;
      const messages = (stream.messages = []);
      const posted = post(rpc('tools/call', params, id));
      let finish;
      const answered = new Promise((resolve) => (finish = resolve));
      stream.onMessage = () => messages.some(({ method }) => !method) && finish();
      const exchange = {
        messages,
        ended: Promise.all([posted.ended, answered]),
        // The session ends with its stream, so the client needs a new one.
        async disconnect() {
          stream.disconnect();
          finish();
          sse = await openSse(url);
        },
      };
      return exchange;
    }
    return { call, close: () => sse.stream.disconnect() };
  },
];

/** Calls over all three HTTP transports, from clients that use the same ids, and that now and then hang up. */
export async function calls({ url, ask }, count) {
  const { aborted } = await ask('counts');
  const clients = await Promise.all(
    Array.from({ length: LANES }, async (_, lane) => CLIENTS[lane % CLIENTS.length](url)),
  );
  const lastIds = Array(LANES).fill(0);
  let disconnects = 0;

  async function callOnce(index, lane) {
    const [tag, id, name] = [`call ${index}`, ++lastIds[lane], randomInt(2) ? 'echo' : 'stream'];
    const disconnectsEarly = randomInt(ONE_DISCONNECT_IN) === 0;
    const args = { tag, waitMs: randomInt(disconnectsEarly ? 60 : 3) };
    const exchange = clients[lane].call(callOf(name, args, { _meta: { progressToken: id } }), id);
    const alarm = setTimeout(() => assert.fail(`The reply to ${tag} is lost.`), PATIENCE_MS);
    if (disconnectsEarly) {
      disconnects++;
      await new Promise((resolve) => setTimeout(resolve, randomInt(40))).then(exchange.disconnect);
    }
    await exchange.ended;
    clearTimeout(alarm);

    const seen = exchange.messages.map((message) =>
      message.method ? `progress of ${message.params.message}` : `${message.id}: ${textOf(message)}`,
    );
    const expected = [...(name === 'stream' ? [`progress of ${tag}`] : []), `${id}: ${tag}`];
    assert.deepEqual(seen, disconnectsEarly ? expected.slice(0, seen.length) : expected);
  }

  await inLanes(count, callOnce, LANES);
  await until(async () => (await ask('counts')).running === 0, PATIENCE_MS);
  await Promise.all(clients.map(async (client) => client.close()));
  const stopped = (await ask('counts')).aborted - aborted;
  return {
    outcome: `${count - disconnects} answered rightly; ${disconnects} disconnects, which aborted ${stopped} handlers`,
  };
}
