import type { Auth, Locals } from '../../lib/define/context.js';
import type { ProtocolVersion } from '../../lib/protocol/revisions.js';
import type {
  CacheHints,
  ClientCapabilities,
  ContentBlock,
  InputRequest,
  LogLevel,
  ResourceContents,
} from '../../lib/protocol/types.js';
import type { McpServer } from '../../lib/server.js';
import type { JsonObject } from '../../lib/support/objects.js';
import type { Answers } from './answers.js';

/** Who the test client is. */
export interface TestClientOptions {
  /** Default: the newest that the server offers. */
  protocolVersion?: ProtocolVersion;
  /** Default: none; with `answers`, forms, URLs, sampling and roots. */
  capabilities?: ClientCapabilities;
  /** Becomes `ctx.auth`. */
  auth?: Pick<Auth, 'subject'> & Partial<Auth>;
  /** Becomes `ctx.locals`. */
  locals?: Locals;
  /** What the client says when it is asked. A question without an answer fails the call. */
  answers?: Answers;
  /** The lowest level of log that the client asks for. Default `'debug'`. */
  logLevel?: LogLevel;
  /** Told of each notification as it arrives. */
  onNotification?: (notification: TestNotification) => void;
}

/** A notification from the server. */
export interface TestNotification {
  /** Such as `'notifications/progress'`. */
  method: string;
  /** Its parameters. */
  params: JsonObject;
}

/** What one request may be given. */
export interface TestRequestOptions {
  /** Cancels the request. */
  signal?: AbortSignal;
}

/** An entry of a list. */
export interface ListEntry extends JsonObject {
  /** The definition's name. */
  name: string;
  /** What it is for. */
  description?: string;
}

/** A client that goes through the server's real dispatch, with no socket. JSON-RPC errors are thrown as `McpError`. */
export interface TestClient<C = unknown> {
  /** The server. */
  readonly server: McpServer<C>;
  /** The revision that the client speaks. */
  readonly protocolVersion: ProtocolVersion;
  /** The session's id, on revisions that have one. */
  readonly sessionId: string | undefined;
  /** The progress received so far. */
  readonly progress: { progress: number; total?: number; message?: string }[];
  /** The log messages received so far. */
  readonly logs: { level: LogLevel; data: unknown }[];
  /** The list changes and resource updates received so far. */
  readonly changes: TestNotification[];
  /** The questions put so far. */
  readonly questions: (InputRequest & { key: string })[];
  /** Every page of `tools/list`. */
  listTools(): Promise<ListEntry[]>;
  /** Every page of `prompts/list`. */
  listPrompts(): Promise<ListEntry[]>;
  /** Every page of `resources/list`. */
  listResources(): Promise<ListEntry[]>;
  /** Every page of `resources/templates/list`. */
  listResourceTemplates(): Promise<ListEntry[]>;
  /** Calls a tool, and answers its questions. */
  callTool(
    name: string,
    args?: JsonObject,
    options?: TestRequestOptions,
  ): Promise<{ content: ContentBlock[]; structuredContent?: unknown; isError?: boolean; _meta?: JsonObject }>;
  /** Gets a prompt, and answers its questions. */
  getPrompt(
    name: string,
    args?: Record<string, string>,
    options?: TestRequestOptions,
  ): Promise<{ messages: { role: 'user' | 'assistant'; content: ContentBlock }[]; description?: string }>;
  /** Reads a resource, and answers its questions. */
  readResource(uri: string, options?: TestRequestOptions): Promise<{ contents: ResourceContents[] } & CacheHints>;
  /** The suggestions for one argument, given its start and the arguments filled in already. */
  complete(
    target: { prompt: string } | { uriTemplate: string },
    argument: string,
    value?: string,
    filled?: Record<string, string>,
  ): Promise<string[]>;
  /** Asks for a resource's updates, which then appear in `changes`. */
  subscribe(uri: string): Promise<void>;
  /** The oldest entry of `changes` that this has not given yet. Waits for one, and fails after `timeoutMs` (2 s). */
  nextChange(timeoutMs?: number): Promise<TestNotification>;
  /** Sends any one request, and gives its result as it is. */
  request(method: string, params?: JsonObject, options?: TestRequestOptions): Promise<JsonObject>;
  /** Ends the session, and closes the server if it was made from a config. */
  close(): Promise<void>;
  /** The same as `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void>;
}
