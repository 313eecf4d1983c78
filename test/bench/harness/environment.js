import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';

const ROOT = new URL('../../../', import.meta.url);
const PEERS = new URL('../peers/', import.meta.url);

const manifestIn = (folder) => JSON.parse(readFileSync(new URL('package.json', folder), 'utf8'));
const installedVersion = (name, folder) => manifestIn(new URL(`node_modules/${name}/`, folder)).version;

export function installPeers() {
  // npm's output goes to stderr, because stdout carries the table.
  if (!existsSync(new URL('node_modules', PEERS))) execSync('npm ci', { cwd: PEERS, stdio: ['ignore', 2, 2] });
  const [ours, theirs] = [ROOT, PEERS].map((folder) => installedVersion('zod', folder));
  if (ours !== theirs) {
    throw new Error(`The peers have zod ${theirs}, not ${ours}. In test/bench/peers, run: npm install -E zod@${ours}`);
  }
}

export function describeEnvironment() {
  const peers = Object.keys(manifestIn(PEERS).dependencies).map((name) => [name, installedVersion(name, PEERS)]);
  return {
    node: process.versions.node,
    machine: `${cpus().length} × ${cpus()[0].model.trim()}, ${process.platform} ${process.arch}`,
    versions: { express: installedVersion('express', ROOT), ...Object.fromEntries(peers) },
  };
}
