import type { Limits } from '../config/limits.js';
import type { CompiledTool } from '../define/tool.js';
import { blockFor, type Dialect } from '../protocol/dialect.js';
import { Serialized, type Result } from '../protocol/outgoing.js';
import type { ContentBlock, ToolResult } from '../protocol/types.js';
import { andThen, recover, type MaybePromise } from '../support/async.js';
import { toJson, withoutNulls } from '../support/json.js';
import { isObject, omit, toList, type JsonObject } from '../support/objects.js';
import { isBlock, isBytes, isExplicitResult, isHelperBlock, isListOf } from './helpers.js';
import { ENVELOPE_KEYS, isProtocolResult } from './recognise.js';

const RESULT_KEYS = ['content', 'structuredContent', 'isError'];

export function errorResult(message: string): JsonObject {
  return { content: [{ type: 'text', text: message }], isError: true };
}

/** Turns whatever a tool's handler returned into the result for one caller. */
export function toolResult(value: unknown, tool: CompiledTool, dialect: Dialect, limits: Limits): MaybePromise<Result> {
  const given = typeof value === 'object' && value !== null ? asResult(value, tool) : undefined;
  if (given?.isError) return failedResult(value, given, tool, dialect, limits);
  if (!tool.output) {
    if (given) return finish(given, given.structuredContent, !isObject(given.structuredContent), dialect);
    return value === undefined ? { content: [] } : new Serialized(textContent(asText(value)));
  }
  return andThen(tool.output.parseOutput(given ? given.structuredContent : value, limits), (parse) => {
    if (parse.problems !== undefined) throw new TypeError(`The result does not fit "output":\n${parse.problems}`);
    const isWrapped = tool.wrapsOutput(dialect);
    return given ? finish(given, parse.value, isWrapped, dialect) : structuredResult(parse.value, isWrapped, dialect);
  });
}

/** A record whose `output` has an `isError` field is still an error, but shows no more than `output` declares. */
function failedResult(
  value: unknown,
  given: ToolResult,
  { output }: CompiledTool,
  dialect: Dialect,
  limits: Limits,
): MaybePromise<Result> {
  const asGiven = (): Result => finish(given, undefined, false, dialect);
  if (!output?.shape.properties.has('isError') || isListOf((value as ToolResult).content, isBlock)) return asGiven();
  return andThen(output.parseOutput(value, limits), (parse) =>
    parse.problems === undefined ? errorResult(toJson(parse.value)) : asGiven(),
  );
}

/** The protocol result that a value stands for, or `undefined` if it is data. */
function asResult(value: object, tool: CompiledTool): ToolResult | undefined {
  if (isBytes(value)) {
    throw new TypeError('A tool cannot return bare bytes. Wrap them in image(), audio() or embeddedResource().');
  }
  if (isHelperBlock(value)) return { content: [value] };
  if (!isObject(value)) {
    const blocks = asBlocks(value);
    return blocks && { content: blocks };
  }
  const content = value.content ?? undefined;
  const { isError } = value;
  // Only an `output` can make `null` the data.
  const structuredContent = tool.output ? value.structuredContent : (value.structuredContent ?? undefined);
  const isOfAnotherKind = 'contents' in value || 'messages' in value;
  const mayLackContent = structuredContent !== undefined || (isExplicitResult(value) && !isOfAnotherKind);
  const blocks = isListOf(content, isBlock) ? content : asBlocks(content);
  if (isProtocolResult(value, RESULT_KEYS, content === undefined ? mayLackContent : blocks !== undefined)) {
    // With `output`, a record whose only field is an empty `content` list is that output.
    if (tool.output && !mayLackContent && !isError) return undefined;
    const result: ToolResult = { ...withoutNulls(value), content: blocks, structuredContent };
    if (result.isError !== undefined) result.isError = Boolean(isError);
    return result;
  }
  // However badly formed, an error never turns into a success.
  return isError === true ? errorResult(typeof content === 'string' ? content : toJson(value)) : undefined;
}

/** One block from the helpers shows that the things beside it are content too, or what a condition left of some. */
function asBlocks(value: unknown): ContentBlock[] | undefined {
  const items = toList(value);
  if (!items.some(isHelperBlock)) return undefined;
  const toBlock = (item: unknown): ContentBlock => (isBlock(item) ? item : { type: 'text', text: asText(item) });
  return items.filter((item) => item !== undefined && item !== null && item !== false).map(toBlock);
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : toJson(value);
}

function textContent(text: string): string {
  return `"content":[{"type":"text","text":${JSON.stringify(text)}}]`;
}

/** Serializes the value once, for the text copy and `structuredContent` alike. */
function structuredResult(value: unknown, isWrapped: boolean, { revision }: Dialect): Serialized {
  const json = toJson(value);
  if (revision.structuredOutput === 'none') return new Serialized(textContent(json));
  return new Serialized(`${textContent(json)},"structuredContent":${isWrapped ? `{"result":${json}}` : json}`);
}

/** Passes on a handler's own result, with `structured` in place of its `structuredContent`. */
function finish(given: ToolResult, structured: unknown, needsWrapping: boolean, dialect: Dialect): JsonObject {
  const { structuredOutput } = dialect.revision;
  let content = (given.content ?? []).map((block) => blockFor(dialect, block));
  if (given.isError && content.length === 0 && given.structuredContent !== undefined) {
    content = [{ type: 'text', text: toJson(given.structuredContent) }];
  }
  const result: JsonObject = omit(given, ...ENVELOPE_KEYS, 'structuredContent') as JsonObject;
  if (structured === undefined) return { ...result, content };

  const needsCopy = content.length === 0 || structuredOutput === 'none' || !isObject(structured);
  result.content = withTextCopy(content, given.structuredContent, toJson(structured), needsCopy);
  if (structuredOutput === 'none') return result;
  const isWrapped = needsWrapping && structuredOutput === 'object';
  return { ...result, structuredContent: isWrapped ? { result: structured } : structured };
}

/** A handler's own text copy of the unparsed value would leak what `output` dropped, so it is replaced. */
function withTextCopy(content: ContentBlock[], unparsed: unknown, json: string, needsCopy: boolean): ContentBlock[] {
  const unparsedJson = recover(
    () => JSON.stringify(unparsed),
    () => json,
  ) as string;
  const copies = content.filter((block) => block.type === 'text' && spells(block.text, unparsedJson));
  if (copies.length === 0) return needsCopy ? [...content, { type: 'text', text: json }] : content;
  if (unparsedJson === json) return content;
  return content.map((block) => (copies.includes(block) ? ({ ...block, text: json } as ContentBlock) : block));
}

function spells(text: string, json: string): boolean {
  try {
    return text === json || (text.trimStart()[0] === json[0] && JSON.stringify(JSON.parse(text)) === json);
  } catch {
    return false;
  }
}
