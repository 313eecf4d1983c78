import { expect } from 'chai';
import { connect } from '../support/clients.js';
import { startProcesses } from '../support/processes.js';
import { describeRedis } from '../support/redis.js';
import { taskClient } from '../support/tasks.js';

const YES = { action: 'accept', content: { confirm: true } };

describeRedis('the redis-fleet sample', function () {
  this.timeout(60_000);

  it('serves one session from every process, and builds reports as calls and as tasks', async () => {
    const { proxy, members } = await startProcesses('redis-fleet');
    const handlers = { 'elicitation/create': () => YES };
    const { callTool } = await connect({ url: proxy.url, capabilities: { elicitation: {} }, handlers });
    const pids = new Set();
    for (let turn = 0; turn < 6; turn++) pids.add(JSON.parse((await callTool('which_process')).content[0].text).pid);
    expect([...pids]).to.have.members(members.map(({ pid }) => pid));

    const steps = [];
    const report = await callTool('build_report', { pages: 2 }, { onprogress: ({ message }) => steps.push(message) });
    expect([steps[0], report.content[0].text]).to.deep.equal(['Page 1 of 2.', 'The report has 2 pages.']);

    const tasks = taskClient(proxy.url);
    const call = (more) => tasks.call('build_report', { arguments: { pages: 2 }, ...more });
    const { requestState } = await call({});
    const { taskId } = await call({ requestState, inputResponses: { build: YES } });
    expect((await tasks.reaches(taskId, 'completed')).result.content).to.deep.equal(report.content);
  });
});
