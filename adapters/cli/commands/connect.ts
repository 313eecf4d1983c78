import { toServer } from '../../../lib/server.js';
import * as rules from '../../../lib/support/rules.js';
import { guardStdout } from '../../stdio/guard.js';
import { ownInstallation } from '../installation.js';
import { openSource, withTerminalLog } from '../source.js';
import { printJson, tell } from '../terminal.js';

interface ClientFormat {
  key: string;
  /** The `type` of each kind of entry, where the client wants one. */
  types: { stdio?: string; http?: string };
  place: string;
  httpPlace?: string;
}

export const CLIENTS: Record<string, ClientFormat> = {
  claude: {
    key: 'mcpServers',
    types: { http: 'http' },
    place: 'claude_desktop_config.json for Claude Desktop, or .mcp.json for Claude Code',
    httpPlace: '.mcp.json for Claude Code. Claude Desktop takes a URL under Settings, Connectors',
  },
  cursor: { key: 'mcpServers', types: {}, place: '.cursor/mcp.json, or ~/.cursor/mcp.json for every project' },
  vscode: { key: 'servers', types: { stdio: 'stdio', http: 'http' }, place: '.vscode/mcp.json' },
};

export async function connect(source: string, client: string, { url }: { url?: string }): Promise<number> {
  guardStdout();
  if (url !== undefined && !rules.url.test(url)) throw new rules.ConfigError(`--url must be ${rules.url.expected}.`);
  const { key, types, place, httpPlace = place } = CLIENTS[client]!;
  const { name } = toServer(withTerminalLog(await openSource(source))).core.settings;
  // Absolute paths, because a desktop client has neither the shell's PATH nor its working directory.
  const entry = url
    ? { type: types.http, url }
    : { type: types.stdio, command: process.execPath, args: [ownInstallation.bin, 'stdio', source] };
  tell(`Merge this into ${url ? httpPlace : place}.`);
  printJson({ [key]: { [name]: entry } });
  return 0;
}
