import { META_KEY } from '../protocol/envelope.js';
import { REVISIONS, type Revision } from '../protocol/revisions.js';
import { stderrLogger, type Logger } from '../support/logger.js';
import type { JsonObject } from '../support/objects.js';
import { checkConfig } from './check.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';
import type { Config, ResumableOptions, StdioLimits, TaskOptions } from './types.js';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

const DEFAULTS = {
  strictLifecycle: true,
  sessions: true,
  sessionIdleTimeoutMs: 30 * MINUTE,
  keepStreamingSessions: false,
  heartbeatMs: 15 * SECOND,
  graceMs: 10 * SECOND,
  stateTtlMs: 10 * MINUTE,
  repairArguments: true,
  exposeErrors: false,
  logger: stderrLogger,
};

const RESUMABLE_DEFAULTS: ResumableOptions = { maxBytes: 4 * 1024 * 1024, maxAgeMs: 5 * MINUTE, retryMs: SECOND };

/** A config with its defaults filled in, and what follows from it worked out once. */
export interface Settings extends Omit<Config, keyof typeof DEFAULTS>, Readonly<typeof DEFAULTS> {
  logger: Logger;
  clientRequestTimeoutMs: number;
  limits: Limits;
  stdio: StdioLimits;
  tasks: TaskOptions;
  resumable: ResumableOptions | undefined;
  modernRevisions: readonly Revision[];
  sessionRevisions: readonly Revision[];
  /** The `_meta` of a modern result that has none of its own, as a JSON member. */
  serverInfoMember: string;
}

export function resolveSettings(config: Config): Settings {
  checkConfig(config);
  const { protocolVersions, resumable } = config;
  const revisions = REVISIONS.filter(({ version }) => protocolVersions?.includes(version) ?? true);
  const serverInfo = serverInfoFor(config, REVISIONS.at(-1)!);
  return {
    ...withDefaults<typeof DEFAULTS & Config>({ ...config, ...DEFAULTS }, config),
    clientRequestTimeoutMs: config.clientRequestTimeoutMs || MINUTE,
    limits: withDefaults(DEFAULT_LIMITS, config.limits),
    stdio: withDefaults({ workers: 16, queueCapacity: 256 }, config.stdio),
    tasks: withDefaults({ ttlMs: 60 * MINUTE, pollIntervalMs: SECOND, leaseMs: 10 * SECOND }, config.tasks),
    resumable: resumable ? withDefaults(RESUMABLE_DEFAULTS, resumable === true ? {} : resumable) : undefined,
    modernRevisions: revisions.filter(({ isModern }) => isModern),
    sessionRevisions: revisions.filter(({ isModern }) => !isModern),
    serverInfoMember: `"_meta":${JSON.stringify({ [META_KEY.serverInfo]: serverInfo })}`,
  };
}

export function serverInfoFor(config: Config, revision: Revision): JsonObject {
  const { name, version, title, description, icons, websiteUrl } = config;
  return {
    name,
    version,
    ...(revision.titles && { title }),
    ...(revision.icons && { description, icons, websiteUrl }),
  };
}

/** Unlike a spread, this treats a key set to `undefined` as unset. */
function withDefaults<T extends object>(defaults: T, given: Partial<T> = {}): T {
  return { ...defaults, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}
