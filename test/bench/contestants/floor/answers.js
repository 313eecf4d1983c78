import { z } from 'zod';
import { identity } from '../../workloads/catalogue.js';
import * as results from '../../workloads/results.js';

export const replyText = (id, resultJson) => `{"jsonrpc":"2.0","id":${id},"result":${resultJson}}`;

/** Every progress notification of a call, each between `before` and `after`. */
export function progressText({ arguments: { steps }, _meta: { progressToken } }, before, after) {
  const params = `"progressToken":${JSON.stringify(progressToken)},"total":${steps}`;
  const start = `${before}{"jsonrpc":"2.0","method":"notifications/progress","params":{${params},"progress":`;
  const end = `}}${after}`;
  let text = '';
  for (let step = 1; step <= steps; step++) text += start + step + end;
  return text;
}

/** Gives `list(message, role)`, which gives the reply as a head of text and a tail of bytes. */
export function createLister({ tools }) {
  const isFiltered = tools.some((tool) => tool.visibleTo);
  const tailOf = (shown) => Buffer.from(`${shown.join()}]}}`);
  let entries;
  let wholeTail;

  // What never changes needs serializing only once.
  return ({ id }, role) => {
    entries ??= tools.map(({ name, description, input }) =>
      JSON.stringify({ name, description, inputSchema: z.toJSONSchema(input, { io: 'input' }) }),
    );
    const head = `{"jsonrpc":"2.0","id":${id},"result":{"tools":[`;
    if (isFiltered) return { head, tail: tailOf(entries.filter((_, index) => tools[index].visibleTo(role))) };
    return { head, tail: (wholeTail ??= tailOf(entries)) };
  };
}

/** Gives `answer(message)`, which gives the text of the reply. */
export function createAnswerer({ tools, templates, resources, prompts: [prompt], pageSize }) {
  const toolsByName = new Map(tools.map((tool) => [tool.name, tool]));
  const templatesByPrefix = new Map(templates.map((each) => [each.uriTemplate.replace('{id}', ''), each]));
  const resourceEntries = resources.map(({ name, uri }) => ({ name, uri }));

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

  return ({ id, method, params }) => replyText(id, JSON.stringify(methods[method](params)));
}
