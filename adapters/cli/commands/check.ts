import { statSync } from 'node:fs';
import type { Config } from '../../../lib/config/types.js';
import { compileTool } from '../../../lib/define/tool.js';
import { InMemoryResourceRepository } from '../../../lib/repository/memory-resources.js';
import { InMemoryToolRepository } from '../../../lib/repository/memory.js';
import { isServer, toServer, type McpServer } from '../../../lib/server.js';
import { valueAt, type JsonObject } from '../../../lib/support/objects.js';
import { guardStdout } from '../../stdio/guard.js';
import { testClient } from '../../testing/index.js';
import type { ListEntry } from '../../testing/types.js';
import { checkTool, type Finding } from '../client-rules.js';
import { hasExpress, loadHttp } from '../express.js';
import { describeFailure } from '../loader/failure.js';
import { loadSource, withTerminalLog } from '../source.js';
import { print, printJson, shortPath, tell } from '../terminal.js';

interface CheckOptions {
  stdio?: boolean;
  json?: boolean;
}

export async function check(source: string, options: CheckOptions): Promise<number> {
  guardStdout();
  const problems: Finding[] = [];
  try {
    const { exported, skipped } = await loadSource(source);
    for (const [file, reason] of skipped) problems.push({ file, problem: `It fails to load: ${reason}` });
    if (skipped.size === 0 && isEmptyFolder(source, exported)) {
      const fix = 'Export what defineTool, defineResource or definePrompt gives. Bare objects are passed over.';
      problems.push({ file: shortPath(source), problem: 'It holds no definitions.', fix });
    }
    for await (const finding of examine(withTerminalLog(exported), options)) problems.push(finding);
  } catch (error) {
    problems.push({ problem: `The server fails to start: ${await describeFailure(error)}` });
  }
  if (options.json) printJson({ problems });
  else print([...problems.map(show), showCount(problems.length)].join('\n'));
  return problems.length > 0 ? 1 : 0;
}

/** A config may start empty and be filled while it runs. A folder cannot. */
function isEmptyFolder(source: string, { tools, resources, prompts }: Config | McpServer): boolean {
  return statSync(source).isDirectory() && [tools, resources, prompts].flat().length === 0;
}

async function* examine(exported: Config | McpServer, options: CheckOptions): AsyncGenerator<Finding> {
  const { server, core } = toServer(exported);
  await server.ready;
  const { resources } = core.catalog;
  const tools = await toolsOf(server as McpServer);
  for (const { name, inputSchema, _meta } of tools) {
    yield* checkTool(name, inputSchema as JsonObject);
    const uri = valueAt(_meta, ['ui', 'resourceUri']);
    if (typeof uri === 'string' && resources instanceof InMemoryResourceRepository && !resources.find(uri)) {
      yield { tool: name, problem: `Its app ${uri} is not served.`, fix: 'Add the app to "resources".' };
    }
  }
  if (!options.stdio) yield* examineHttp(server as McpServer);
  if (!isServer(exported)) await server.close({ graceMs: 0 });
}

/** Tools in memory are all checked, hidden or not. A custom repository shows what it lists to an anonymous caller. */
async function toolsOf(server: McpServer): Promise<ListEntry[]> {
  const tools: unknown = server.tools;
  if (!(tools instanceof InMemoryToolRepository)) return (await testClient(server)).listTools();
  return tools
    .all()
    .map((tool) => ({ name: tool.name, _meta: tool._meta, inputSchema: compileTool(tool).inputSchema }));
}

async function* examineHttp(server: McpServer): AsyncGenerator<Finding> {
  if (!hasExpress()) return tell('Express is not installed, so start-up over HTTP was not checked.');
  const { mcpRouter } = await loadHttp();
  try {
    mcpRouter(server);
  } catch (error) {
    const problem = `The server fails to start over HTTP: ${await describeFailure(error)}`;
    yield { problem, fix: 'Do as it says, or pass --stdio if the server is for stdio only.' };
  }
}

function showCount(count: number): string {
  return count === 1 ? '1 problem.' : `${count || 'No'} problems.`;
}

function show({ file, tool, field, problem, fix }: Finding): string {
  const place = [file, tool && `Tool "${tool}"`, field && `field "${field}"`].filter(Boolean).join(', ');
  return `${place && `${place}: `}${problem}${fix ? `\n  Fix: ${fix}` : ''}`;
}
