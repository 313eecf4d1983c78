// The protocol's data as handlers see it: the newest form, converted down on the way out.
import type { JsonObject } from '../support/objects.js';

/** The id of a JSON-RPC request. `0` and `''` are real ids. */
export type RequestId = string | number;

/** The token that a client sends to ask for progress. */
export type ProgressToken = string | number;

/** Log levels, lowest first. */
export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;

/** The severity of a log message for the client. */
export type LogLevel = (typeof LOG_LEVELS)[number];

/** An image that a client may show beside a name. */
export interface Icon {
  src: string;
  mimeType?: string;
  sizes?: readonly string[];
  theme?: 'light' | 'dark';
}

/** Hints on who content is for and how much it matters. */
export interface Annotations {
  audience?: readonly ('user' | 'assistant')[];
  priority?: number;
  lastModified?: string;
}

/** Hints on how a tool behaves. */
export interface ToolAnnotations {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

/** What any content block may carry. */
export interface BlockOptions {
  /** Who the block is for, and how much it matters. */
  annotations?: Annotations;
  /** Extra data for the client. */
  _meta?: JsonObject;
}

/** A resource as a list or a link describes it. */
export interface ResourceInfo extends BlockOptions {
  uri: string;
  name: string;
  title?: string;
  description?: string;
  mimeType?: string;
  size?: number;
  icons?: readonly Icon[];
}

/** What a resource holds: `text`, or `blob` in base64. */
export type ResourceContents = {
  /** The resource's URI. */
  uri: string;
  /** The type of the text or bytes. */
  mimeType?: string;
  /** Extra data about these contents. */
  _meta?: JsonObject;
} & ({ text: string } | { blob: string });

/** One piece of a tool's result or a prompt's message. */
export type ContentBlock = BlockOptions &
  (
    | {
        /** The kind of block. */
        type: 'text';
        text: string;
      }
    | { type: 'image' | 'audio'; data: string; mimeType: string }
    | { type: 'resource'; resource: ResourceContents }
    | ({ type: 'resource_link' } & ResourceInfo)
  );

/** How long, and for whom, a modern client may keep a result. */
export interface CacheHints {
  /** Milliseconds for which the result stays fresh. Default 0. */
  ttlMs?: number;
  /** `'public'` lets shared caches serve the result to other users. Default `'private'`. */
  cacheScope?: 'public' | 'private';
}

/** The protocol's result of `tools/call`. */
export interface ToolResult<Structured = unknown> {
  /** What the model reads. */
  content?: readonly ContentBlock[];
  /** The result as data, in the shape of the tool's `output`. */
  structuredContent?: Structured;
  /** The tool failed, and `content` says why. */
  isError?: boolean;
  /** Extra data for the client. */
  _meta?: JsonObject;
}

/** The protocol's result of `resources/read`. */
export interface ResourceResult extends CacheHints {
  /** What was read. Empty means not found. */
  contents: readonly ResourceContents[];
  /** Extra data for the client. */
  _meta?: JsonObject;
}

/** One message of a prompt. A string is a text block. */
export interface PromptMessage {
  /** Who speaks. */
  role: 'user' | 'assistant';
  /** What they say. */
  content: string | ContentBlock | readonly (string | ContentBlock)[];
}

/** The protocol's result of `prompts/get`. */
export interface PromptResult {
  /** What this prompt is for. */
  description?: string;
  /** The conversation to start with. */
  messages: readonly PromptMessage[];
  /** Extra data for the client. */
  _meta?: JsonObject;
}

/** A client's own account of itself. Never a basis for security decisions. */
export interface ClientInfo {
  name: string;
  version: string;
  title?: string;
}

/** What a client says it can do. */
export interface ClientCapabilities {
  /** It can list its roots. */
  roots?: { listChanged?: boolean };
  /** It lets the server ask its model. */
  sampling?: { tools?: object; context?: object };
  /** It can show its user a form or send them to a page. `{}` means forms. */
  elicitation?: { form?: object; url?: object };
  /** The extensions it has, by id. */
  extensions?: Record<string, object>;
  /** Features outside the specification, by name. */
  experimental?: Record<string, object>;
}

/** The client that made a request. */
export interface Client {
  /** Its name and version, if it gave them. */
  readonly info: ClientInfo | undefined;
  /** The capabilities it declared. */
  readonly capabilities: ClientCapabilities;
}

/** A user's answer to a form. */
export type ElicitResult<Content = JsonObject> =
  | {
      /** What the user did. */
      action: 'accept';
      /** What the user filled in, if they accepted. */
      content: Content;
    }
  | { action: 'decline' | 'cancel'; content?: undefined };

/** A user's answer to a request to open a URL. */
export interface ElicitUrlResult {
  /** `accept` means only that the user agreed to open the page. */
  action: 'accept' | 'decline' | 'cancel';
}

/** A block in a message to or from the client's model. */
export type SamplingBlock =
  | Extract<ContentBlock, { type: 'text' | 'image' | 'audio' }>
  | { type: 'tool_use'; id: string; name: string; input: JsonObject }
  | { type: 'tool_result'; toolUseId: string; content: readonly ContentBlock[]; isError?: boolean };

/** A request for a completion from the client's model. A string `content` is a text block. */
export interface SamplingParams {
  /** The conversation so far. */
  messages: readonly { role: 'user' | 'assistant'; content: string | SamplingBlock | readonly SamplingBlock[] }[];
  /** The most tokens that the model may produce. */
  maxTokens: number;
  /** A system prompt, which the client may change or drop. */
  systemPrompt?: string;
  /** How freely the model should sample. */
  temperature?: number;
  /** Texts at which the model should stop. */
  stopSequences?: readonly string[];
  /** Whose context the client should add. Default `'none'`. */
  includeContext?: 'none' | 'thisServer' | 'allServers';
  /** Hints on which model to choose. */
  modelPreferences?: JsonObject;
  /** Passed on to the model's provider. */
  metadata?: JsonObject;
  /** Tools that the model may use. Needs `'sampling.tools'`. */
  tools?: readonly JsonObject[];
  /** Whether the model may, must or must not use a tool. */
  toolChoice?: { mode?: 'auto' | 'required' | 'none' };
}

/** What the client's model said. */
export interface SamplingResult {
  /** Who spoke. */
  role: 'user' | 'assistant';
  /** What was said. */
  content: SamplingBlock | SamplingBlock[];
  /** The model that the client chose. */
  model: string;
  /** Why it stopped, such as `'endTurn'` or `'maxTokens'`. */
  stopReason?: string;
}

/** The folders and files that a client offers to work in. */
export interface RootsResult {
  /** Each with a `file://` URI. */
  roots: { uri: string; name?: string; _meta?: JsonObject }[];
}

/** A question for the client, in the protocol's form. */
export interface InputRequest {
  /** The kind of question. */
  method: 'elicitation/create' | 'sampling/createMessage' | 'roots/list';
  /** The method's parameters. */
  params?: JsonObject;
}

/** A client's answer to any question. */
export type InputResponse = ElicitResult | SamplingResult | RootsResult;

export function isLogLevel(value: unknown): value is LogLevel {
  return LOG_LEVELS.includes(value as LogLevel);
}
