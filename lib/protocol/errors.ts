import type { RequestId } from './types.js';

/** JSON-RPC error codes. Those from -31401 to -31503 are plain-mcp's own, and end in their HTTP status. */
export const ErrorCode = {
  ParseError: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  InternalError: -32603,
  ResourceNotFound: -32002,
  HeaderMismatch: -32020,
  MissingCapability: -32021,
  UnsupportedVersion: -32022,
  Unauthorized: -31401,
  Forbidden: -31403,
  RateLimited: -31429,
  Unavailable: -31503,
} as const;

/** Throw it to answer with a JSON-RPC error. Its message and data reach the client. */
export class McpError extends Error {
  /** The class's name, for logs. */
  override name = 'McpError';
  /** The JSON-RPC error code; see `ErrorCode`. */
  readonly code: number;
  /** Details for the client. */
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    // Clients drop a reply with any other code, and wait for their timeout.
    if (!Number.isInteger(code)) {
      throw new TypeError('McpError takes a whole number as its code, and then the message.');
    }
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** Throw it to tell the model what went wrong: an `isError` result from a tool, -32603 from anything else. */
export class ToolError extends Error {
  /** The class's name, for logs. */
  override name = 'ToolError';
}

export type RefusalReason =
  | 'malformed'
  | 'tooLarge'
  | 'unknownSession'
  | 'unknownMethod'
  | 'expiredStream'
  | 'foreignOrigin'
  | 'methodNotAllowed'
  | 'notAcceptable'
  | 'unsupportedMedia';

/** A message turned away before it ran, where the code alone does not tell a transport how to say so. */
export class Refusal extends McpError {
  readonly reason: RefusalReason;
  /** The id of a request that could not be read as a whole. */
  requestId: RequestId | undefined;

  constructor(reason: RefusalReason, message: string, code: number = ErrorCode.InvalidRequest) {
    super(code, message);
    this.reason = reason;
  }
}

export function invalidParams(message: string): McpError {
  return new McpError(ErrorCode.InvalidParams, message);
}

export function unavailable(message: string): McpError {
  return new McpError(ErrorCode.Unavailable, message);
}
