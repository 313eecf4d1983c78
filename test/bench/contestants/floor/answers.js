import { z } from 'zod';
import { identity } from '../../workloads/catalogue.js';
import * as results from '../../workloads/results.js';

export const replyText = (id, resultJson) => `{"jsonrpc":"2.0","id":${id},"result":${resultJson}}`;

export const progressTexts = ({ arguments: { steps }, _meta: { progressToken } }) =>
  Array.from({ length: steps }, (_, step) =>
    JSON.stringify({
      jsonrpc: '2.0',
      method: 'notifications/progress',
      params: { progressToken, progress: step + 1, total: steps },
    }),
  );

/** Gives `answer(message, role)`, which gives the text of the reply. */
export function createAnswerer({ tools, templates, resources, prompts: [prompt], pageSize }) {
  const toolsByName = new Map(tools.map((tool) => [tool.name, tool]));
  const templatesByPrefix = new Map(templates.map((each) => [each.uriTemplate.replace('{id}', ''), each]));
  const isFiltered = tools.some((tool) => tool.visibleTo);
  const resourceEntries = resources.map(({ name, uri }) => ({ name, uri }));
  let toolEntries;
  let wholeList;

  // Entries that never change need serializing only once.
  function listTools(role) {
    toolEntries ??= tools.map(({ name, description, input }) =>
      JSON.stringify({ name, description, inputSchema: z.toJSONSchema(input, { io: 'input' }) }),
    );
    if (isFiltered) return `{"tools":[${toolEntries.filter((_, index) => tools[index].visibleTo(role)).join()}]}`;
    return (wholeList ??= `{"tools":[${toolEntries.join()}]}`);
  }

  const methods = {
    initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: identity }),
    'tools/call'(params) {
      const { input, output, run } = toolsByName.get(params.name);
      const value = run(input.parse(params.arguments));
      return results.toolResult(output ? output.parse(value) : value);
    },
    'resources/read'({ uri }) {
      const idStart = uri.lastIndexOf('/') + 1;
      return results.readResult(uri, templatesByPrefix.get(uri.slice(0, idStart)).run({ id: uri.slice(idStart) }));
    },
    'resources/list'({ cursor = 0 }) {
      const end = Number(cursor) + pageSize;
      const nextCursor = end < resources.length ? String(end) : undefined;
      return { resources: resourceEntries.slice(Number(cursor), end), nextCursor };
    },
    'prompts/get': (params) => results.promptResult(prompt.run(prompt.input.parse(params.arguments))),
    'completion/complete': ({ argument }) => results.completionResult(prompt.complete[argument.name](argument.value)),
  };

  return ({ id, method, params }, role) =>
    replyText(id, method === 'tools/list' ? listTools(role) : JSON.stringify(methods[method](params)));
}
