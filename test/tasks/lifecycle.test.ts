import { expect } from 'chai';
import { NAMED_CALLERS, PLAIN_CLIENTS, as, onEachBackplane, startFleet } from '../support/backplanes.js';
import { steeredTool } from '../support/resumable.js';
import { taskClient } from '../support/tasks.js';
import { gate, sleep, until } from '../support/wait.js';

const news = ({ messages }) => messages.filter(({ method }) => method === 'notifications/tasks').map((m) => m.params);

onEachBackplane(
  'a task, seen from another process',
  (openStore) => {
    async function startTask(config = {}, caller = {}) {
      const { tool, next } = steeredTool({ task: true });
      const [runner, other] = await startFleet(await openStore(), { tools: [tool], ...config });
      const { taskId } = await taskClient(runner.url, caller).call('steered');
      return { runner, other, taskId, run: await next(), client: taskClient(other.url, caller) };
    }

    it('shows and announces each status, and keeps its result when its process has gone', async () => {
      const { runner, taskId, run, client } = await startTask();
      const listen = await client.listen(taskId);
      await until(() => news(listen).length === 1);
      expect(run.ctx.task.id).to.equal(taskId);
      await run.ctx.task.setStatus('Halfway.');
      expect(await client.get(taskId)).to.include({ status: 'working', statusMessage: 'Halfway.' });
      await until(() => news(listen).length === 2);
      run.finish('done');
      await runner.server.close();

      const { _meta, resultType: _, ...task } = await client.get(taskId);
      expect(task.result.content[0].text).to.equal('done');
      await until(() => news(listen).length === 3);
      expect(news(listen).map(({ status, statusMessage }) => statusMessage ?? status)).to.deep.equal([
        'working',
        'Halfway.',
        'completed',
      ]);
      expect(news(listen)[2]).to.deep.include(task);
    });

    it('takes its status from the newest progress message', async () => {
      const release = gate();
      async function handler(_args, _ctx, notify) {
        for (let step = 1; step <= 500; step++) await notify.progress(step, 500, `Step ${step}.`);
        await release.opened;
      }
      const [a, b] = await startFleet(await openStore(), {
        tools: [{ name: 'j', task: true, streaming: true, handler }],
      });
      const { taskId } = await taskClient(a.url).call('j');
      await until(async () => (await taskClient(b.url).get(taskId)).statusMessage === 'Step 500.');
      release.open();
    });

    it('is cancelled for good: its signal aborts, and a late result changes nothing', async () => {
      const { taskId, run, client } = await startTask();
      const { _meta, ...reply } = await client.cancel(taskId);
      expect(reply).to.deep.equal({ resultType: 'complete' });
      await until(() => run.ctx.signal.aborted);
      run.finish('too late');
      await run.ctx.task.setStatus('Still here.');
      expect(await client.get(taskId))
        .to.include({ status: 'cancelled' })
        .and.not.to.have.any.keys('result', 'statusMessage');
    });

    it('stays completed when it is cancelled afterwards', async () => {
      const { taskId, run, client } = await startTask();
      run.finish('done');
      const completed = await client.reaches(taskId, 'completed');
      expect(await client.cancel(taskId)).to.include({ resultType: 'complete' });
      expect(await client.get(taskId)).to.deep.equal(completed);
    });

    it('looks like a missing one to everyone but its owner', async () => {
      const { other, taskId, client } = await startTask({ auth: NAMED_CALLERS }, as('ada'));
      const bob = taskClient(other.url, as('bob'));
      const missing = await bob.get('unknown');
      for (const reply of [await bob.get(taskId), await bob.update(taskId, {}), await bob.cancel(taskId)]) {
        expect(reply).to.deep.equal(missing);
      }
      const acknowledgement = await (await bob.listen(taskId)).next(Boolean);
      expect(acknowledgement.params.notifications.taskIds).to.deep.equal([]);
      expect(await client.get(taskId)).to.include({ status: 'working' });
    });

    it('is gone after its ttlMs, and is stopped if it still runs', async () => {
      const { taskId, run, client } = await startTask({ tasks: { ttlMs: 200, leaseMs: 90 } });
      await until(async () => (await client.get(taskId)).error?.code === -32602);
      await until(() => run.ctx.signal.aborted);
    });

    it('is not taken for dead while it works for longer than leaseMs', async () => {
      const { taskId, client } = await startTask({ tasks: { leaseMs: 30 } });
      await sleep(120);
      expect(await client.get(taskId)).to.include({ status: 'working' });
    });

    it('may finish during a drain, which takes no new tasks', async () => {
      const { runner, taskId, run, client } = await startTask();
      const closed = runner.server.close();
      expect((await taskClient(runner.url).send('tools/call', { name: 'steered' })).status).to.equal(503);
      expect(await taskClient(runner.url).get(taskId)).to.include({ status: 'working' });
      run.finish('done');
      await closed;
      expect(await client.get(taskId)).to.include({ status: 'completed' });
    });

    it('fails with the reason when the grace time is over', async () => {
      const { runner, taskId, run, client } = await startTask();
      await runner.server.close({ graceMs: 0 });
      const { status, error } = await client.get(taskId);
      expect([status, error.code, run.ctx.signal.aborted]).to.deep.equal(['failed', -32603, true]);
      expect(error.message).to.include('shut down');
    });
  },
  PLAIN_CLIENTS,
);
