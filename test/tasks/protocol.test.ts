import { expect } from 'chai';
import { McpError, ToolError } from 'plain-mcp';
import { startPipe } from '../support/pipe.js';
import { steeredTool } from '../support/resumable.js';
import { startHttp } from '../support/server.js';
import { TASKS, taskClient } from '../support/tasks.js';
import { until } from '../support/wait.js';
import { modern, openSession } from '../support/wire.js';

const DECLARED = { extensions: { [TASKS]: {} } };
const where = (_, ctx) => (ctx.task ? 'as a task' : 'inline');
const tools = [
  { name: 'optional', task: true, handler: where },
  { name: 'required', task: 'required', handler: where },
  { name: 'plain', handler: where },
];

async function start(config: object = { tools }) {
  const started = await startHttp(config);
  return { ...started, client: taskClient(started.url) };
}

describe('the tasks extension', () => {
  it('is advertised to modern clients only', async () => {
    const { url } = await start();
    expect((await modern(url, 'server/discover')).body.result.capabilities.extensions).to.deep.equal({ [TASKS]: {} });
    const { handshake } = await openSession(url, { capabilities: DECLARED });
    expect(handshake.body.result.capabilities).not.to.have.any.keys('tasks', 'extensions');
  });

  it('gives a flat handle, which tasks/get knows at once', async () => {
    const { client } = await start({ tools, tasks: { ttlMs: 50_000, pollIntervalMs: 70 } });
    const { _meta, taskId, createdAt, lastUpdatedAt, ...handle } = await client.call('optional');
    expect(handle).to.deep.equal({ resultType: 'task', status: 'working', ttlMs: 50_000, pollIntervalMs: 70 });
    expect(taskId).to.match(/^[\w-]{22,}$/);
    for (const time of [createdAt, lastUpdatedAt]) expect(new Date(time).toISOString()).to.equal(time);
    expect(await client.get(taskId)).to.include({ resultType: 'complete', taskId, createdAt });
    const { result } = await client.reaches(taskId, 'completed');
    expect(result).to.deep.include({ resultType: 'complete', content: [{ type: 'text', text: 'as a task' }] });
  });

  it('runs a tool inline unless both it and a modern request ask for a task; a "task" parameter is ignored', async () => {
    const { url, client } = await start();
    const session = await openSession(url, { capabilities: DECLARED });
    const params = { name: 'optional', task: { ttl: 1000 } };
    const results = [
      (await modern(url, 'tools/call', params)).body.result,
      (await session.request('tools/call', params)).body.result,
      await client.call('plain', { task: {} }),
    ];
    expect(results.map(({ content }) => content[0].text)).to.deep.equal(['inline', 'inline', 'inline']);
  });

  const needsExtension = {
    'tools/call': { name: 'required' },
    'tasks/get': { taskId: 'any' },
    'tasks/update': { taskId: 'any', inputResponses: {} },
    'tasks/cancel': { taskId: 'any' },
    'subscriptions/listen': { notifications: { taskIds: ['any'] } },
  };
  for (const [method, params] of Object.entries(needsExtension)) {
    it(`refuses ${method} without the extension: -32021`, async () => {
      const { status, body } = await modern((await start()).url, method, params);
      expect([status, body.error.code]).to.deep.equal([400, -32021]);
      expect(body.error.data).to.deep.equal({ requiredCapabilities: DECLARED });
    });
  }

  it('has nothing for a session, even one that names it', async () => {
    const session = await openSession((await start()).url, { capabilities: DECLARED });
    const { result } = (await session.request('tools/call', { name: 'required' })).body;
    expect(result.isError).to.equal(true);
    expect(result.content[0].text).to.include(TASKS);
    expect((await session.request('tasks/get', { taskId: 'any' })).body.error.code).to.equal(-32601);
  });

  const mistakes = [
    ['tasks/get', { taskId: 'unknown' }, -32602],
    ['tasks/update', { taskId: 'unknown', inputResponses: {} }, -32602],
    ['tasks/cancel', { taskId: 'unknown' }, -32602],
    ['tasks/result', { taskId: 'any' }, -32601],
    ['tasks/list', {}, -32601],
  ] as const;
  for (const [method, params, code] of mistakes) {
    it(`answers ${method} ${JSON.stringify(params)} with ${code}`, async () => {
      expect((await (await start()).client.request(method, params)).error.code).to.equal(code);
    });
  }

  it('wants the taskId in Mcp-Name', async () => {
    const { url, client } = await start();
    const { taskId } = await client.call('optional');
    expect((await taskClient(url, { headers: { 'mcp-name': 'other' } }).get(taskId)).error.code).to.equal(-32020);
  });

  const endings = [
    ['a ToolError', { handler: () => Promise.reject(new ToolError('No stock.')) }, /^No stock\.$/],
    ['a crash', { handler: () => Promise.reject(new Error('password')) }, /^Internal error \(reference \S+\)$/],
    ['timeoutMs', { timeoutMs: 20, handler: () => new Promise(() => {}) }, /timeoutMs \(20\)/],
  ] as const;
  for (const [cause, definition, text] of endings) {
    it(`is completed with isError after ${cause}`, async () => {
      const { client } = await start({ tools: [{ name: 'job', task: true, ...definition }] });
      const { result } = await client.reaches((await client.call('job')).taskId, 'completed');
      expect(result.isError).to.equal(true);
      expect(result.content[0].text).to.match(text);
    });
  }

  it('is failed only for a JSON-RPC error', async () => {
    const handler = () => Promise.reject(new McpError(7, 'Broken.', { part: 3 }));
    const { client } = await start({ tools: [{ name: 'job', task: true, handler }] });
    const task = await client.reaches((await client.call('job')).taskId, 'failed');
    expect(task).to.deep.include({
      statusMessage: 'Broken.',
      error: { code: 7, message: 'Broken.', data: { part: 3 } },
    });
    expect(task).not.to.have.property('result');
  });

  it('fails a task whose result is past limits.storedBytes', async () => {
    const big = { name: 'big', task: true, handler: () => 'x'.repeat(5000) };
    const { client } = await start({ tools: [big], limits: { storedBytes: 4000 } });
    const { statusMessage } = await client.reaches((await client.call('big')).taskId, 'failed');
    expect(statusMessage).to.include('limits.storedBytes');
  });

  it('refuses tasks past limits.tasks, until one ends', async () => {
    const { client } = await start({ tools: [steeredTool({ task: true }).tool], limits: { tasks: 2 } });
    const replies = await Promise.all([1, 2, 3].map(() => client.call('steered')));
    const refusals = replies.flatMap(({ error }) => error?.message ?? []);
    expect(refusals).to.have.length(1);
    expect(refusals[0]).to.include('limits.tasks (2)');
    await client.cancel(replies.find(({ taskId }) => taskId).taskId);
    expect(await client.call('steered')).to.have.property('taskId');
  });

  it('works on stdio, where notifications/cancelled leaves a task alone and it sends no progress or logs', async () => {
    const { tool, next } = steeredTool({ task: true });
    const pipe = await startPipe({ tools: [tool] }, { capabilities: DECLARED });
    const meta = { progressToken: 1, 'io.modelcontextprotocol/logLevel': 'debug' };
    const { taskId } = (await pipe.modern('tools/call', { name: 'steered' }, { id: 'start', meta })).result;
    const run = await next();
    pipe.write({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'start' } });
    await pipe.modern('server/discover');
    await run.say('unheard');
    run.finish('done');
    await until(async () => (await pipe.modern('tasks/get', { taskId })).result.status === 'completed');
    expect(pipe.messages.filter(({ method }) => method)).to.deep.equal([]);
  });
});
