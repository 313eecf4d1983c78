import { expect } from 'chai';
import { PLAIN_CLIENTS } from '../support/backplanes.js';
import { afterTest } from '../support/cleanup.js';
import { makeRedisProject } from '../support/processes.js';
import { describeRedis, startRedis } from '../support/redis.js';
import { taskClient } from '../support/tasks.js';
import { until } from '../support/wait.js';
import { openSession } from '../support/wire.js';

const CLIENT_CODE = {
  redis: "(await import('redis')).createClient({ url: process.env.REDIS_URL })",
  ioredis: "new (await import('ioredis')).Redis(process.env.REDIS_URL, { lazyConnect: true })",
};

/** With a signal handler of its own, the process ends only when nothing holds it. */
const serverCode = (client) => `
import { serve } from 'plain-mcp/express';
import { redisBackplane } from 'plain-mcp/redis';
process.on('SIGTERM', () => {});
const tools = [{ name: 'hang', task: true, handler: () => new Promise(() => {}) }];
const config = { name: 'a', version: '1', tools, secret: 's'.repeat(32), resumable: true, graceMs: 0 };
const { url } = await serve({ ...config, backplane: redisBackplane(${client}) }, { port: 0 });
console.log('Serving at ' + url);
`;

describeRedis('a closed server with a backplane', () => {
  for (const clientName of PLAIN_CLIENTS) {
    for (const state of ['up', 'down']) {
      it(`lets its process exit, with ${clientName} and Redis ${state}`, async () => {
        const redis = await startRedis({ isPersistent: false });
        afterTest(redis.close);
        const project = await makeRedisProject({ 'server.js': serverCode(CLIENT_CODE[clientName]) });
        const child = project.start(['server.js'], { env: { REDIS_URL: redis.url } });
        const url = await child.url();
        const session = await openSession(url);
        await session.get();
        await session.request('tools/call', { name: 'hang' });
        await taskClient(url).call('hang');
        if (state === 'down') await redis.stop().then(() => until(() => child.output.stderr.includes('not reachable')));

        const { code, stderr } = await child.stop();
        expect(code, stderr).to.equal(0);
        if (state === 'up') expect(stderr).to.equal('');
      });
    }
  }
});
