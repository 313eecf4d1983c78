// --watch: one server and its connections stay, while its definitions are swapped.
import { inspect } from 'node:util';
import { checkConfig } from '../../lib/config/check.js';
import type { Config } from '../../lib/config/types.js';
import type { DefinitionKind } from '../../lib/define/define.js';
import type { ResourceDefinition } from '../../lib/define/types.js';
import { Catalog } from '../../lib/repository/catalog.js';
import { keyOf } from '../../lib/repository/key.js';
import type { InMemoryRepository } from '../../lib/repository/memory.js';
import { createMcpServer, isServer, type McpServer } from '../../lib/server.js';
import { stderrLogger } from '../../lib/support/logger.js';
import { ConfigError } from '../../lib/support/rules.js';
import { describeFailure } from './loader/failure.js';
import { forget } from './loader/install.js';
import { Watcher } from './loader/watcher.js';
import { loadSource, tellSkipped, withTerminalLog, type Loaded } from './source.js';
import { tell } from './terminal.js';

type Lists = Record<DefinitionKind, InMemoryRepository<unknown, unknown>>;

const KEY_OF: Record<DefinitionKind, (definition: ResourceDefinition) => unknown> = {
  tools: keyOf,
  prompts: keyOf,
  resources: keyOf,
  completions: (completion) => completion,
};
const KINDS = Object.keys(KEY_OF) as DefinitionKind[];

/** A server whose definitions follow the files of its source. */
export async function watchedServer(source: string): Promise<McpServer> {
  const watcher = new Watcher();
  let served = await loadSource(source);
  tellSkipped(served);
  const first = configOf(served);
  const server = createMcpServer(withTerminalLog(first) as Config) as McpServer;
  await server.ready;
  watcher.refresh();

  async function reload(changed: string[]): Promise<void> {
    forget([source, ...changed]);
    const loaded = await loadSource(source);
    const broken = [...loaded.skipped].find(([file]) => !served.skipped.has(file));
    if (broken) throw new ConfigError(broken.join(': '));
    const config = configOf(loaded);
    // Filled apart from the server, so that a mistake in any list leaves all of them as they were.
    const catalog = new Catalog(config, stderrLogger);
    await catalog.loaded;
    catalog.close();
    const kinds = KINDS.filter((kind) => Array.isArray(first[kind]) && Array.isArray(config[kind]));
    for (const kind of kinds) swap(server, kind, (catalog as unknown as Lists)[kind].all());
    served = loaded;
    tellSkipped(served);
    const unapplied = Object.keys({ ...first, ...config }).filter(
      (key) => !kinds.includes(key as DefinitionKind) && mayDiffer(key as keyof Config, first, config),
    );
    tell(`Reloaded the definitions.${unapplied.length > 0 ? ` Restart to apply: ${unapplied.join(', ')}.` : ''}`);
  }

  void (async () => {
    for (;;) {
      const failure = await reload(await watcher.nextChanges()).catch(describeFailure);
      watcher.refresh();
      if (failure) tell(`Kept the old definitions: ${failure}`);
    }
  })();
  return server;
}

/** With every list, so that clients are ready for the first entry of one. */
function configOf({ exported }: Loaded): Config {
  if (isServer(exported)) throw new ConfigError('--watch needs a config. Export that, not createMcpServer(config).');
  checkConfig(exported);
  return { ...exported, ...Object.fromEntries(KINDS.map((kind) => [kind, exported[kind] ?? []])) };
}

/** The config file runs again on each save, so its values are compared by how they look, and repositories by identity. */
function mayDiffer(key: keyof Config, before: Config, after: Config): boolean {
  if (before[key] === after[key] || key === 'logger' || key === 'backplane') return false;
  return key in KEY_OF || inspect(before[key]) !== inspect(after[key]);
}

/** Definitions from files that did not run again are the same objects, so their lists announce no change. */
function swap(server: McpServer, kind: DefinitionKind, definitions: unknown[]): void {
  const repository = (server as unknown as Lists)[kind];
  const [before, after] = [new Set(repository.all()), new Set(definitions)];
  for (const old of before) if (!after.has(old)) repository.remove(KEY_OF[kind](old as ResourceDefinition));
  for (const definition of after) {
    if (before.has(definition)) continue;
    repository.add(definition);
    const { uri } = definition as ResourceDefinition;
    if (uri) server.changes.resourceUpdated(uri);
  }
}
