export { createMcpServer, defineConfig, type McpServer } from './server.js';
export { defineCompletion, definePrompt, defineResource, defineTool } from './define/define.js';
export { APPS_EXTENSION, appMeta, defineApp, type AppOptions } from './define/app.js';
export { group, type GroupOptions } from './repository/providers.js';
export { inputRequired, type InputRequired } from './input/input-required.js';
export { audio, embeddedResource, image, resourceLink, result, text, type ExplicitResult } from './results/helpers.js';
export { ErrorCode, McpError, ToolError } from './protocol/errors.js';
export { ConfigError } from './support/rules.js';
export { PROTOCOL_VERSIONS, type ProtocolVersion } from './protocol/revisions.js';
export { InMemoryCompletionRepository, InMemoryPromptRepository, InMemoryToolRepository } from './repository/memory.js';
export { InMemoryResourceRepository } from './repository/memory-resources.js';
export { memoryBackplane } from './backplane/memory.js';

export type { Backplane, BackplaneClient, BackplaneConnection } from './backplane/types.js';
export type { Limits } from './config/limits.js';
export type { Config, IdentifyOptions, OAuthOptions, TokenVerifier } from './config/types.js';
export type {
  AskContext,
  Auth,
  CompletionContext,
  Context,
  HttpRequest,
  Locals,
  Notifier,
  SessionHandle,
  TaskHandle,
  Transport,
} from './define/context.js';
export type {
  Completer,
  CompletionDefinition,
  CompletionKey,
  PromptDefinition,
  RateLimit,
  ResourceDefinition,
  ToolDefinition,
} from './define/types.js';
export type { InterceptedCall, Interceptor } from './dispatch/interceptors.js';
export type { CapabilityName } from './protocol/capabilities.js';
export type {
  CacheHints,
  Client,
  ClientCapabilities,
  ContentBlock,
  ElicitResult,
  ElicitUrlResult,
  InputRequest,
  LogLevel,
  PromptMessage,
  PromptResult,
  ResourceContents,
  ResourceResult,
  RootsResult,
  SamplingParams,
  SamplingResult,
  ToolResult,
} from './protocol/types.js';
export type { Change, ChangeFeed } from './repository/changes.js';
export type {
  CompletionRepository,
  DefinitionList,
  Page,
  PageRequest,
  PromptRepository,
  Provider,
  Repository,
  ResourceRepository,
  ToolRepository,
} from './repository/types.js';
export type { JsonSchema, Schema } from './schema/types.js';
export type { Logger } from './support/logger.js';
export type {
  /** An object as it crosses the wire, with values that are not checked yet. */
  JsonObject,
} from './support/objects.js';
