import { serve } from 'plain-mcp/express';
import { createNotesServer } from './notes.js';

const { url } = await serve(createNotesServer(), { port: Number(process.env.PORT || 8081) });

console.log(`The notes sample is at ${url}
Give that URL to any MCP client, or watch a session from another terminal:
  node --import tsx samples/streamable-http/client.ts ${url}`);
