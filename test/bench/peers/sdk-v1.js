import { completable } from '@modelcontextprotocol/sdk/server/completable.js';
import { McpServer, ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
import { ElicitResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { serverFactory } from './sdk-factory.js';

export { z } from 'zod';

const sdk = {
  McpServer,
  ResourceTemplate,
  completable,
  // Left to itself, each server builds its own Ajv.
  options: { jsonSchemaValidator: new AjvJsonSchemaValidator() },
  promptSchema: (shape) => shape,
  progressChannel: (extra) => ({ progressToken: extra._meta.progressToken, notify: extra.sendNotification }),
  async ask(questions, extra, finish) {
    const answers = [];
    for (const { params, schema } of questions) {
      const { content } = await extra.sendRequest({ method: 'elicitation/create', params }, ElicitResultSchema);
      answers.push(schema.parse(content));
    }
    return finish(answers);
  },
};

async function serveSse(createServer) {
  const { SSEServerTransport } = await import('@modelcontextprotocol/sdk/server/sse.js');
  const { readJson } = await import('../server/requests.js');
  const transports = new Map();
  function handler(req, res) {
    if (req.method === 'POST') {
      return readJson(req, (body) => transports.get(req.query.sessionId).handlePostMessage(req, res, body));
    }
    const transport = new SSEServerTransport('/mcp', res);
    transports.set(transport.sessionId, transport);
    return createServer().connect(transport);
  }
  return { handler };
}

export async function http(catalogue, setup) {
  const createServer = serverFactory(sdk, catalogue);
  if (setup.interface === 'sse') return serveSse(createServer);
  const web = await import('@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js');
  const { serveSessions } = await import('./sdk-sessions.js');
  return serveSessions(web.WebStandardStreamableHTTPServerTransport, createServer, setup);
}

export async function stdio(catalogue) {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  await serverFactory(sdk, catalogue)().connect(new StdioServerTransport());
}
