import { defineTool } from 'plain-mcp';
import { serve } from 'plain-mcp/express';
import { z } from 'zod';

const add = defineTool({
  name: 'add',
  description: 'Add two numbers.',
  input: z.object({ a: z.number(), b: z.number() }),
  handler: ({ a, b }) => a + b,
});

const { url } = await serve(
  { name: 'minimal', version: '1.0.0', tools: [add] },
  { port: Number(process.env.PORT ?? 8081) },
);
console.log(`Serving at ${url}`);
