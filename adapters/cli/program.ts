import { pathToFileURL } from 'node:url';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { PROTOCOL_VERSIONS } from '../../lib/protocol/revisions.js';
import { call } from './commands/call.js';
import { check } from './commands/check.js';
import { CLIENTS, connect } from './commands/connect.js';
import { list } from './commands/list.js';
import { serve, stdio } from './commands/serve.js';
import { installationFor, ownInstallation } from './installation.js';
import { describeFailure } from './loader/failure.js';
import { findSource } from './source.js';
import { exit, tell } from './terminal.js';

const SOURCE_HELP = 'a config file or a folder of definitions (default: mcp.config.js, .ts and the like, or mcp/)';
const CALL_HINT = 'The order is: plain-mcp call NAME [source] [key=value...]';

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

function collect(value: string, before?: string[]): string[] {
  return [...(before ?? []), value];
}

function withCaller(command: Command): Command {
  return command
    .option('--as <subject>', 'who the caller is, for ctx.auth')
    .option('--scope <scope>', 'a scope that the caller holds; may be repeated', collect);
}

function withClient(command: Command): Command {
  return withCaller(command)
    .addOption(
      new Option('--protocol <revision>', 'the revision to speak (default: newest)').choices(PROTOCOL_VERSIONS),
    )
    .option('--json', 'print JSON, for scripts');
}

/** A command gives its exit code, or nothing if it goes on serving. */
async function run(
  given: string | undefined,
  command: (source: string) => Promise<number | void>,
  hint?: string,
): Promise<void> {
  try {
    const source = findSource(given, hint);
    // The project's own copy takes over: errors and results are recognised only by the copy that made them.
    const { bin } = installationFor(source);
    if (bin !== ownInstallation.bin) {
      await import(pathToFileURL(bin).href);
      return;
    }
    const code = await command(source);
    if (typeof code === 'number') await exit(code);
  } catch (error) {
    tell(`error: ${await describeFailure(error)}`);
    await exit(1);
  }
}

export async function main(): Promise<void> {
  const program = new Command('plain-mcp')
    .description('Serve, try and check an MCP server.')
    .version(ownInstallation.version);
  const command = (usage: string, summary: string): Command => program.command(usage).description(summary);
  const watch = new Option('-w, --watch', 'reload definitions when their files are saved');

  command('serve', 'serve over HTTP (needs express)')
    .argument('[source]', SOURCE_HELP)
    .addOption(new Option('-p, --port <port>', 'default: 8081').env('PORT').argParser(parsePort))
    .option('--host <host>', 'default: 127.0.0.1')
    .option('--path <path>', 'default: /mcp')
    .addOption(watch)
    .action((given, options) => run(given, (source) => serve(source, options)));

  withCaller(command('stdio', 'serve one client on stdin and stdout'))
    .argument('[source]', SOURCE_HELP)
    .addOption(watch)
    .action((given, options) => run(given, (source) => stdio(source, options)));

  withClient(command('list', 'show the tools, resources and prompts'))
    .argument('[source]', SOURCE_HELP)
    .action((given, options) => run(given, (source) => list(source, options)));

  withClient(command('call', 'call a tool, get a prompt or read a resource'))
    .usage('[options] <name> [source] [key=value...]')
    .argument('<name>', "a tool's or prompt's name, or a resource's URI")
    .argument('[source]', SOURCE_HELP)
    .argument('[key=value...]', 'arguments; a value is JSON unless its field is a string')
    .option('--args <json>', 'the arguments as one JSON object')
    .action((name: string, first: string | undefined, rest: string[], options) => {
      const [given, pairs] = first?.includes('=') ? [undefined, [first, ...rest]] : [first, rest];
      return run(given, (source) => call(source, name, pairs, options), CALL_HINT);
    });

  command('check', 'find what would fail at start-up or in a known client')
    .argument('[source]', SOURCE_HELP)
    .option('--stdio', 'the server is for stdio only: skip the checks of HTTP')
    .option('--json', 'print JSON, for scripts')
    .action((given, options) => run(given, (source) => check(source, options)));

  command('connect', "print the entry for a client's config file")
    .addArgument(new Argument('<client>').choices(Object.keys(CLIENTS)))
    .argument('[source]', SOURCE_HELP)
    .option('--url <url>', 'connect to a running HTTP server, instead of starting one on stdio')
    .action((client, given, options) => run(given, (source) => connect(source, client, options)));

  await program.parseAsync();
}
