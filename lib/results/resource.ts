import type { ResourceDefinition } from '../define/types.js';
import { contentsFor, type Dialect } from '../protocol/dialect.js';
import type { ResourceContents, ResourceInfo, ResourceResult } from '../protocol/types.js';
import { toJson, withoutNulls } from '../support/json.js';
import { isObject, toList } from '../support/objects.js';
import { isBytes, isContents, isHelperBlock, isListOf, isUri, toBase64 } from './helpers.js';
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
    return {
      ...withoutNulls(value),
      contents: (value.contents as ResourceContents[]).map((item) => contentsFor(dialect, item)),
    };
  }
  if (toList(value).some(isHelperBlock)) {
    throw new TypeError('A resource cannot return content blocks. Return a string, bytes or result({ contents }).');
  }
  return { contents: [{ uri, mimeType: mimeType ?? 'application/json', text: toJson(value) }] };
}

/** Turns an item of a template's `list`, often a database row, into what clients accept. */
export function listedResource(row: unknown, template: ResourceDefinition): ResourceInfo {
  if (!isObject(row) || !isUri(row.uri)) throw new TypeError(`"list" of "${template.name}" must give { uri } objects.`);
  const { uri, name, title, description, mimeType, size, icons, annotations, _meta } = withoutNulls(row);
  // Drivers give 64-bit columns as strings or BigInts.
  const bytes = Number(size);
  return {
    uri: textOf(uri),
    name: textOf(name ?? uri),
    title: textOf(title),
    description: textOf(description),
    mimeType: mimeType ?? template.mimeType ?? undefined,
    size: Number.isFinite(bytes) ? bytes : undefined,
    icons,
    annotations,
    _meta,
  } as ResourceInfo;
}

function textOf(value: unknown): string | undefined {
  return (value as { toString(): string } | undefined)?.toString();
}
