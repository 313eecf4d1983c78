// A real redis-server on loopback. Only `describeRedis` needs mocha.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './ports.js';

export const hasRedis = spawnSync('redis-server', ['--version']).status === 0;

/**
 * Starts Redis on a free port. `stop` and `start` take it down and bring it back on that port, with its data unless
 * `isPersistent` is false; `pause` and `resume` freeze it with its connections open; `close` ends it for good.
 */
export async function startRedis({ isPersistent = true } = {}) {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), 'plain-mcp-redis-'));
  const settings = { port, dir, bind: '127.0.0.1', save: '', appendonly: isPersistent ? 'yes' : 'no' };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let child;
  const kill = () => child?.kill('SIGKILL');
  process.on('exit', kill);

  function start() {
    child = spawn('redis-server', args, { stdio: ['ignore', 'pipe', 'inherit'] });
    return new Promise<void>((resolve, reject) => {
      let output = '';
      child.stdout.on('data', (text) => (output += text).includes('Ready to accept connections') && resolve());
      child.on('error', reject).on('exit', () => reject(new Error(`redis-server did not start:\n${output}`)));
    });
  }

  async function end(signal) {
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    child.kill('SIGCONT');
    await once(child, 'close');
  }

  const stop = () => end('SIGTERM');
  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    start,
    stop,
    restart: () => stop().then(start),
    pause: () => child.kill('SIGSTOP'),
    resume: () => child.kill('SIGCONT'),
    async close() {
      await end('SIGKILL');
      process.off('exit', kill);
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

const MISSING = 'redis-server is not on PATH';
let hasWarned = false;

/** `describe`, for tests that need redis-server. Without it they are skipped aloud, and in CI they fail. */
export function describeRedis(title, define) {
  if (hasRedis) return describe(title, define);
  if (process.env.CI) return it(title, () => Promise.reject(new Error(`${MISSING}, and CI may not skip these tests.`)));
  if (!hasWarned) console.warn(`Skipped the tests that need Redis: ${MISSING}.`);
  hasWarned = true;
  return describe.skip(title, define);
}
