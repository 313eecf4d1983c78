import { expect } from 'chai';
import { memoryBackplane } from 'plain-mcp';
import { startFleet } from '../../support/backplanes.js';
import { lastEventId, resume, steeredTool } from '../../support/resumable.js';
import { gate, until } from '../../support/wait.js';
import { openSession } from '../../support/wire.js';

/** A store whose next `method` can be held, with its answer on the way. */
function slowStore() {
  const shared = memoryBackplane();
  const holds = new Map();
  const slowed =
    (connection, method) =>
    async (...args) => {
      const hold = holds.get(method);
      holds.delete(method);
      const answer = await connection[method](...args);
      hold?.reached.open();
      await hold?.release.opened;
      return answer;
    };
  function connect(client) {
    const connection = shared.connect(client);
    return { ...connection, readLog: slowed(connection, 'readLog'), publish: slowed(connection, 'publish') };
  }
  function hold(method) {
    const [reached, release] = [gate(), gate()];
    holds.set(method, { reached, release });
    return { reached: reached.opened, release: release.open };
  }
  return { backplane: async () => ({ connect }), hold };
}

describe('races for a resumable stream', () => {
  for (const [where, index] of [
    ['the same process', 0],
    ['another process', 1],
  ] as const) {
    it(`a GET in ${where} gets what the one before it was keeping back`, async () => {
      const store = slowStore();
      const members = await startFleet(store, { resumable: true });
      const { server } = members[0];
      const session = await openSession(members[0].url);
      const first = await session.get();
      await until(() => first.events.length === 1);

      const reading = store.hold('readLog');
      const overtaken = resume(session, lastEventId(first));
      await reading.reached;
      await server.sendProgress(session.id, 'job', 1);
      const overtaking = resume(session, lastEventId(first), members[index].url);
      await (
        await overtaken
      ).done;
      await server.sendProgress(session.id, 'job', 2);
      reading.release();
      const last = await overtaking;
      await server.sendProgress(session.id, 'job', 3);

      const progressOf = async (stream) => {
        await stream.next(({ params }) => params.progress === 3);
        return stream.messages.map(({ params }) => params.progress);
      };
      expect(await progressOf(last)).to.deep.equal([1, 2, 3]);
      expect(await progressOf(await resume(session, lastEventId(first)))).to.deep.equal([1, 2, 3]);
    });
  }

  it('a process that closes while it looks for a call sends the client elsewhere', async () => {
    const store = slowStore();
    const { tool, next } = steeredTool();
    const [writer, closing] = await startFleet(store, { tools: [tool], resumable: true });
    const session = await openSession(writer.url);
    const post = await session.request('tools/call', { name: 'steered' });
    const call = await next();
    await until(() => post.events.length === 1);

    const asking = store.hold('publish');
    const resuming = resume(session, lastEventId(post), closing.url);
    await asking.reached;
    await closing.server.close();
    asking.release();
    const { status } = await resuming;
    call.finish('result');
    expect(status).to.equal(503);
  });
});
