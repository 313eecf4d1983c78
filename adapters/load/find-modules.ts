import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '../../lib/support/rules.js';
import { loadEvents } from './events.js';

const MODULE = /(?<!\.d|\.test|\.spec)\.[cm]?[jt]s$/;
const IGNORED = /^(\.|node_modules$|__tests__$)/;

export function isModuleName(name: string): boolean {
  return MODULE.test(name) && !IGNORED.test(name);
}

/** The modules under a folder, in the same order on every system. */
export function findModules(root: string): string[] {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ConfigError(`loadDefinitions: ${root} is not a folder.`);
  }
  // Links are followed, so they may lead back to a folder that has been read.
  const seen = new Set<string>();

  function walk(folder: string): string[] {
    const real = realpathSync(folder);
    if (seen.has(real)) return [];
    seen.add(real);
    loadEvents.emit('folder', real);
    const names = readdirSync(folder).filter((name) => !IGNORED.test(name));
    return names.sort().flatMap((name) => {
      const path = join(folder, name);
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return walk(path);
      return isModuleName(name) ? [path] : [];
    });
  }
  return walk(root);
}
