import assert from 'node:assert/strict';
import { sleep, until } from '../support/wait.js';
import { rpc } from '../support/wire.js';
import { PATIENCE_MS, expectStatus, inLanes, modern, openSession, openSse } from './client.js';

const subscribe = (uri) => rpc('resources/subscribe', { uri });

/** Each opens a stream that watches `uri`. */
const OPENERS = [
  async (url, uri) => {
    const stream = await modern(url, 'subscriptions/listen', { notifications: { resourceSubscriptions: [uri] } })
      .headed;
    return { stream, close: stream.disconnect };
  },
  async (url, uri) => {
    const session = await openSession(url);
    await expectStatus(session.post(subscribe(uri)), 200);
    return { stream: await session.get().headed, close: session.close };
  },
  async (url, uri) => {
    const { stream, post } = await openSse(url);
    await expectStatus(post(subscribe(uri)), 202);
    await until(() => stream.messages.shift(), PATIENCE_MS);
    return { stream, close: stream.disconnect };
  },
];

const updatesOf = ({ stream }) => stream.messages.flatMap(({ params }) => params?.uri ?? []);

/** Holds listen, GET and HTTP+SSE streams open, each watching a resource of its own. */
export async function streams({ url, ask }, count) {
  const clients = [];
  await inLanes(count, async (id) => (clients[id] = await OPENERS[id % OPENERS.length](url, `note://${id}`)));
  const heldHeap = await ask('heap');

  await ask('announce', count);
  await until(() => clients.every((client) => updatesOf(client).length > 0), PATIENCE_MS);
  await sleep(200);
  for (const [id, client] of clients.entries()) assert.deepEqual(updatesOf(client), [`note://${id}`]);
  await inLanes(count, (id) => clients[id].close());
  return { heldHeap, outcome: `${count} open at once; each got its own update and no other` };
}
