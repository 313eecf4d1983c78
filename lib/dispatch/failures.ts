import type { Core } from '../core.js';
import { ErrorCode, McpError, ToolError } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import { errorResult } from '../results/tool.js';
import { randomId } from '../support/ids.js';
import { errorFields } from '../support/logger.js';
import { messageOf, type JsonObject } from '../support/objects.js';
import type { Call } from './call.js';

/** The one place where a throw becomes an answer: an `isError` result from a tool, else a thrown `McpError`. */
export function answerFailure(call: Call, error: unknown): Result {
  if (error instanceof McpError) {
    if (error.code !== ErrorCode.ResourceNotFound) throw error;
    throw new McpError(call.revision.resourceNotFoundCode, error.message, error.data);
  }
  // After an abort, the handler's throw is its way of stopping, and there is nobody to tell.
  if (call.isOver) throw error;
  const { method, params } = call.request;
  const definition = typeof params.name === 'string' ? params.name.slice(0, 200) : undefined;
  const message = error instanceof ToolError ? error.message : reportFault(call.core, error, { method, definition });
  if (method === 'tools/call') return errorResult(message);
  throw new McpError(ErrorCode.InternalError, message);
}

/** Logs an unexpected throw, and gives the message that a client may see. */
function reportFault({ settings }: Core, error: unknown, fields: JsonObject): string {
  const reference = randomId().slice(0, 12);
  settings.logger.error({ reference, ...fields, ...errorFields(error) }, 'A request failed unexpectedly.');
  return `${settings.exposeErrors ? messageOf(error) : 'Internal error'} (reference ${reference})`;
}

export function toMcpError(core: Core, error: unknown): McpError {
  return error instanceof McpError ? error : new McpError(ErrorCode.InternalError, reportFault(core, error, {}));
}
