import assert from 'node:assert/strict';
import { until } from '../support/wait.js';
import { rpc } from '../support/wire.js';
import { PATIENCE_MS, expectStatus, inLanes, openSession } from './client.js';

/** Opens sessions and abandons them. They are all alive at once; then the server's clock moves past their expiry. */
export async function sessions({ url, ask }, count) {
  const { sessionsEnded } = await ask('counts');
  const opened = [];
  await inLanes(count, async () => opened.push(await openSession(url)));
  assert.equal(new Set(opened.map(({ id }) => id)).size, count, 'A session id was given out twice.');
  assert.equal((await ask('counts')).sessionsEnded, sessionsEnded, 'A session ended early.');
  const heldHeap = await ask('heap');

  await ask('skipMinutes', 31);
  await until(async () => (await ask('counts')).sessionsEnded === sessionsEnded + count, PATIENCE_MS);
  await expectStatus(opened[0].post(rpc('ping')), 404);
  return { heldHeap, outcome: `${count} alive at once, then all expired` };
}
