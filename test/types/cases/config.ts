import express, { type Request } from 'express';
import {
  InMemoryToolRepository,
  createMcpServer,
  defineConfig,
  definePrompt,
  defineTool,
  group,
  type Config,
  type InMemoryPromptRepository,
  type InMemoryResourceRepository,
  type McpServer,
  type ToolDefinition,
  type ToolRepository,
} from 'plain-mcp';
import { mcpRouter } from 'plain-mcp/express';
import { runStdio } from 'plain-mcp/stdio';
import { z } from 'zod';
import { typeOf } from './equal.js';

const identity = { name: 'case', version: '1.0.0' };
const tool = defineTool({ name: 'a', input: z.object({ id: z.string() }), handler: ({ id }) => id });
const prompt = definePrompt({ name: 'p', handler: () => 'Hello.' });

const config = defineConfig({
  ...identity,
  protocolVersions: ['2026-07-28', '2025-11-25'],
  listCache: { ttlMs: 1, cacheScope: 'public' },
  logger: console,
  tools: [
    tool,
    [tool],
    async () => [tool],
    group({ prefix: 'x_' }, [tool, () => tool]),
    { name: 'bare', handler: ({ id }, ctx) => `${id} ${ctx.protocolVersion}` },
  ],
  prompts: group({ prefix: 'x_' }, [prompt]),
  resources: [{ name: 'r', uri: 'a://b', cacheScope: 'public', handler: () => 'text' }],
  interceptors: [(_call, next) => next()],
  auth: {
    identify(req) {
      typeOf(req).is<Request>();
      const subject = req.get('x-user');
      return subject ? { subject, scopes: ['read'], team: req.query.team } : undefined;
    },
  },
});
defineConfig({ ...identity, auth: { identify: async (req: Request) => req.account && { subject: req.account.id } } });

const server = createMcpServer(config);
typeOf(server.tools).is<InMemoryToolRepository>();
typeOf(server.prompts).is<InMemoryPromptRepository>();
typeOf(createMcpServer(identity).resources).is<InMemoryResourceRepository>();
typeOf(createMcpServer({ ...identity, tools: [] }).tools).is<InMemoryToolRepository>();
typeOf(createMcpServer({ ...identity, tools: new InMemoryToolRepository() }).tools).is<InMemoryToolRepository>();
typeOf(mcpRouter(config).server.tools).is<InMemoryToolRepository>();
typeOf(mcpRouter(server).server.tools).is<InMemoryToolRepository>();

class Stored implements ToolRepository {
  list = async (): Promise<ToolDefinition[]> => [tool];
  find = async (name: string) => (name === 'a' ? tool : null);
  reload() {}
}
const custom = createMcpServer({ ...identity, tools: new Stored() });
typeOf(custom.tools).is<Stored>();
typeOf(mcpRouter(custom).server.tools).is<Stored>();
const inline = createMcpServer({
  ...identity,
  tools: {
    list: ({ cursor }, ctx) => ({ items: ctx.auth ? [tool] : [], nextCursor: cursor }),
    find: (name) => (name.startsWith('a') ? tool : undefined),
  },
});
// @ts-expect-error a custom repository has only its own methods
inline.tools.add(tool);

declare const annotated: Config;
const plain: McpServer = server;
const app = express();
for (const source of [config, annotated, server, plain, custom]) app.use('/mcp', mcpRouter(source));
app.use('/mcp', mcpRouter(annotated), mcpRouter(createMcpServer(annotated)));
app.use('/mcp', mcpRouter({ ...config, sessions: false }));
app.use(
  mcpRouter({
    ...identity,
    tools: [{ name: 'a', handler: (_args, ctx) => ctx.meta }],
    auth: { identify: (req) => ({ subject: req.path }) },
  }),
);
await runStdio(server);
await runStdio({ ...identity, tools: [tool] });

// @ts-expect-error the version is missing
defineConfig({ name: 'case' });
// @ts-expect-error no such revision
defineConfig({ ...identity, protocolVersions: ['2023-01-01'] });
// @ts-expect-error a repository needs `find`
createMcpServer({ ...identity, tools: { list: () => [] } });
