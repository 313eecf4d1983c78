import { ZodJsonSchemaAdapter } from '@tmcp/adapter-zod';
import { McpServer } from 'tmcp';
import { identity, ROLE_HEADER } from '../workloads/catalogue.js';
import { completionResult, promptResult, readResult, toolResult } from '../workloads/results.js';

export { z } from 'zod';

function toolHandler(server, { run, reportsProgress, questions }) {
  if (questions) {
    return async () => {
      const answers = [];
      for (const { key, message, schema } of questions) {
        answers.push((await server.elicitation(message, schema, { key })).content);
      }
      return toolResult(run(answers));
    };
  }
  if (!reportsProgress) return (args) => toolResult(run(args));
  return ({ steps }) => {
    for (let step = 1; step <= steps; step++) server.progress(step, steps);
    return toolResult(run());
  };
}

function createServer({ tools, templates, resources, prompts, pageSize }) {
  const server = new McpServer(identity, {
    adapter: new ZodJsonSchemaAdapter(),
    capabilities: { tools: { listChanged: true }, resources: {}, prompts: {}, completions: {} },
    pagination: { resources: { size: pageSize } },
  });
  for (const tool of tools) {
    const { name, description, input: schema, output: outputSchema, visibleTo, questions } = tool;
    const enabled = visibleTo && (() => visibleTo(server.ctx.custom.headers[ROLE_HEADER]));
    const definition = { name, description, schema, outputSchema, enabled, replayable: Boolean(questions) };
    server.tool(definition, toolHandler(server, tool));
  }
  for (const { name, uriTemplate, run } of templates) {
    server.template({ name, uri: uriTemplate }, (uri, variables) => readResult(uri, run(variables)));
  }
  for (const { name, uri, run } of resources) server.resource({ name, uri }, () => readResult(uri, run()));
  for (const { name, description, input: schema, complete: finders, run } of prompts) {
    const completers = Object.entries(finders).map(([key, find]) => [key, (value) => completionResult(find(value))]);
    const complete = Object.fromEntries(completers);
    server.prompt({ name, description, schema, complete }, (args) => promptResult(run(args)));
  }
  return server;
}

async function createTransport(server, setup) {
  if (setup.interface === 'sse') {
    const { SseTransport } = await import('@tmcp/transport-sse');
    return new SseTransport(server, { path: null, endpoint: '/mcp' });
  }
  const { HttpTransport } = await import('@tmcp/transport-http');
  if (!setup.redis) return new HttpTransport(server, { path: null });
  const { RedisInfoSessionManager } = await import('@tmcp/session-manager-redis');
  const sessionManager = { info: new RedisInfoSessionManager(setup.redis.url) };
  return new HttpTransport(server, { path: null, sessionManager });
}

export async function http(catalogue, setup) {
  const { bridge } = await import('./bridge.js');
  const server = createServer(catalogue);
  const transport = await createTransport(server, setup);
  return {
    handler: await bridge((request, { incoming }) => transport.respond(request, incoming), setup),
    changeTools: () => server.changed('tools'),
    close: () => transport.close(),
  };
}

export async function stdio(catalogue) {
  const { StdioTransport } = await import('@tmcp/transport-stdio');
  new StdioTransport(createServer(catalogue)).listen();
}
