// A user's project outside the checkout, with the package built from today's source in its node_modules.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { bundle } from '../../scripts/bundle.js';
import { afterTest } from './cleanup.js';
import { connect } from './clients.js';
import { until } from './wait.js';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const LINKED = [...Object.keys(manifest.dependencies), 'zod', 'express', 'express-session', 'node-sqlite3-wasm'];

let installed;

/** Makes a folder whose node_modules all the projects under it find. */
async function install() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'plain-mcp-')));
  process.on('exit', () => rmSync(root, { recursive: true, force: true }));
  const home = join(root, 'node_modules/plain-mcp');
  await bundle(join(home, 'dist'));
  cpSync('package.json', join(home, 'package.json'));
  for (const name of LINKED) {
    mkdirSync(dirname(join(root, 'node_modules', name)), { recursive: true });
    symlinkSync(resolve('node_modules', name), join(root, 'node_modules', name), 'junction');
  }
  return { root, home, bin: join(home, manifest.bin['plain-mcp']) };
}

/** Takes files by path, or the name of a sample to copy. */
export async function makeProject(files: Record<string, string> | string = {}) {
  const { root, home, bin } = await (installed ??= install());
  const folder = mkdtempSync(join(root, 'project-'));
  const path = (name) => join(folder, name);

  function write(name, text) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text);
  }
  write('package.json', '{ "type": "module" }');
  if (typeof files === 'string') cpSync(join('samples', files), folder, { recursive: true });
  else for (const [name, text] of Object.entries(files)) write(name, text);

  /** Starts `node` with these arguments, for the length of the test. */
  function start(args, { input = '', env = {} } = {}) {
    const child = spawn(process.execPath, args, { cwd: folder, env: { ...process.env, PORT: '0', ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
    child.stdin.end(input);
    const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
    const stop = () => (child.kill(), ended);
    afterTest(stop);
    async function url() {
      const find = () => /Serving at (\S+)/.exec(output.stdout + output.stderr)?.[1];
      await until(() => find() || child.exitCode !== null, 15_000);
      if (!find()) throw new Error(`The server did not start: ${(await ended).stderr}`);
      return find();
    }
    return { output, ended, stop, url };
  }

  return {
    folder,
    home,
    bin,
    path,
    write,
    start,
    /** Runs the CLI to its end, and gives `{ code, stdout, stderr }`. */
    cli: (args, options?) => start([bin, ...args], options).ended,
    serve: (...args) => start([bin, 'serve', ...args]),
    /** Connects an official client as a desktop client would, from a folder that is not the project's. */
    launch: ({ command = process.execPath, args }, options = {}) =>
      connect({ transport: 'stdio', transportOptions: { command, args, cwd: tmpdir() }, ...options }),
  };
}

/** The text of a module that exports one tool. */
export function toolModule(name, handler = `() => '${name}'`, more = '') {
  return `import { defineTool } from 'plain-mcp';
import { z } from 'zod';
export default defineTool({ name: '${name}', handler: ${handler}, ${more} });
`;
}

/** The text of a config file. */
export function configModule(keys, before = '') {
  return `import { ToolError, appMeta, defineApp, defineConfig, definePrompt, defineResource, defineTool } from 'plain-mcp';
import { z } from 'zod';
${before}
export default defineConfig({ name: 'shop', version: '1.0.0', ${keys} });
`;
}
