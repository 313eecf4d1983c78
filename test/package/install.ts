// Installs the package as users do, outside the checkout.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

export const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
export const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'plain-mcp-package-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** Gives stdout. A failure throws, with all that the command printed. */
export function run(cwd, command, ...args) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, encoding: 'utf8', timeout: 240_000 });
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} failed: ${error ?? ''}\n${stdout}\n${stderr}`);
  return stdout;
}

/** Runs a command of the checkout's development dependencies. */
export const tool = (cwd, name, ...args) => run(cwd, resolve('node_modules/.bin', name), ...args);

/** The work tree as a fresh clone would have it, so that nothing left in dist/ can help. */
function copyOfSource(name) {
  const folder = join(scratch, name);
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    encoding: 'utf8',
  });
  for (const file of files.split('\0').filter(existsSync)) cpSync(file, join(folder, file));
  return folder;
}

export function pack() {
  const folder = copyOfSource('packed');
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  run(folder, 'npm', 'pack');
  return join(folder, `${manifest.name}-${manifest.version}.tgz`);
}

export function gitUrl() {
  const folder = copyOfSource('repository');
  run(folder, 'git', 'init');
  run(folder, 'git', 'add', '.');
  run(
    folder,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '-m',
    'Test',
  );
  return `git+${pathToFileURL(folder).href}`;
}

/** A project with these packages, and the fixtures as its own files. */
export function install(...packages) {
  const folder = mkdtempSync(join(scratch, 'project-'));
  cpSync('test/package/fixtures', folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);
  return folder;
}

export function emptyFolder(name) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}
