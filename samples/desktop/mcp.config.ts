import { defineConfig } from 'plain-mcp';
import { loadDefinitions } from 'plain-mcp/load';

export default defineConfig({
  name: 'journal',
  version: '1.0.0',
  instructions: "The user's daily journal, kept as Markdown files on this computer.",
  ...(await loadDefinitions(new URL('./mcp', import.meta.url))),
});
