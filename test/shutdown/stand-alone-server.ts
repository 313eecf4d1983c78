// Prints its URL and serves until a signal comes. The argument says who handles that signal.
import type { AddressInfo } from 'node:net';
import express from 'express';
import { createMcpServer } from 'plain-mcp';
import { mcpRouter, serve } from 'plain-mcp/express';

const server = createMcpServer({
  name: 'stand-alone',
  version: '1.0.0',
  graceMs: 60_000,
  timeoutMs: 60_000,
  tools: [
    {
      name: 'wait',
      async handler() {
        console.log('waiting');
        await new Promise((resolve) => process.once('SIGUSR2', resolve));
        return 'finished';
      },
    },
  ],
});

if (process.argv[2] === 'own app') {
  const httpServer = express()
    .use('/mcp', mcpRouter(server))
    .listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${(httpServer.address() as AddressInfo).port}/mcp`));
  process.once('SIGTERM', () => server.close().then(() => httpServer.close()));
} else {
  if (process.argv[2] === 'own handler') {
    process.once('SIGTERM', () => server.close().then(() => setTimeout(() => console.log('cleaned up'), 400)));
  } else {
    setInterval(() => {}, 1000);
  }
  console.log((await serve(server, { port: 0 })).url);
}
