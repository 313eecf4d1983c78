import { runStdio } from 'plain-mcp/stdio';
import { config } from './fixture.js';

await runStdio(config);
