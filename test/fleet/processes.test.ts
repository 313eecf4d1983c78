import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { connect } from '../support/clients.js';
import { startProcesses } from '../support/processes.js';
import { describeRedis } from '../support/redis.js';
import { taskClient } from '../support/tasks.js';
import { rejection, until } from '../support/wait.js';
import { MODERN } from '../support/wire.js';

const FILES = { 'server.js': readFileSync('test/fleet/fixtures/server.js', 'utf8') };
const WITH_ROOTS = { capabilities: { roots: {} }, handlers: { 'roots/list': () => ({ roots: [] }) } };
const CLIENTS = [
  { sdk: 'v1', version: '2025-11-25' },
  { sdk: 'v1', version: '2025-03-26' },
  { sdk: 'v2', version: '2025-11-25' },
  { sdk: 'v2', version: MODERN },
];
const CALLS = [
  ['work', {}],
  ['work', { ms: 80 }],
  ['work', { ms: 40, polls: true }],
  ['ask_then_work', { ms: 10 }],
] as const;

const textOf = ({ content }) => content[0].text;

describeRedis('three processes behind a round-robin proxy', function () {
  this.timeout(90_000);

  for (const env of [{ CLIENT: 'redis', RESUMABLE: '1' }, { CLIENT: 'ioredis' }]) {
    it(`lose no session and no call in a rolling restart, and run none twice: ${JSON.stringify(env)}`, async () => {
      const { proxy, lines, rollingRestart } = await startProcesses(FILES, env);
      const clients = await Promise.all(CLIENTS.map((client) => connect({ ...client, ...WITH_ROOTS, url: proxy.url })));
      const answered = [];
      const failures = [];
      let isRestarting = true;
      let sent = 0;
      async function keepCalling({ callTool }, [name, args]) {
        while (isRestarting && failures.length === 0) {
          const id = `call ${sent++}`;
          const answer = await callTool(name, { ...args, id }, { timeout: 20_000 }).then(textOf, String);
          if (answer === id) answered.push(id);
          else failures.push(`${name} ${JSON.stringify(args)}: ${answer}`);
        }
      }
      const load = clients.flatMap((client) => CALLS.map((call) => keepCalling(client, call as any)));
      const carryOn = async (goal = answered.length + 40) => {
        await until(() => answered.length > goal || failures.length > 0);
      };

      await carryOn();
      await rollingRestart(carryOn).finally(() => (isRestarting = false));
      await Promise.all(load);
      expect(failures).to.deep.equal([]);
      await until(() => lines.filter((line) => line.startsWith('ran ')).length >= sent);
      expect(lines.filter((line) => !/^(ran|Serving) /.test(line))).to.deep.equal([]);
      const runs = lines.filter((line) => line.startsWith('ran '));
      expect(runs).to.have.members(answered.map((id) => `ran ${id}`));
      expect(proxy.log.filter(({ status }) => status === 404)).to.deep.equal([]);
    });
  }

  it('tell clients of the calls and tasks that kill -9 took, and keep their sessions', async () => {
    const { proxy, members, lines } = await startProcesses(FILES, { RESUMABLE: '1' });
    const [doomed] = members;
    const hanging = () => lines.filter((line) => line === `hanging in ${doomed.pid}`).length;
    // Only this call is steered, to the process that is about to die.
    const transportOptions = {
      fetch: (url, init) => fetch(String(init.body).includes('"hang"') ? doomed.url : url, init),
    };
    const clients = await Promise.all(
      CLIENTS.map((client) => connect({ ...client, url: proxy.url, transportOptions })),
    );
    const sessions = clients.slice(0, 3);
    const calls = sessions.map(({ callTool }) => rejection(callTool('hang')));
    const { taskId } = await taskClient(doomed.url).call('hang');
    const tasks = taskClient(proxy.url);
    const listen = await taskClient(members[1].url).listen(taskId);
    await until(() => hanging() === 4 && sessions.every(({ notifications }) => notifications.length === 20));
    expect(await tasks.get(taskId)).to.include({ status: 'working' });

    await doomed.stop('SIGKILL');
    const { params } = await listen.next(({ params }) => params.status === 'failed');
    expect(params.error.message).to.equal('The process that ran this task stopped before it finished.');
    expect((await tasks.get(taskId)).error).to.deep.equal(params.error);
    for (const error of await Promise.all(calls)) {
      expect(error.message).to.include('The process that ran this request stopped before it finished.');
    }
    // The 1.x client comes back after an error, and must find the stream finished.
    await until(() => proxy.log.some(({ status }) => status === 204));
    for (const { callTool } of clients) expect(textOf(await callTool('work', { id: 'after' }))).to.equal('after');
  });

  it('serve HTTP+SSE clients, and keep sessions through a restart of Redis', async () => {
    const { proxy, redis, members } = await startProcesses(FILES, { CLIENT: 'ioredis' });
    const options = [...CLIENTS, ...['v1', 'v2'].map((sdk) => ({ sdk, transport: 'sse', version: '2024-11-05' }))];
    const clients = await Promise.all(options.map((client) => connect({ ...client, ...WITH_ROOTS, url: proxy.url })));
    const everyoneCalls = async () => {
      for (const { callTool } of clients) expect(textOf(await callTool('ask_then_work', { id: 'a' }))).to.equal('a');
    };
    await everyoneCalls();
    await redis.stop();
    await until(() =>
      clients[0].client.ping().then(
        () => false,
        ({ code }) => code === 503,
      ),
    );
    expect(textOf(await clients[3].callTool('work', { id: 'stateless' }))).to.equal('stateless');

    await redis.start();
    for (const { url } of members) await until(async () => (await taskClient(url).get('none')).error.code === -32602);
    await everyoneCalls();
    expect(proxy.log.filter(({ status }) => status === 404)).to.deep.equal([]);
  });
});
