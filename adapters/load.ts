import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { errorFields, stderrLogger, type Logger } from '../lib/support/logger.js';
import * as rules from '../lib/support/rules.js';
import { Collection, type Definitions } from './load/collection.js';
import { loadEvents } from './load/events.js';
import { findModules } from './load/find-modules.js';

export type { Definitions };

/** How `loadDefinitions` reports. */
export interface LoadOptions {
  /** Told of each module that fails to load. Default: JSON lines on stderr. */
  logger?: Logger;
}

/**
 * Imports every module under a folder, in order of path, and collects what the define* functions made among their
 * exports. A module that fails to load is logged and skipped. Two definitions with one name are an error.
 *
 * @example
 * const definitions = await loadDefinitions(new URL('./mcp', import.meta.url));
 * export default defineConfig({ name: 'shop', version: '1.0.0', ...definitions });
 */
export async function loadDefinitions(folder: string | URL, options: LoadOptions = {}): Promise<Definitions> {
  rules.checkKeys('loadDefinitions', options, { logger: rules.object });
  const { logger = stderrLogger } = options;
  const root = String(folder).startsWith('file:') ? fileURLToPath(folder) : resolve(folder as string);
  const collection = new Collection();
  for (const file of findModules(root)) {
    const exported = await (import(pathToFileURL(file).href) as Promise<object>).catch((error: unknown) => {
      const isReported = loadEvents.emit('skipped', file, error);
      if (!isReported || options.logger) {
        logger.error({ file, ...errorFields(error) }, `Skipped ${file}: it failed to load.`);
      }
      return {};
    });
    await collection.addExports(file, exported);
  }
  return collection.definitions;
}
