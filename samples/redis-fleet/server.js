import { setTimeout as sleep } from 'node:timers/promises';
import { defineConfig, defineTool } from 'plain-mcp';
import { serve } from 'plain-mcp/express';
import { redisBackplane } from 'plain-mcp/redis';
import { createClient } from 'redis';
import { z } from 'zod';

const whichProcess = defineTool({
  name: 'which_process',
  description: 'Tell which process answered.',
  handler: () => ({ pid: process.pid }),
});

const buildReport = defineTool({
  name: 'build_report',
  description: 'Build a report, which takes a while.',
  input: z.object({ pages: z.int().min(1).max(50) }),
  requiredCapabilities: ['elicitation'],
  rateLimit: { limit: 10, windowMs: 60_000 },
  streaming: true,
  task: true,
  ask: ({ pages }, ctx) => ctx.confirm('build', `Build a report of ${pages} pages?`),
  async handler({ pages }, ctx, notify) {
    for (let page = 1; page <= pages; page++) {
      await sleep(100, undefined, { signal: ctx.signal });
      await notify.progress(page, pages, `Page ${page} of ${pages}.`);
    }
    return `The report has ${pages} pages.`;
  },
});

const config = defineConfig({
  name: 'reports',
  version: '1.0.0',
  tools: [whichProcess, buildReport],
  // The backplane connects this client, and closes it after the drain.
  backplane: redisBackplane(createClient({ url: process.env.REDIS_URL })),
  secret: process.env.MCP_SECRET,
  resumable: true,
});

const { url } = await serve(config, { port: Number(process.env.PORT ?? 8081), trustProxy: 'loopback' });
console.log(`Serving at ${url}`);
