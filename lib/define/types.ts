import type { CapabilityName } from '../protocol/capabilities.js';
import type {
  Annotations,
  CacheHints,
  ClientCapabilities,
  Icon,
  ResourceInfo,
  ToolAnnotations,
} from '../protocol/types.js';
import type { Schema } from '../schema/types.js';
import type { Awaitable } from '../support/async.js';
import type { JsonObject } from '../support/objects.js';
import type { AskContext, CompletionContext, Context, Notifier } from './context.js';

/** At most `limit` calls in each `windowMs`, for each tool and caller. */
export interface RateLimit {
  /** Calls allowed in one window. */
  limit: number;
  /** The window's length, in whole seconds' worth of milliseconds. */
  windowMs: number;
}

/** Suggests values for one argument, given what the user has typed of it. */
export type Completer = (value: string, ctx: CompletionContext) => Awaitable<readonly string[]>;

/** The keys that tools, resources and prompts share, less those whose types are inferred. */
export interface CommonKeys {
  /** The name that clients use. */
  name: string;
  /** A name for people. */
  title?: string;
  /** What it is for. Models choose by this text. */
  description?: string;
  /** Images to show beside the name. */
  icons?: readonly Icon[];
  /** Extra data for the listing. */
  _meta?: JsonObject;
  /** Gives the handler a third parameter for progress and logs, and answers modern clients with an event stream. */
  streaming?: boolean;
  /** The handler uses `ctx.session`. Callers without a session neither see nor reach the definition. */
  needsSession?: boolean;
  /** The caller must hold all of these. */
  scopes?: readonly string[];
  /** Whether this caller may know of the definition. A hidden one looks like a missing one. */
  visible?: (ctx: Context) => Awaitable<boolean | undefined>;
  /** Abort the call after this long. */
  timeoutMs?: number;
}

/** The keys of a tool, less those whose types are inferred. */
export interface ToolKeys extends CommonKeys {
  /** Hints on how the tool behaves. */
  annotations?: ToolAnnotations;
  /** Run as a task for clients that can. `'required'` refuses the others. */
  task?: boolean | 'required';
  /** Replaces the config's `rateLimit`; `false` lifts it. */
  rateLimit?: RateLimit | false;
}

/** The keys of a resource, less those whose types are inferred. */
export interface ResourceKeys extends CommonKeys, CacheHints {
  /** The resource's fixed URI. Give this or `uriTemplate`. */
  uri?: string;
  /** The type of what the handler returns. */
  mimeType?: string;
  /** The size in bytes, for the listing. */
  size?: number;
  /** Hints on who the resource is for. */
  annotations?: Annotations;
  /** Enumerates a template's resources for `resources/list`. */
  list?: (ctx: Context) => Awaitable<readonly (Omit<ResourceInfo, 'name'> & { name?: string })[]>;
}

/** The keys of a definition whose argument types are not known. Methods, so that any handler fits. */
interface UntypedKeys {
  /** The schema of the arguments. */
  input?: Schema;
  /** What the client must have declared, checked before anything runs. */
  requiredCapabilities?: readonly CapabilityName[] | ClientCapabilities;
  /** Gathers input from the client before `handler` runs. */
  // oxlint-disable-next-line typescript/no-explicit-any -- a bare object's arguments are whatever its schema says
  ask?(args: any, ctx: AskContext): unknown;
  /** Does the work. */
  // oxlint-disable-next-line typescript/no-explicit-any -- as above
  handler(args: any, ctx: Context, notify: Notifier): unknown;
}

/** A tool, from `defineTool` or written as a bare object. */
export interface ToolDefinition extends ToolKeys, UntypedKeys {
  /** The schema of the structured result. */
  output?: Schema;
}

/** A resource or resource template, from `defineResource` or written as a bare object. */
export interface ResourceDefinition extends ResourceKeys, UntypedKeys {
  /** An RFC 6570 template. Give this or `uri`. */
  uriTemplate?: string;
  /** Suggestions for the template's variables. */
  complete?: Readonly<Record<string, Completer | undefined>>;
}

/** A prompt, from `definePrompt` or written as a bare object. */
export interface PromptDefinition extends CommonKeys, UntypedKeys {
  /** Suggestions for the prompt's arguments. */
  complete?: Readonly<Record<string, Completer | undefined>>;
}

/** One argument of one prompt or resource template. */
export interface CompletionKey {
  /** The prompt's name. Give this or `uriTemplate`. */
  prompt?: string;
  /** The template's text. Give this or `prompt`. */
  uriTemplate?: string;
  /** The argument's name. */
  argument: string;
}

/** Suggestions for one argument, kept apart from its prompt or template. It wins over their `complete`. */
export interface CompletionDefinition extends CompletionKey {
  /** Gives the suggestions. */
  handler: Completer;
}

export type Definition = ToolDefinition | ResourceDefinition | PromptDefinition;
