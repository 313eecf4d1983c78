import { expect } from 'chai';
import { inputRequired } from 'plain-mcp';
import { PLAIN_CLIENTS, onEachBackplane, startFleet } from '../support/backplanes.js';
import { taskClient } from '../support/tasks.js';
import { until } from '../support/wait.js';

const requestedSchema = { type: 'object', properties: { value: { type: 'string' } } };
const question = (message) => ({ method: 'elicitation/create', params: { message, requestedSchema } });
const answer = (value) => ({ action: 'accept', content: { value } });

onEachBackplane(
  'a task that needs input',
  (openStore) => {
    async function serveJob(definition, config = {}) {
      const members = await startFleet(await openStore(), {
        tools: [{ name: 'job', task: true, ...definition }],
        ...config,
      });
      return members.map(({ url }) => taskClient(url));
    }

    function askForBoth(_, ctx) {
      const [first, last] = [ctx.inputResponse('first'), ctx.inputResponse('last')];
      if (first && last) return `${ctx.requestState} ${first.content.value} ${last.content.value}`;
      return inputRequired({
        inputRequests: { first: question('First?'), last: question('Last?') },
        requestState: 'Dr',
      });
    }

    it('is created only after "ask" has its answers', async () => {
      const [a, b] = await serveJob({
        ask: (_, ctx) => ctx.elicit('name', { message: 'Who?', schema: requestedSchema }),
        handler: (_, ctx) => ctx.answers.content.value,
      });
      const asked = await a.call('job');
      expect(asked).to.include({ resultType: 'input_required' }).and.not.to.have.property('taskId');
      const handle = await b.call('job', { requestState: asked.requestState, inputResponses: { name: answer('Ada') } });
      expect(handle).to.include({ resultType: 'task' }).and.not.to.have.property('requestState');
      expect((await a.reaches(handle.taskId, 'completed')).result.content[0].text).to.equal('Ada');
    });

    it('is parked until every answer has come, through any process; other keys are ignored', async () => {
      const [a, b] = await serveJob({ handler: askForBoth });
      const { taskId } = await a.call('job');
      const listen = await b.listen(taskId);
      const { params } = await listen.next(({ params }) => params.status === 'input_required');
      expect(params.inputRequests).to.have.keys('first', 'last');
      expect(params.inputRequests.first.params.message).to.equal('First?');

      const { _meta, ...reply } = await b.update(taskId, { first: answer('Ada'), unasked: answer('?') });
      expect(reply).to.deep.equal({ resultType: 'complete' });
      expect((await a.reaches(taskId, 'input_required')).inputRequests).to.have.keys('last');
      await b.update(taskId, { first: answer('Changed'), last: answer('Lovelace') });
      const task = await a.reaches(taskId, 'completed');
      expect(task.result.content[0].text).to.equal('Dr Ada Lovelace');
      expect(task).not.to.have.property('inputRequests');
    });

    it('never uses a key twice, so a repeated answer cannot settle a new question', async () => {
      const handler = (_, ctx) =>
        ctx.inputResponse('pin')?.content.value === 'right'
          ? 'in'
          : inputRequired({ inputRequests: { pin: question('PIN?') } });
      const [a, b] = await serveJob({ handler });
      const { taskId } = await a.call('job');
      await b.reaches(taskId, 'input_required');
      await b.update(taskId, { pin: answer('wrong') });
      const [key] = Object.keys((await b.reaches(taskId, 'input_required')).inputRequests);
      expect(key).not.to.equal('pin');
      await b.update(taskId, { pin: answer('right') });
      expect((await b.get(taskId)).inputRequests).to.have.keys(key);
      await b.update(taskId, { [key]: answer('right') });
      await b.reaches(taskId, 'completed');
    });

    it('refuses a malformed or oversized answer, and keeps its question open', async () => {
      const [a, b] = await serveJob({ handler: askForBoth }, { limits: { stateBytes: 1000 } });
      const { taskId } = await a.call('job');
      await b.reaches(taskId, 'input_required');
      for (const responses of [{ first: { action: 'perhaps' } }, { first: answer('x'.repeat(1000)) }, 'text']) {
        expect((await b.update(taskId, responses)).error.code).to.equal(-32602);
      }
      expect((await b.get(taskId)).inputRequests).to.have.keys('first', 'last');
    });

    it('gives up its place when it is cancelled while parked', async () => {
      const [a, b] = await serveJob({ handler: askForBoth }, { limits: { tasks: 1, calls: 2 } });
      for (let round = 0; round < 3; round++) {
        const taskId = await until(async () => (await a.call('job')).taskId);
        await b.reaches(taskId, 'input_required');
        await b.cancel(taskId);
        expect(await b.get(taskId))
          .to.include({ status: 'cancelled' })
          .and.not.to.have.property('inputRequests');
      }
    });
  },
  PLAIN_CLIENTS,
);
