import { mcpRouter } from 'plain-mcp/express';
import { createApp } from './app.js';
import { mcpConfig } from './mcp.js';
import { openStore } from './store.js';

const store = openStore(process.env.DATABASE ?? 'notes.db');
const app = createApp(store);

// Below the session middleware, so that `identify` sees `req.session`.
app.use('/mcp', mcpRouter(mcpConfig(store)));

const listener = app.listen(Number(process.env.PORT ?? 8081), '127.0.0.1', (error) => {
  if (error) throw error;
  console.log(`Serving at http://127.0.0.1:${listener.address().port}/mcp`);
});
