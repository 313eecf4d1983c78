import { InMemoryClientRequestAdapter, InMemorySessionAdapter, McpServer, StreamableHttpTransport } from 'mcp-lite';
import { z } from 'zod';
import { identity } from '../workloads/catalogue.js';
import { elicitationParams, promptResult, readResult, toolResult } from '../workloads/results.js';
import { bridge } from './bridge.js';

export { z };

function toolHandler({ run, reportsProgress, questions }) {
  if (questions) {
    const prepared = questions.map((question) => ({ ...question, ...elicitationParams(z, question) }));
    return async (_args, ctx) => {
      const answers = [];
      for (const { message, requestedSchema, schema } of prepared) {
        answers.push(schema.parse((await ctx.elicit({ message, schema: requestedSchema })).content));
      }
      return toolResult(run(answers));
    };
  }
  if (!reportsProgress) return (args) => toolResult(run(args));
  return async ({ steps }, ctx) => {
    for (let progress = 1; progress <= steps; progress++) await ctx.progress({ progress, total: steps });
    return toolResult(run());
  };
}

function addTool(server, tool) {
  const { name, description, input: inputSchema, output: outputSchema } = tool;
  server.tool(name, { description, inputSchema, outputSchema, handler: toolHandler(tool) });
}

export async function http({ tools, templates, prompts }, setup) {
  const server = new McpServer({ ...identity, schemaAdapter: (schema) => z.toJSONSchema(schema) });
  for (const tool of tools) addTool(server, tool);
  for (const { name, uriTemplate, run } of templates) {
    server.resource(uriTemplate, { name }, (uri, variables) => readResult(uri.href, run(variables)));
  }
  for (const { name, description, input, run } of prompts) {
    server.prompt(name, { description, arguments: input, handler: (args) => promptResult(run(args)) });
  }
  const respond = new StreamableHttpTransport({
    // No client here resumes a stream, so the replay buffer is as small as it can be.
    sessionAdapter: new InMemorySessionAdapter({ maxEventBufferSize: 1 }),
    clientRequestAdapter: new InMemoryClientRequestAdapter(),
  }).bind(server);
  return { handler: await bridge((request) => respond(request), setup), changeTools: (tool) => addTool(server, tool) };
}
