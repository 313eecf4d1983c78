import { createMcpServer, defineConfig, defineResource, defineTool } from 'plain-mcp';
import { z } from 'zod';

const search = defineTool({
  name: 'search',
  input: z.object({ query: z.string(), limit: z.int().default(10) }),
  output: z.object({ state: z.enum(['found', 'none']) }),
  ask: async (_args, ctx) => (await ctx.roots()).roots.length,
  handler({ query, limit }, ctx) {
    // @ts-expect-error a string is not a number
    query.toFixed();
    // @ts-expect-error a number is not a string
    limit.trim();
    // @ts-expect-error the answers are a number
    ctx.answers.trim();
    return { state: query.trim().length > limit + ctx.answers ? 'found' : 'none' };
  },
});

// @ts-expect-error no such variable
const note = defineResource({ name: 'note', uriTemplate: 'note://{id}', handler: ({ key }) => key });

createMcpServer(defineConfig({ name: 'notes', version: '1.0.0', tools: [search], resources: [note] })).tools.remove(
  'search',
);
