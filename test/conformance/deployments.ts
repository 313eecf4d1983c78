import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { freePort } from '../support/ports.js';
import { startProxy } from '../support/proxy.js';
import { hasRedis, startRedis } from '../support/redis.js';

const FIXTURE = fileURLToPath(new URL('server.ts', import.meta.url));
const FLEET_SIZE = 3;

/** Starts one fixture process, and gives its URL once it listens. */
async function startFixture(onCleanup, env = {}) {
  const PORT = String(await freePort());
  const child = spawn(process.execPath, ['--import', 'tsx', FIXTURE], {
    env: { ...process.env, ORIGIN: '', REDIS_URL: '', RESUMABLE: '', PORT, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  onCleanup(() => {
    // A drain would wait for the minute-long tasks that the suite leaves running.
    child.kill('SIGKILL');
    return exited;
  });
  const isListening = await Promise.race([once(child.stdout, 'data').then(() => true), exited.then(() => false)]);
  if (!isListening) throw new Error('The fixture did not start.');
  return `http://127.0.0.1:${PORT}/mcp`;
}

async function startFleet(onCleanup) {
  if (!hasRedis) throw new Error('The fleet needs redis-server on PATH. Without it, run: default resumable');
  const redis = await startRedis({ isPersistent: false });
  onCleanup(() => redis.close());
  const targets = [];
  const proxy = await startProxy(targets);
  onCleanup(() => proxy.close());
  while (targets.length < FLEET_SIZE) {
    targets.push(await startFixture(onCleanup, { REDIS_URL: redis.url, ORIGIN: proxy.origin }));
  }
  return {
    url: proxy.url,
    inspect() {
      const served = targets.map((url) => proxy.log.filter(({ port }) => port === Number(new URL(url).port)).length);
      return [`requests by process: ${served.join(', ')}`, served.includes(0) ? ['A process served nothing.'] : []];
    },
  };
}

/** `start` takes a function that registers cleanups, and gives the `url` and perhaps a last check, `inspect`. */
export const DEPLOYMENTS = {
  default: {
    title: 'one process with default settings',
    isResumable: false,
    start: async (onCleanup) => ({ url: await startFixture(onCleanup, { RESUMABLE: 'false' }) }),
  },
  resumable: {
    title: 'one process with resumable streams',
    isResumable: true,
    start: async (onCleanup) => ({ url: await startFixture(onCleanup) }),
  },
  fleet: {
    title: `${FLEET_SIZE} processes on Redis, behind a round-robin proxy`,
    isResumable: true,
    start: startFleet,
  },
};
