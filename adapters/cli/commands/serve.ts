import type { Config } from '../../../lib/config/types.js';
import type { McpServer } from '../../../lib/server.js';
import { ConfigError } from '../../../lib/support/rules.js';
import { guardStdout } from '../../stdio/guard.js';
import { runStdio } from '../../stdio/index.js';
import { authOf, type CallerOptions } from '../caller.js';
import { loadHttp } from '../express.js';
import { watchedServer } from '../reload.js';
import { openSource, withTerminalLog } from '../source.js';
import { tell } from '../terminal.js';

interface ServeOptions {
  port?: number;
  host?: string;
  path?: string;
  watch?: boolean;
}

export async function serve(source: string, { watch, ...address }: ServeOptions): Promise<void> {
  const http = await loadHttp();
  const { url } = await http.serve(await open(source, watch), address).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE' ? new ConfigError(`${error.message}. Choose another with --port.`) : error;
  });
  tell(`Serving at ${url}${watch ? ' and watching for changes' : ''}`);
}

export async function stdio(source: string, options: CallerOptions & { watch?: boolean }): Promise<void> {
  guardStdout();
  await runStdio(await open(source, options.watch), { auth: authOf(options) });
}

async function open(source: string, watch = false): Promise<Config | McpServer> {
  return watch ? watchedServer(source) : withTerminalLog(await openSource(source));
}
