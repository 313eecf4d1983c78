import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { callOf, textOf } from '../support/probes.js';
import { modernText } from '../support/socket.js';
import { sleep, until } from '../support/wait.js';
import { PATIENCE_MS, expectStatus, modern } from './client.js';

const HEALTHY_MESSAGES = 2000;
const _meta = { progressToken: 1 };

/** Calls whose handlers send for ever to clients that read nothing. Half of the handlers await what they send. */
export async function stalledReaders({ url, ask }, count) {
  const { hostname, port } = new URL(url);
  const { aborted } = await ask('counts');
  const sockets = Array.from({ length: count }, (_, index) => {
    const socket = connect(Number(port), hostname).on('error', () => {});
    socket.write(modernText(url, 'tools/call', callOf('flood', { awaits: index % 2 === 1 }), _meta));
    return socket;
  });
  const healthy = modern(url, 'tools/call', callOf('flood', { awaits: true, count: HEALTHY_MESSAGES }, { _meta }));
  await until(async () => (await ask('counts')).running === count + 1, PATIENCE_MS);
  await ask('setFlooding', true);

  await expectStatus(healthy, 200);
  assert.equal(healthy.messages.length, HEALTHY_MESSAGES + 1, 'The client that was reading lost messages.');
  assert.equal(textOf(healthy.messages.at(-1)), 'flooded');
  const atRest = await until(async () => {
    const { flooded } = await ask('counts');
    const later = await sleep(500).then(() => ask('counts'));
    return later.flooded === flooded && later;
  }, PATIENCE_MS);
  const heldHeap = await ask('heap');
  const later = await modern(url, 'tools/call', callOf('echo', { tag: 'served', waitMs: 0 })).ended;
  assert.deepEqual(later.messages.map(textOf), ['served']);

  for (const socket of sockets) socket.destroy();
  await until(async () => (await ask('counts')).aborted === aborted + count, PATIENCE_MS);
  await ask('setFlooding', false);
  const outcome = `${atRest.aborted - aborted} cut off, ${atRest.running} held up; a client that read got all ${HEALTHY_MESSAGES} of its messages`;
  return { heldHeap, outcome };
}
