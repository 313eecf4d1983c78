// The `_meta` envelope that makes a modern request stand alone.
import { isObject, quote, type JsonObject } from '../support/objects.js';
import { ErrorCode, McpError, Refusal, invalidParams } from './errors.js';
import { findRevision, type Revision } from './revisions.js';
import { LOG_LEVELS, isLogLevel, type Client, type ClientInfo, type LogLevel } from './types.js';

export const META_KEY = {
  protocolVersion: 'io.modelcontextprotocol/protocolVersion',
  clientCapabilities: 'io.modelcontextprotocol/clientCapabilities',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  subscriptionId: 'io.modelcontextprotocol/subscriptionId',
} as const;

export interface Envelope extends Client {
  version: string;
  logLevel: LogLevel | undefined;
}

export function hasEnvelope(params: JsonObject): boolean {
  return isObject(params._meta) && params._meta[META_KEY.protocolVersion] !== undefined;
}

export function readEnvelope(params: JsonObject): Envelope {
  const meta = isObject(params._meta) ? params._meta : {};
  const version = meta[META_KEY.protocolVersion];
  const capabilities = meta[META_KEY.clientCapabilities];
  const info = meta[META_KEY.clientInfo] ?? undefined;
  const logLevel = meta[META_KEY.logLevel] ?? undefined;
  if (typeof version !== 'string') throw malformed(META_KEY.protocolVersion, 'a string');
  if (!isObject(capabilities)) throw malformed(META_KEY.clientCapabilities, 'an object');
  if (info !== undefined && !isObject(info)) throw malformed(META_KEY.clientInfo, 'an object');
  if (logLevel !== undefined && !isLogLevel(logLevel)) throw unknownLogLevel(`_meta["${META_KEY.logLevel}"]`);
  return { version, capabilities, info: info as ClientInfo | undefined, logLevel };
}

export function unknownLogLevel(place: string): McpError {
  return invalidParams(`params.${place} must be one of: ${LOG_LEVELS.join(', ')}.`);
}

export function supportedRevision(offered: readonly Revision[], requested: string): Revision {
  const revision = findRevision(offered, requested);
  if (!revision) throw unsupportedVersion(offered, requested);
  return revision;
}

export function unsupportedVersion(offered: readonly Revision[], requested: string): McpError {
  const supported = offered.map(({ version }) => version);
  const message = `Unsupported protocol version ${quote(requested)}. Supported: ${supported.join(', ')}.`;
  return new McpError(ErrorCode.UnsupportedVersion, message, { supported, requested });
}

function malformed(key: string, expected: string): Refusal {
  return new Refusal('malformed', `params._meta["${key}"] must be ${expected}.`, ErrorCode.InvalidParams);
}
