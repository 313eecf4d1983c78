import { checkConfig } from './config/check.js';
import type { Config } from './config/types.js';
import { Core } from './core.js';
import { progressFormatter } from './dispatch/notifier.js';
import type { ProgressToken, RootsResult } from './protocol/types.js';
import type { ChangeFeed } from './repository/changes.js';
import type { InMemoryResourceRepository } from './repository/memory-resources.js';
import type {
  InMemoryCompletionRepository,
  InMemoryPromptRepository,
  InMemoryToolRepository,
} from './repository/memory.js';
import { listRoots } from './session/handle.js';

/** The repository that a config gives for a key, else the in-memory one. */
type RepositoryOf<C, Key extends string, InMemory> =
  C extends Record<Key, infer Given> ? (Given extends readonly unknown[] ? InMemory : Given) : InMemory;

/** A running server, which several transports can share. */
export interface McpServer<C = unknown> {
  /** Settles when async providers and the backplane are ready. Requests wait for it. */
  readonly ready: Promise<void>;
  /** The tools: the config's repository, or the in-memory one that holds its list. */
  readonly tools: RepositoryOf<C, 'tools', InMemoryToolRepository>;
  /** The resources and templates. */
  readonly resources: RepositoryOf<C, 'resources', InMemoryResourceRepository>;
  /** The prompts. */
  readonly prompts: RepositoryOf<C, 'prompts', InMemoryPromptRepository>;
  /** The completions that are defined apart from their prompts and templates. */
  readonly completions: RepositoryOf<C, 'completions', InMemoryCompletionRepository>;
  /** The feed from which clients' change notifications come. */
  readonly changes: ChangeFeed;
  /** Asks a session's client for its roots. A timeout of `null` or 0 means `clientRequestTimeoutMs`. */
  listRoots(sessionId: string, timeoutMs?: number | null): Promise<RootsResult>;
  /** Sends progress from outside a handler. Resolves to `false` if there was no session or stream to send it on. */
  sendProgress(
    sessionId: string,
    token: ProgressToken,
    progress: number,
    total?: number,
    message?: string,
  ): Promise<boolean>;
  /** Replaces the config's `onRootsChanged`; `null` unsets it. */
  setRootsChangedHandler(handler: ((sessionId: string) => unknown) | null): void;
  /** Refuses new work, lets running calls finish for up to `graceMs`, then aborts the rest and frees everything. */
  close(options?: { graceMs?: number }): Promise<void>;
}

// Registered, so that a server made by another copy of the package is recognised too.
const CORE = Symbol.for('plain-mcp.core');

/** Gives a config its type, and reports mistakes in it at once. */
export function defineConfig<C extends Config>(config: C): C {
  checkConfig(config);
  return config;
}

/** Makes a server, for several transports to share or to change while it runs. */
export function createMcpServer<C extends Config>(config: C): McpServer<C> {
  const core = new Core(config);
  const { tools, resources, prompts, completions, changes } = core.catalog;
  const server: McpServer<C> = {
    ...({ tools, resources, prompts, completions } as Pick<
      McpServer<C>,
      'tools' | 'resources' | 'prompts' | 'completions'
    >),
    ready: core.ready,
    changes,
    async listRoots(sessionId, timeoutMs) {
      const session = await core.sessions.lookUp(sessionId);
      if (!session) throw new Error('The session does not exist or has ended.');
      return listRoots(core, session, { timeoutMs });
    },
    sendProgress: (...args) => sendProgress(core, ...args),
    setRootsChangedHandler(handler) {
      if (handler !== null && typeof handler !== 'function') {
        throw new TypeError('setRootsChangedHandler takes a function, or null to unset it.');
      }
      core.hooks.onRootsChanged = handler;
    },
    close: (options) => core.close(options?.graceMs),
  };
  return Object.defineProperty(server, CORE, { value: core });
}

async function sendProgress(
  core: Core,
  ...[sessionId, token, progress, total, message]: Parameters<McpServer['sendProgress']>
): Promise<boolean> {
  if (typeof token !== 'string' && typeof token !== 'number') {
    throw new TypeError('A progress token is a string or a number. ctx.progressToken is undefined if none was sent.');
  }
  if (!Number.isFinite(progress)) throw new TypeError('Progress must be a finite number.');
  const session = await core.sessions.lookUp(sessionId);
  if (!session?.dialect) return false;
  const json = progressFormatter(session.dialect.revision, token)(progress, total, message);
  // On the session's stream, progress would race the reply of the call that it belongs to.
  const call = [...(session.calls?.values() ?? [])].find(
    ({ ctx, channel }) => ctx.progressToken === token && channel.canSend,
  );
  if (!call) return (await core.streams.deliver(session, json)) === true;
  await call.send(json);
  return true;
}

/** What every transport takes. */
export type ServerSource<C extends Config = Config> = C | McpServer<C> | McpServer;

export function isServer(source: object): source is McpServer {
  return CORE in source;
}

export function toServer<C extends Config>(source: ServerSource<C>): { server: McpServer<C>; core: Core } {
  const server = (
    typeof source === 'object' && source !== null && isServer(source) ? source : createMcpServer(source as C)
  ) as McpServer<C>;
  return { server, core: (server as unknown as Record<typeof CORE, Core>)[CORE] };
}
