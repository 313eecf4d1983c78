import type {
  BlockOptions,
  ContentBlock,
  PromptResult,
  ResourceContents,
  ResourceInfo,
  ResourceResult,
  ToolResult,
} from '../protocol/types.js';
import { isObject } from '../support/objects.js';

// Symbols, because JSON cannot hold one: data fetched from elsewhere can never pose as a block or a result.
const BLOCK: unique symbol = Symbol.for('plain-mcp.block');
const RESULT: unique symbol = Symbol.for('plain-mcp.result');

/** A protocol result that `result(...)` has marked as one. */
export interface ExplicitResult {
  readonly [RESULT]: true;
}

/** Bytes, or a string that is base64 already. */
export type Binary = Uint8Array | ArrayBuffer | string;

/** Marks an object as a protocol result, so that it is never taken for data. */
export function result(value: ToolResult | ResourceResult | PromptResult): ExplicitResult {
  return { ...value, [RESULT]: true };
}

/** A text block. */
export function text(value: string, options?: BlockOptions): ContentBlock {
  return block({ type: 'text', text: value, ...options });
}

/** An image block, from bytes or base64. */
export function image(data: Binary, mimeType: string, options?: BlockOptions): ContentBlock {
  return block({ type: 'image', data: toBase64(data), mimeType, ...options });
}

/** An audio block, from bytes or base64. */
export function audio(data: Binary, mimeType: string, options?: BlockOptions): ContentBlock {
  return block({ type: 'audio', data: toBase64(data), mimeType, ...options });
}

/** A block that holds a resource's contents: `text`, or `blob` as bytes or base64. */
export function embeddedResource(
  contents: ResourceContents | (Omit<ResourceContents, 'blob'> & { blob: Binary }),
  options?: BlockOptions,
): ContentBlock {
  const resource = 'blob' in contents ? { ...contents, blob: toBase64(contents.blob) } : contents;
  return block({ type: 'resource', resource, ...options });
}

/** A block that points to a resource, for the client to read if it wants. */
export function resourceLink(resource: ResourceInfo): ContentBlock {
  return block({ type: 'resource_link', ...resource });
}

export function isHelperBlock(value: unknown): value is ContentBlock {
  return isObject(value) && BLOCK in value;
}

export function isExplicitResult(value: object): boolean {
  return RESULT in value;
}

export function isBytes(value: unknown): value is ArrayBufferView | ArrayBuffer {
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
}

export function toBase64(data: ArrayBufferView | ArrayBuffer | string): string {
  if (typeof data === 'string') {
    if (!/[^A-Za-z\d+/=\r\n]/.test(data)) return data;
    throw new TypeError(
      'A string given as binary content must be bare base64. For other text, pass Buffer.from(text).',
    );
  }
  const bytes = ArrayBuffer.isView(data)
    ? Buffer.from(data.buffer, data.byteOffset, data.byteLength)
    : Buffer.from(data);
  return bytes.toString('base64');
}

/** A `URL` becomes its text in JSON. */
export function isUri(value: unknown): value is string | URL {
  return typeof value === 'string' || value instanceof URL;
}

export function isContents(value: unknown): value is ResourceContents {
  return isObject(value) && isUri(value.uri) && (hasStrings(value, 'text') || hasStrings(value, 'blob'));
}

export function isBlock(value: unknown): value is ContentBlock {
  if (!isObject(value)) return false;
  if (value.type === 'text') return typeof value.text === 'string';
  if (value.type === 'image' || value.type === 'audio') return hasStrings(value, 'data', 'mimeType');
  if (value.type === 'resource_link') return isUri(value.uri) && hasStrings(value, 'name');
  return value.type === 'resource' && isContents(value.resource);
}

export function isListOf<T>(value: unknown, isItem: (item: unknown) => item is T): value is T[] {
  return Array.isArray(value) && value.every(isItem);
}

function hasStrings(value: Record<string, unknown>, ...keys: string[]): boolean {
  return keys.every((key) => typeof value[key] === 'string');
}

function block(content: ContentBlock): ContentBlock {
  if (!isBlock(content)) throw new TypeError('A content helper needs its text, URI, name and MIME type as strings.');
  return Object.assign(content, { [BLOCK]: true });
}
