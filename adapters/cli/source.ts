// From what the user named on the command line to a config.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { parse } from 'node:path';
import type { Config } from '../../lib/config/types.js';
import { isServer, type McpServer } from '../../lib/server.js';
import { isObject } from '../../lib/support/objects.js';
import { ConfigError } from '../../lib/support/rules.js';
import { loadDefinitions } from '../load.js';
import { Collection } from '../load/collection.js';
import { loadEvents } from '../load/events.js';
import { describeFailure } from './loader/failure.js';
import { importUserFile, installLoader } from './loader/install.js';
import { shortPath, tell, terminalLogger } from './terminal.js';

const DEFAULT_SOURCES = [...['js', 'ts', 'mjs', 'mts', 'cjs'].map((extension) => `mcp.config.${extension}`), 'mcp'];

export interface Loaded {
  exported: Config | McpServer;
  /** Why each module that was skipped failed, by its path. */
  skipped: Map<string, string>;
}

/** `hint` follows the message for a path that does not exist. */
export function findSource(given: string | undefined, hint = ''): string {
  const path = given ?? DEFAULT_SOURCES.find(existsSync);
  if (!path) throw new ConfigError('Name a config file or a folder of definitions: there is no mcp.config.js here.');
  if (!existsSync(path)) throw new ConfigError(`There is no file or folder named ${path}.${hint && ` ${hint}`}`);
  return realpathSync(path);
}

export async function loadSource(source: string): Promise<Loaded> {
  installLoader();
  const failures = new Map<string, unknown>();
  const onSkipped = (file: string, error: unknown): void => void failures.set(file, error);
  loadEvents.on('skipped', onSkipped);
  const exported = await importSource(source).finally(() => loadEvents.off('skipped', onSkipped));
  const skipped = new Map<string, string>();
  for (const [file, error] of failures) skipped.set(shortPath(file), await describeFailure(error));
  return { exported, skipped };
}

export function tellSkipped({ skipped }: Loaded): void {
  for (const [file, reason] of skipped) tell(`warning: skipped ${file}: ${reason}`);
}

/** Loads a source for a command that goes on without its broken modules. */
export async function openSource(source: string): Promise<Config | McpServer> {
  const loaded = await loadSource(source);
  tellSkipped(loaded);
  return loaded.exported;
}

/** Start-up failures are told by the command, in a line, so the log leaves them out. */
export function withTerminalLog(exported: Config | McpServer): Config | McpServer {
  if (isServer(exported) || exported.logger) return exported;
  const error: typeof terminalLogger.error = (fields, message) => {
    if (message !== 'The server failed to start.') terminalLogger.error(fields, message);
  };
  return { ...exported, logger: { ...terminalLogger, error } };
}

async function importSource(source: string): Promise<Config | McpServer> {
  const identity = { name: parse(source).name, version: '0.0.0' };
  if (statSync(source).isDirectory()) return { ...identity, ...(await loadDefinitions(source)) };

  const module = await importUserFile(source);
  // All of a CommonJS module's exports are in its `default`.
  const commonJs = isObject(module.default) ? module.default : {};
  const config = [module.default, module.config, commonJs.default, commonJs.config].find(isConfigOrServer);
  if (config) return config as Config | McpServer;
  const collection = new Collection();
  await collection.addExports(source, module);
  if (Object.values(collection.definitions).flat().length > 0) return { ...identity, ...collection.definitions };
  throw new ConfigError(
    `${shortPath(source)} exports no config, and nothing made by defineTool, defineResource or definePrompt. ` +
      'Add: export default defineConfig({ name, version }).',
  );
}

/** Loosely, so that a config with a mistake is told of that mistake. */
function isConfigOrServer(value: unknown): boolean {
  if (!isObject(value) || 'handler' in value) return false;
  return ['name', 'version', 'tools'].some((key) => key in value) || isServer(value);
}
