export { mcpRouter, modernRouter, sseRouter, streamableHttpRouter, type McpRouter } from './router.js';
export { parserErrors } from './body.js';
export { serve, type RunningServer, type ServeOptions } from './serve.js';
