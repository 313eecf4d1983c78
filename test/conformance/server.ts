// The server that the conformance suite is run against. It uses the public API alone.
//   PORT       where it listens, on 127.0.0.1
//   ORIGIN     one more allowed origin, such as a proxy's
//   REDIS_URL  makes it one process of several
//   RESUMABLE  "false" leaves `resumable` at its default
import { createMcpServer } from 'plain-mcp';
import { serve } from 'plain-mcp/express';
import { redisBackplane } from 'plain-mcp/redis';
import { askTools } from './fixture/ask.js';
import { changeTools } from './fixture/changes.js';
import { inputRequiredPrompt, inputRequiredTools } from './fixture/input-required.js';
import { prompts } from './fixture/prompts.js';
import { resources } from './fixture/resources.js';
import { taskTools } from './fixture/tasks.js';
import { tools } from './fixture/tools.js';

const { PORT = '8081', ORIGIN, REDIS_URL, RESUMABLE } = process.env;

async function sharedThrough(url) {
  const { createClient } = await import('redis');
  return { backplane: redisBackplane(createClient({ url })), secret: 'a secret for the conformance fixture alone' };
}

const server = createMcpServer({
  name: 'plain-mcp-conformance',
  version: '1.0.0',
  tools: [...tools, ...askTools, ...inputRequiredTools, ...taskTools, ...changeTools(() => server)],
  resources,
  prompts: [...prompts, inputRequiredPrompt],
  allowedOrigins: [`http://127.0.0.1:${PORT}`, ...(ORIGIN ? [ORIGIN] : [])],
  ...(RESUMABLE !== 'false' && { resumable: true }),
  ...(REDIS_URL && (await sharedThrough(REDIS_URL))),
});

const { url } = await serve(server, { port: Number(PORT) });
console.log(`Listening on ${url}`);
