// Not an MCP server: only the work that no server can avoid, with no protocol checks at all.
export { z } from 'zod';

export const http = async (catalogue, setup) => (await import('./http.js')).createHandler(catalogue, setup);
export const stdio = async (catalogue) => (await import('./stdio.js')).listen(catalogue);
