import type { Backplane } from '../backplane/types.js';
import type { Auth, HttpRequest } from '../define/context.js';
import type {
  CompletionDefinition,
  PromptDefinition,
  RateLimit,
  ResourceDefinition,
  ToolDefinition,
} from '../define/types.js';
import type { Interceptor } from '../dispatch/interceptors.js';
import type { ProtocolVersion } from '../protocol/revisions.js';
import type { CacheHints, Icon } from '../protocol/types.js';
import type {
  CompletionRepository,
  DefinitionList,
  PromptRepository,
  ResourceRepository,
  ToolRepository,
} from '../repository/types.js';
import type { Awaitable } from '../support/async.js';
import type { Logger } from '../support/logger.js';
import type { Limits } from './limits.js';

/** What `verify` and `identify` give: the caller, or nothing to refuse the request with 401. */
export type Identity = { subject: string; scopes?: readonly string[]; expiresAt?: number } | null | undefined | false;

/** Checks a bearer token. A throw means 401. An `McpError` is sent as it is: `ErrorCode.Unavailable` gives 503. */
export type TokenVerifier = (token: string) => Awaitable<Identity | Auth>;

/** The scope settings of both kinds of `auth`. */
export interface ScopeOptions {
  /** Scopes that every request needs. */
  requiredScopes?: readonly string[];
  /** Broader scopes, with the narrower ones that each one includes. */
  impliedScopes?: Readonly<Record<string, readonly string[]>>;
}

/** Makes the server an OAuth resource server. */
export interface OAuthOptions extends ScopeOptions {
  /** The URL that clients use for this server. Tokens must be issued for it. */
  resource: string;
  /** The issuers from which clients get tokens. */
  authorizationServers: readonly string[];
  /** Checks a token and its audience; see `jwtVerifier` in `plain-mcp/jwt`. */
  verify: TokenVerifier;
  /** The scopes that a client should ask for at first. Default: `requiredScopes`. */
  scopesSupported?: readonly string[];
}

/** Uses the app's own login. With `resource` and `authorizationServers`, OAuth metadata and challenges are served too. */
export interface IdentifyOptions
  extends ScopeOptions, Partial<Pick<OAuthOptions, 'resource' | 'authorizationServers' | 'scopesSupported'>> {
  /** Finds the caller in Express's request. */
  identify(req: HttpRequest): Awaitable<Identity | Auth>;
}

/** Bounds on what each resumable stream keeps. */
export interface ResumableOptions {
  /** Older events are dropped past this size; the newest is always kept. Default 4 MiB. */
  maxBytes: number;
  /** How long events are kept after the stream's latest. Default 5 minutes. */
  maxAgeMs: number;
  /** How long a client should wait before it reconnects. Default 1 s. */
  retryMs: number;
}

/** How tasks are kept and watched. */
export interface TaskOptions {
  /** How long a task and its result last, from its creation. Default 1 hour. */
  ttlMs: number;
  /** How often clients should poll. Default 1 s. */
  pollIntervalMs: number;
  /** How long a process may be silent before its tasks count as failed. Default 10 s. */
  leaseMs: number;
}

/** How many calls a stdio server takes on. */
export interface StdioLimits {
  /** Calls that run at once. Default 16. */
  workers: number;
  /** Calls that wait for a worker. Default 256. */
  queueCapacity: number;
}

/** One server, for every transport and revision. */
export interface Config {
  /** The server's name, for programs. */
  name: string;
  /** The server's version. */
  version: string;
  /** The server's name, for people. */
  title?: string;
  /** How to use the server; clients may hand it to their model. */
  instructions?: string;
  /** What the server does. */
  description?: string;
  /** Images to show beside the name. */
  icons?: readonly Icon[];
  /** The server's home page. */
  websiteUrl?: string;

  /** A list of tools, or a repository. */
  tools?: DefinitionList<ToolDefinition> | ToolRepository;
  /** A list of resources and templates, or a repository. */
  resources?: DefinitionList<ResourceDefinition> | ResourceRepository;
  /** A list of prompts, or a repository. */
  prompts?: DefinitionList<PromptDefinition> | PromptRepository;
  /** A list of completions, or a repository. */
  completions?: DefinitionList<CompletionDefinition> | CompletionRepository;
  /** Items on each page of a list. Default: one page, because several clients read only the first. */
  pageSize?: number;
  /** Cache hints for lists. One that depends on the caller is always private. */
  listCache?: CacheHints;

  /** The revisions to serve. Default: all five. */
  protocolVersions?: readonly ProtocolVersion[];
  /** Extensions to advertise to modern clients, by id. */
  extensions?: Readonly<Record<string, object>>;
  /** Sessions need the whole handshake and, from 2025-06-18, the version header. Default `true`. */
  strictLifecycle?: boolean;
  /** `false` serves older HTTP clients without sessions, for serverless hosts. Default `true`. */
  sessions?: boolean;
  /** A session ends after this long without a request. Default 30 minutes. */
  sessionIdleTimeoutMs?: number;
  /** An open stream keeps its session alive. Default `false`. */
  keepStreamingSessions?: boolean;
  /** Time between the comments that keep a quiet stream open. Default 15 s. */
  heartbeatMs?: number;
  /** How long a session's client has to answer. `null` and 0 mean the default, 60 s. */
  clientRequestTimeoutMs?: number | null;
  /** Called when a session's client says that its roots have changed. */
  onRootsChanged?: (sessionId: string) => unknown;
  /** Called when this process lets go of a session, so that the app can drop what it kept for it. */
  onSessionEnded?: (sessionId: string) => unknown;

  /** The exact origins of the web pages that may connect. Default: none. */
  allowedOrigins?: readonly string[];
  /** Send CORS headers to `allowedOrigins`. Default `false`. */
  cors?: boolean;
  /** Who may connect over HTTP. Default: anyone. */
  auth?: OAuthOptions | IdentifyOptions;
  /** The URL that clients use, where a proxy rewrites the path. */
  publicUrl?: string;
  /** What the server takes on. */
  limits?: Partial<Limits>;
  /** How often one caller may call one tool. Default: no limit. */
  rateLimit?: RateLimit;
  /** Abort calls whose definition has no `timeoutMs` after this long. Default: never. */
  timeoutMs?: number;
  /** How long running calls get to finish at shutdown. Default 10 s. */
  graceMs?: number;
  /** How many calls run and wait on stdio. */
  stdio?: Partial<StdioLimits>;

  /** Seals `requestState`. In a list, the first seals and all open. Default: random for each server. */
  secret?: string | readonly string[];
  /** How long sealed state stays good. Default 10 minutes. */
  stateTtlMs?: number;
  /** What processes share; see `redisBackplane` in `plain-mcp/redis`. It needs `secret`. */
  backplane?: Backplane;
  /** Let session clients resume a broken stream with `Last-Event-ID`. Default `false`. */
  resumable?: boolean | Partial<ResumableOptions>;
  /** How tasks are kept and watched. */
  tasks?: Partial<TaskOptions>;

  /** Functions that wrap every request, outermost first. */
  interceptors?: readonly Interceptor[];
  /** Repair tool arguments that fail validation but have one clear reading. Default `true`. */
  repairArguments?: boolean;
  /** Send clients the message of an unexpected error, not only its reference. Default `false`. */
  exposeErrors?: boolean;
  /** Where the server reports. Default: JSON lines on stderr. */
  logger?: Logger;
}
