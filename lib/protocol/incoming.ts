import type { Limits } from '../config/limits.js';
import { isObject, messageOf, type JsonObject } from '../support/objects.js';
import { ErrorCode, Refusal } from './errors.js';
import { countValues, countValuesInText, tooLarge } from './json-limits.js';
import type { RequestId } from './types.js';

export interface Request {
  kind: 'request';
  id: RequestId;
  method: string;
  params: JsonObject;
  /** Roughly the bytes that holding the parsed message takes. */
  weight: number;
}

export interface Notification {
  kind: 'notification';
  method: string;
  params: JsonObject;
}

export interface Response {
  kind: 'response';
  id: RequestId | undefined;
  result?: JsonObject;
  error?: JsonObject;
}

export type Message = Request | Notification | Response;

const BYTES_PER_VALUE = 48;
const ID_AT_START =
  /^\s*\{\s*(?:"(?:jsonrpc|method)"\s*:\s*"[\w./]*"\s*,\s*)*"id"\s*:\s*(0|[1-9]\d{0,14}|"[\w:.-]*")\s*,/;
const ID_AT_END = /,\s*"id"\s*:\s*(0|[1-9]\d{0,14}|"[\w:.-]*")\s*\}\s*$/;
const RESPONSE_START = /^\s*\{\s*(?:"(?:jsonrpc|id)"\s*:[^,]*,\s*)*"(?:result|error)"\s*:/;

/** How much of each end of a message `peekId` reads. */
export const PEEK_LENGTH = 160;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function decodeMessage(bytes: Uint8Array, limits: Limits): Message {
  if (bytes.length > limits.messageBytes) throw tooLarge(limits);
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new Refusal('malformed', 'The message is not valid UTF-8.', ErrorCode.ParseError);
  }
  let values: number;
  let value: unknown;
  try {
    values = countValuesInText(text, limits);
    value = JSON.parse(text);
  } catch (error) {
    if (!(error instanceof Refusal)) throw notJson(error);
    error.requestId = peekId(text.slice(0, PEEK_LENGTH), text.slice(-PEEK_LENGTH));
    throw error;
  }
  return classify(value, bytes.length + values * BYTES_PER_VALUE);
}

/** For a message of `size` bytes that a body parser has already turned into a value. */
export function adoptMessage(value: unknown, size: number, limits: Limits): Message {
  if (size > limits.messageBytes) throw tooLarge(limits);
  return classify(value, size + countValues(value, limits) * BYTES_PER_VALUE);
}

export function notJson(error: unknown): Refusal {
  return new Refusal('malformed', `The message is not valid JSON: ${messageOf(error)}`, ErrorCode.ParseError);
}

/** The id of a message that will not be parsed, so that its sender need not wait for a timeout. */
export function peekId(start: string, end: string): RequestId | undefined {
  if (RESPONSE_START.test(start)) return undefined;
  const id = (ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1];
  return id === undefined ? undefined : (JSON.parse(id) as RequestId);
}

export function isRequestId(value: unknown): value is RequestId {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

function classify(value: unknown, weight: number): Message {
  if (Array.isArray(value)) throw invalid('JSON-RPC batches are not supported: send each message by itself.');
  if (!isObject(value)) throw invalid('A JSON-RPC message must be an object.');

  const { method, params = {} } = value;
  const id = isRequestId(value.id) ? value.id : undefined;
  if (value.jsonrpc !== '2.0') throw invalid('"jsonrpc" must be "2.0".', idToEcho(value, id));
  if (method === undefined) return classifyResponse(value, id);
  if (id === undefined && value.id !== undefined) throw invalid('"id" must be a string or a whole number.');
  if (typeof method !== 'string') throw invalid('"method" must be a string.', id);
  // Serializers that write every field send `"params": null` for none.
  if (params !== null && !isObject(params)) throw invalid('"params" must be an object.', id);

  if (id === undefined) return { kind: 'notification', method, params: params ?? {} };
  return { kind: 'request', id, method, params: params ?? {}, weight };
}

/** A response carries one of our ids. Echoed, it would answer the client's own request of the same number. */
function idToEcho(message: JsonObject, id: RequestId | undefined): RequestId | undefined {
  return message.method === undefined && ('result' in message || 'error' in message) ? undefined : id;
}

function classifyResponse(message: JsonObject, id: RequestId | undefined): Response {
  const { result, error } = message;
  if (isObject(error)) return { kind: 'response', id, error };
  if (isObject(result) && id !== undefined) return { kind: 'response', id, result };
  throw invalid(
    'A JSON-RPC message needs a "method", or an "id" with a "result" or "error" object.',
    idToEcho(message, id),
  );
}

function invalid(message: string, requestId?: RequestId): Refusal {
  return Object.assign(new Refusal('malformed', message), { requestId });
}
