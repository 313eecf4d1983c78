// Stored format 1, as literal Redis contents. A release that changes them must still read these.
import { expect } from 'chai';
import { NAMED_CALLERS, as, joinFleet, redisStore } from '../../support/backplanes.js';
import { describeRedis } from '../../support/redis.js';
import { until } from '../../support/wait.js';
import { modern, openSession, rpc, send } from '../../support/wire.js';

const PREFIX = 'plain-mcp:test:';
const TIME = '2026-01-02T03:04:05.006Z';
const TASKS = { capabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } }, ...as('ada') };

const SESSION = {
  format: '1',
  kind: 'streamable-http',
  activeAt: '1767323045006',
  owner: 'ada',
  version: '2025-11-25',
  client: '{"capabilities":{},"info":{"name":"wire","version":"1.0.0"}}',
  initialized: '1',
  used: '1',
  logLevel: 'debug',
  'subscription:note://1': '1',
};
const TASK = {
  format: '1',
  owner: 'ada',
  createdAt: TIME,
  ttlMs: '3600000',
  aliveUntil: '1767323055006',
  state: `{"status":"working","lastUpdatedAt":"${TIME}"}`,
  outcome: `{"status":"cancelled","lastUpdatedAt":"${TIME}"}`,
};
const MESSAGE = '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"debug","data":"hi"}}';
const REPLY = '{"jsonrpc":"2.0","id":7,"result":{"content":[]}}';
const LOG = { '0-1': '1o7\n', '1-1': `1m7\n${MESSAGE}`, '2-1': `1z7\n${REPLY}` };

const config = {
  auth: NAMED_CALLERS,
  resumable: true,
  resources: [{ name: 'note', uri: 'note://1', handler: () => '' }],
  tools: [
    { name: 'say', streaming: true, handler: (_args, _ctx, notify) => notify.log('debug', 'hi') },
    { name: 'forever', task: true, handler: () => new Promise(() => {}) },
  ],
};

const withoutTimes = (value) => JSON.parse(JSON.stringify(value).replaceAll(/\d{4}-[\d-]+T[\d:.]+Z|\b\d{13}\b/g, 'T'));

describeRedis('stored format 1', () => {
  let store, member;
  const put = (key, fields) => store.command('HSET', PREFIX + key, ...Object.entries(fields).flat());
  const record = async (key) => ({ ...(await store.command('HGETALL', PREFIX + key)) });
  const headers = { 'mcp-session-id': 'S', 'mcp-protocol-version': '2025-11-25', 'x-user': 'ada' };

  beforeEach(async () => {
    store = await redisStore();
    member = await joinFleet(store, config);
  });

  it('is what a server writes', async () => {
    const session = await openSession(member.url, as('ada'));
    await session.request('logging/setLevel', { level: 'debug' });
    await session.request('resources/subscribe', { uri: 'note://1' });
    expect(withoutTimes(await record(`session:${session.id}`))).to.deep.equal(withoutTimes(SESSION));

    const call = await session.request('tools/call', { name: 'say' }, { id: 7 });
    await call.done;
    const logKey = `${PREFIX}log:${session.id}:${call.events[0].id.split('.')[0]}`;
    await until(async () => (await store.command('XLEN', logKey)) === 3);
    const entries = Object.entries(LOG).map(([id, data]) => [id, ['data', data]]);
    expect(await store.command('XRANGE', logKey, '-', '+')).to.deep.equal(entries);

    const { taskId } = (await modern(member.url, 'tools/call', { name: 'forever' }, TASKS)).body.result;
    await modern(member.url, 'tasks/cancel', { taskId }, TASKS);
    expect(withoutTimes(await record(`task:${taskId}`))).to.deep.equal(withoutTimes(TASK));
  });

  it('is read by a server that did not write it', async () => {
    await put('session:S', SESSION);
    await put('task:T', TASK);
    for (const [id, data] of Object.entries(LOG)) await store.command('XADD', `${PREFIX}log:S:cL`, id, 'data', data);

    const resumed = await send(member.url, { method: 'GET', headers: { ...headers, 'last-event-id': 'cL.0' } });
    await resumed.done;
    expect(resumed.events.map(({ data }) => data)).to.deep.equal(['', MESSAGE, REPLY]);
    const call = await send(member.url, { headers, body: rpc('tools/call', { name: 'say' }) });
    await call.next(({ params }) => params?.level === 'debug');
    const stream = await send(member.url, { method: 'GET', headers });
    member.server.resources.resourceUpdated('note://1');
    await stream.next(({ params }) => params.uri === 'note://1');
    const { result } = (await modern(member.url, 'tasks/get', { taskId: 'T' }, TASKS)).body;
    expect(result).to.include({ status: 'cancelled', createdAt: TIME, lastUpdatedAt: TIME, ttlMs: 3_600_000 });
  });

  it('leaves a newer format to a newer process: 503, and the record stays', async () => {
    await put('session:S', { ...SESSION, format: '2' });
    await put('task:T', { ...TASK, format: '2', outcome: '' });
    await put('task:U', { format: '2', owner: 'ada' });
    expect((await send(member.url, { headers, body: rpc('ping') })).status).to.equal(503);
    expect((await modern(member.url, 'tasks/get', { taskId: 'T' }, TASKS)).status).to.equal(503);
    expect((await modern(member.url, 'tasks/cancel', { taskId: 'U' }, TASKS)).status).to.equal(503);
    expect(await record('task:U')).to.deep.equal({ format: '2', owner: 'ada' });
  });
});
