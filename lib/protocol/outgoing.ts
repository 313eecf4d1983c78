import { toJson } from '../support/json.js';
import type { JsonObject } from '../support/objects.js';
import { Refusal, type McpError } from './errors.js';
import type { RequestId } from './types.js';

/** A result that is JSON already. */
export class Serialized {
  /** The result's members, without the braces, so that the envelope can add its own. */
  readonly members: string;
  /** The members as UTF-8, for a result that is kept and sent many times. */
  readonly bytes: Buffer | undefined;

  constructor(members: string, bytes?: Buffer) {
    this.members = members;
    this.bytes = bytes;
  }
}

export type Result = JsonObject | Serialized;

/** The one answer to a request. */
export interface Reply {
  text: string;
  /** The same text with its bulk already encoded, for transports that can write it in parts. */
  parts?: readonly [string, Buffer, string];
  error?: McpError;
}

/** `extraMembers` is JSON to add to the result: nothing, or members that each follow a comma. */
export function resultReply(id: RequestId, result: Serialized, extraMembers: string): Reply {
  const head = `{"jsonrpc":"2.0","id":${typeof id === 'number' ? id : JSON.stringify(id)},"result":{`;
  const tail = `${result.members ? extraMembers : extraMembers.slice(1)}}}`;
  return { text: head + result.members + tail, parts: result.bytes && [head, result.bytes, tail] };
}

/** Without an id, the member is left out: clients cannot parse `"id": null`. */
export function errorReply(requestId: RequestId | undefined, error: McpError): Reply {
  const id = requestId ?? (error instanceof Refusal ? error.requestId : undefined);
  const { code, message, data } = error;
  try {
    return { text: JSON.stringify({ jsonrpc: '2.0', id, error: { code, message, data } }), error };
  } catch {
    // The request still gets its answer when a handler's `data` is not JSON.
    return { text: JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } }), error };
  }
}

export function serialize(result: Result): Serialized {
  return result instanceof Serialized ? result : new Serialized(toJson(result).slice(1, -1));
}

export function deserialize(result: Result): JsonObject {
  return result instanceof Serialized ? (JSON.parse(`{${result.members}}`) as JsonObject) : result;
}

export function notification(method: string, params?: JsonObject): string {
  return JSON.stringify({ jsonrpc: '2.0', method: `notifications/${method}`, params });
}
