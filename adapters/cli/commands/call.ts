import { McpError } from '../../../lib/protocol/errors.js';
import type { ContentBlock, ResourceContents } from '../../../lib/protocol/types.js';
import { nearMiss } from '../../../lib/support/near-miss.js';
import type { JsonObject } from '../../../lib/support/objects.js';
import { ConfigError } from '../../../lib/support/rules.js';
import { guardStdout } from '../../stdio/guard.js';
import type { TestClient, TestNotification } from '../../testing/types.js';
import { parseArguments } from '../arguments.js';
import { openClient, type ClientOptions } from '../caller.js';
import { askAtTerminal } from '../questions.js';
import { print, printJson, tell } from '../terminal.js';

type CallOptions = ClientOptions & { args?: string };

interface Outcome {
  result: object & { isError?: boolean };
  lines: string[];
}

const CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };

export async function call(source: string, name: string, pairs: string[], options: CallOptions): Promise<number> {
  guardStdout();
  const client = await openClient(source, options, {
    capabilities: CAPABILITIES,
    answers: askAtTerminal,
    onNotification,
  });
  try {
    const { result, lines } = await invoke(client, name, (schema) => parseArguments(options.args, pairs, schema));
    if (options.json) printJson(result);
    else for (const line of lines) (result.isError ? tell : print)(line);
    return result.isError ? 1 : 0;
  } catch (error) {
    if (!options.json || !(error instanceof McpError)) throw error;
    printJson({ error: { code: error.code, message: error.message, data: error.data } });
    return 1;
  } finally {
    await client.close();
  }
}

async function invoke(
  client: TestClient,
  name: string,
  argsFor: (schema?: JsonObject) => JsonObject,
): Promise<Outcome> {
  const tools = await client.listTools();
  const tool = tools.find((listed) => listed.name === name);
  if (tool) {
    const result = await client.callTool(name, argsFor(tool.inputSchema as JsonObject));
    return { result, lines: result.content.map(showBlock) };
  }
  const prompts = await client.listPrompts();
  if (prompts.some((listed) => listed.name === name)) {
    const result = await client.getPrompt(name, argsFor() as Record<string, string>);
    return { result, lines: result.messages.map(({ role, content }) => `${role}: ${showBlock(content)}`) };
  }
  if (name.includes(':')) {
    if (Object.keys(argsFor()).length > 0) throw new ConfigError('A resource takes no arguments. Put them in its URI.');
    const result = await client.readResource(name);
    return { result, lines: result.contents.map(showContents) };
  }
  const meant = nearMiss(
    name,
    [...tools, ...prompts].map((listed) => listed.name),
  );
  const fix = meant ? `Did you mean "${meant}"?` : '"plain-mcp list" shows what this caller can see.';
  throw new ConfigError(`There is no tool or prompt named "${name}". ${fix}`);
}

function onNotification({ method, params }: TestNotification): void {
  if (method === 'notifications/progress') {
    const { progress, total, message = '' } = params as TestClient['progress'][number];
    tell(`[${progress}${total === undefined ? '' : `/${total}`}] ${message}`.trimEnd());
  } else if (method === 'notifications/message') {
    const { level, data } = params as TestClient['logs'][number];
    tell(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`);
  }
}

function showBlock(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource') return showContents(block.resource);
  return block.type === 'resource_link' ? `[link: ${block.uri}]` : showBytes(block.mimeType, block.data);
}

function showContents(contents: ResourceContents): string {
  return 'text' in contents ? contents.text : showBytes(contents.mimeType, contents.blob);
}

function showBytes(mimeType: string | undefined, base64: string): string {
  return `[${mimeType ?? 'binary'}, ${Buffer.byteLength(base64, 'base64')} bytes; --json prints them]`;
}
