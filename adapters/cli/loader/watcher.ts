import { existsSync, watch, type FSWatcher } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { ignore } from '../../../lib/support/async.js';
import { loadEvents } from '../../load/events.js';
import { isModuleName } from '../../load/find-modules.js';
import { currentGraph } from './install.js';

/** An editor may save in several steps, and several files at once. */
const SETTLE_MS = 75;

/** Watches what the user's code was loaded from. It watches folders, because editors save by replacing a file. */
export class Watcher {
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #definitionFolders = new Set<string>();
  readonly #changed = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #wake: () => void = ignore;

  constructor() {
    loadEvents.on('folder', (folder) => {
      this.#definitionFolders.add(folder);
      this.#watch(folder);
    });
  }

  /** Takes in the files that have been imported since the last time. */
  refresh(): void {
    for (const folder of new Set(currentGraph().files.map(dirname))) this.#watch(folder);
  }

  /** Waits for saves, and gives their paths. */
  async nextChanges(): Promise<string[]> {
    if (this.#changed.size === 0 || this.#timer) await new Promise<void>((resolve) => (this.#wake = resolve));
    const changed = [...this.#changed];
    this.#changed.clear();
    return changed;
  }

  /** Always anew: a folder that was deleted and made again is silent to its old watcher. */
  #watch(folder: string): void {
    if (!existsSync(folder)) return;
    const watcher = watch(folder, { persistent: false }, (_event, name) => name && this.#notice(folder, name));
    this.#watchers.get(folder)?.close();
    this.#watchers.set(folder, watcher.on('error', ignore));
  }

  #notice(folder: string, name: string): void {
    const graph = currentGraph();
    const path = join(folder, name);
    const mayBeNew = this.#definitionFolders.has(folder) || graph.hasMissingImports;
    if (!graph.has(path) && !(mayBeNew && (isModuleName(name) || extname(name) === ''))) return;
    this.#changed.add(path);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#wake();
    }, SETTLE_MS).unref();
  }
}
