import type { Readable, Writable } from 'node:stream';
import type { Config } from '../../lib/config/types.js';
import type { Auth, Locals } from '../../lib/define/context.js';
import { toServer, type McpServer, type ServerSource } from '../../lib/server.js';
import { ignore, withTimeout } from '../../lib/support/async.js';
import * as rules from '../../lib/support/rules.js';
import { StdioConnection } from './connection.js';
import { guardStdout } from './guard.js';

/** Who the client on stdio is, and where it is. */
export interface StdioOptions {
  /** Becomes `ctx.locals`. */
  locals?: Locals;
  /** Becomes `ctx.auth`; `scopes` on definitions are checked against it. */
  auth?: Pick<Auth, 'subject'> & Partial<Auth>;
  /** Streams to use in place of stdin and stdout. With them, stdout is left alone and the process does not exit. */
  streams?: { input: Readable; output: Writable };
}

/** A stdio server that is running. */
export interface RunningStdio<C = unknown> {
  /** The MCP server. */
  readonly server: McpServer<C>;
  /** Resolves when the input has ended and the server has drained. On the real stdio, the process exits next. */
  readonly closed: Promise<void>;
}

const STDIO_RULES = {
  locals: rules.object,
  auth: rules.rule('{ subject, scopes }', (auth) => {
    const { subject, scopes = [] } = (auth ?? {}) as Partial<Auth>;
    return rules.nonEmptyString.test(subject) && rules.strings.test(scopes);
  }),
  streams: rules.objectOf({ input: rules.required(rules.object), output: rules.required(rules.object) }),
};

const LAST_WRITES_MS = 1000;

/**
 * Serves one client of either era on stdin and stdout, and resolves once it is serving.
 * From now on other writes to stdout go to stderr. When stdin ends, running calls finish and the process exits.
 */
export async function runStdio<C extends Config>(
  source: ServerSource<C>,
  options: StdioOptions = {},
): Promise<RunningStdio<C>> {
  rules.checkKeys('runStdio', options, STDIO_RULES);
  const { locals = {}, auth, streams } = options;
  const output = streams?.output ?? guardStdout();
  const { server, core } = toServer(source);
  await server.ready;

  const peer = { transport: { kind: 'stdio' }, locals, auth: auth && { ...auth, scopes: auth.scopes ?? [] } } as const;
  const connection = new StdioConnection(core, streams?.input ?? process.stdin, output, peer);
  const closed = Promise.race([connection.ended, core.closed]).then(async () => {
    core.clientRequests.hangUp(connection.session);
    await server.close();
    await withTimeout(connection.flush(), LAST_WRITES_MS, ignore);
  });
  if (streams) return { server, closed };

  // A server that the app closed lets go of stdin. One whose client left exits, whatever timers the app has running.
  void closed.then(() => process.stdin.destroy());
  void Promise.all([connection.ended, closed]).then(() => setImmediate(() => process.exit()));
  return { server, closed };
}
