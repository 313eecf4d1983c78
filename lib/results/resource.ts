import type { ResourceDefinition } from '../define/types.js';
import { contentsFor, type Dialect } from '../protocol/dialect.js';
import type { ResourceContents, ResourceResult } from '../protocol/types.js';
import { toJson } from '../support/json.js';
import { isObject, toList } from '../support/objects.js';
import { isBytes, isContents, isHelperBlock, isListOf, toBase64 } from './helpers.js';
import { isProtocolResult } from './recognise.js';

/** Turns whatever a resource's handler returned into the result for one caller. Empty `contents` mean "not found". */
export function resourceResult(
  value: unknown,
  uri: string,
  { mimeType }: ResourceDefinition,
  dialect: Dialect,
): ResourceResult {
  if (value === undefined || value === null) return { contents: [] };
  if (typeof value === 'string') return { contents: [{ uri, mimeType: mimeType ?? 'text/plain', text: value }] };
  if (isBytes(value)) {
    return { contents: [{ uri, mimeType: mimeType ?? 'application/octet-stream', blob: toBase64(value) }] };
  }
  if (isObject(value) && isProtocolResult(value, ['contents'], isListOf(value.contents, isContents))) {
    return { ...value, contents: (value.contents as ResourceContents[]).map((item) => contentsFor(dialect, item)) };
  }
  if (toList(value).some(isHelperBlock)) {
    throw new TypeError('A resource cannot return content blocks. Return a string, bytes or result({ contents }).');
  }
  return { contents: [{ uri, mimeType: mimeType ?? 'application/json', text: toJson(value) }] };
}
