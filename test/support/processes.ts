// Real server processes, run from a user's project on the built package.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { SECRET } from './backplanes.js';
import { afterTest } from './cleanup.js';
import { freePort } from './ports.js';
import { makeProject } from './project.js';
import { startProxy } from './proxy.js';
import { startRedis } from './redis.js';
import { until } from './wait.js';

/** `makeProject`, with both Redis clients installed. */
export async function makeRedisProject(files) {
  const project = await makeProject(files);
  mkdirSync(project.path('node_modules'));
  for (const name of ['redis', 'ioredis']) {
    symlinkSync(resolve('node_modules', name), project.path(`node_modules/${name}`), 'junction');
  }
  return project;
}

/** Runs a project's server.js three times, on one Redis and behind the proxy. `lines` gathers what they all print. */
export async function startProcesses(files, env = {}) {
  const { folder } = await makeRedisProject(files);
  const redis = await startRedis();
  afterTest(redis.close);
  const lines = [];

  async function start(port) {
    const child = spawn(process.execPath, ['server.js'], {
      cwd: folder,
      env: { ...process.env, PORT: port, REDIS_URL: redis.url, MCP_SECRET: SECRET, ...env },
    });
    const exited = once(child, 'close');
    const stop = (signal) => child.kill(signal) && exited;
    afterTest(() => stop('SIGKILL'));
    let output = '';
    for (const stream of [child.stdout, child.stderr]) {
      createInterface({ input: stream }).on('line', (line) => lines.push(line) && (output += `${line}\n`));
    }
    const url = await until(() => {
      if (child.exitCode !== null) throw new Error(`The server did not start: ${output}`);
      return /Serving at (\S+)/.exec(output)?.[1];
    }, 30_000);
    return { url, pid: child.pid, stop };
  }

  const members = await Promise.all(Array.from({ length: 3 }, () => freePort().then(start)));
  const proxy = await startProxy(members.map(({ url }) => url));
  afterTest(proxy.close);

  /** Replaces each process in turn, as a deploy does, and runs `between` after each. */
  async function rollingRestart(between = async () => {}) {
    for (const [index, { url, stop }] of members.entries()) {
      const [code] = await stop('SIGTERM');
      if (code !== 0) throw new Error(`A drained process exited with ${code}.`);
      members[index] = await start(new URL(url).port);
      await between();
    }
  }
  return { redis, proxy, members, lines, rollingRestart };
}
