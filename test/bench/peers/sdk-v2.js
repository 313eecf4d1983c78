import * as v2 from '@modelcontextprotocol/server';
import { z } from 'zod';
import { ROLE_HEADER } from '../workloads/catalogue.js';
import { serverFactory } from './sdk-factory.js';

export { z };

const sessionSdk = {
  McpServer: v2.McpServer,
  ResourceTemplate: v2.ResourceTemplate,
  completable: v2.completable,
  promptSchema: (shape) => z.object(shape),
  progressChannel: ({ mcpReq }) => ({ progressToken: mcpReq._meta.progressToken, notify: mcpReq.notify }),
  async ask(questions, { mcpReq }, finish) {
    const answers = [];
    for (const { params, schema } of questions) {
      answers.push(schema.parse((await mcpReq.send({ method: 'elicitation/create', params })).content));
    }
    return finish(answers);
  },
};

const modernSdk = {
  ...sessionSdk,
  ask(questions, { mcpReq }, finish) {
    const answers = JSON.parse(mcpReq.requestState() ?? '[]');
    const asked = questions[answers.length];
    const answer = v2.acceptedContent(mcpReq.inputResponses, asked.key, asked.schema);
    if (answer) answers.push(answer);
    const next = questions[answers.length];
    if (!next) return finish(answers);
    const inputRequests = { [next.key]: v2.inputRequired.elicit(next.params) };
    return v2.inputRequired({ inputRequests, requestState: JSON.stringify(answers) });
  },
};

async function serveModern(catalogue, setup) {
  const { bridgeWithParsedBody } = await import('./bridge.js');
  const createServer = serverFactory(modernSdk, catalogue);
  const mcp = v2.createMcpHandler(({ requestInfo }) => createServer(requestInfo.headers.get(ROLE_HEADER)), {
    legacy: 'reject',
    maxSubscriptions: Number.MAX_SAFE_INTEGER,
  });
  return {
    handler: await bridgeWithParsedBody((request, parsedBody) => mcp.fetch(request, { parsedBody }), setup),
    changeTools: () => mcp.notify.toolsChanged(),
    close: () => mcp.close(),
  };
}

export async function http(catalogue, setup) {
  if (setup.interface === 'modern') return serveModern(catalogue, setup);
  const { serveSessions } = await import('./sdk-sessions.js');
  return serveSessions(v2.WebStandardStreamableHTTPServerTransport, serverFactory(sessionSdk, catalogue), setup);
}

export async function stdio(catalogue) {
  const { StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
  await serverFactory(sessionSdk, catalogue)().connect(new StdioServerTransport());
}
