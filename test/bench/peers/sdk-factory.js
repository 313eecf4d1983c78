import { z } from 'zod';
import { identity } from '../workloads/catalogue.js';
import { elicitationParams, promptResult, readResult, toolResult } from '../workloads/results.js';

function toolHandler(sdk, { run, reportsProgress, questions }) {
  if (questions) {
    const prepared = questions.map((question) => ({ ...question, params: elicitationParams(z, question) }));
    return (_args, ctx) => sdk.ask(prepared, ctx, (answers) => toolResult(run(answers)));
  }
  if (!reportsProgress) return (args) => toolResult(run(args));
  return async ({ steps }, ctx) => {
    const { progressToken, notify } = sdk.progressChannel(ctx);
    for (let progress = 1; progress <= steps; progress++) {
      await notify({ method: 'notifications/progress', params: { progressToken, progress, total: steps } });
    }
    return toolResult(run());
  };
}

function promptShape(sdk, { input, complete }) {
  const completed = Object.entries(complete).map(([key, find]) => [key, sdk.completable(input.shape[key], find)]);
  return { ...input.shape, ...Object.fromEntries(completed) };
}

/**
 * Both SDKs need a new server for each session or stateless request, and register things alike; `sdk` holds what
 * differs. Whatever can be shared between those servers is built once, here.
 */
export function serverFactory(sdk, catalogue) {
  const tools = catalogue.tools.map((tool) => ({
    ...tool,
    config: { description: tool.description, inputSchema: tool.input, outputSchema: tool.output },
    handler: toolHandler(sdk, tool),
  }));
  const templates = catalogue.templates.map(({ name, uriTemplate, run }) => ({
    name,
    template: new sdk.ResourceTemplate(uriTemplate, { list: undefined }),
    handler: (uri, variables) => readResult(uri.href, run(variables)),
  }));
  const prompts = catalogue.prompts.map((prompt) => ({
    name: prompt.name,
    config: { description: prompt.description, argsSchema: sdk.promptSchema(promptShape(sdk, prompt)) },
    handler: (args) => promptResult(prompt.run(args)),
  }));

  return (role) => {
    const server = new sdk.McpServer(identity, sdk.options);
    for (const { name, config, handler, visibleTo } of tools) {
      if (!visibleTo || visibleTo(role)) server.registerTool(name, config, handler);
    }
    for (const { name, template, handler } of templates) server.registerResource(name, template, {}, handler);
    for (const { name, config, handler } of prompts) server.registerPrompt(name, config, handler);
    return server;
  };
}
