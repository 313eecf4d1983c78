import type { Writable } from 'node:stream';
import { ignore } from '../../lib/support/async.js';

/** Where the protocol is written. */
export type Output = Pick<Writable, 'writableLength' | 'on'> & {
  write(chunk: string | Buffer, callback?: () => void): boolean;
};

// Registered, so that the CLI and the user's own copy of the package guard stdout only once.
const PROTOCOL_OUTPUT = Symbol.for('plain-mcp.stdout');

/** Sends all that the process writes to stdout to stderr instead, and gives the only way left to the real stdout. */
export function guardStdout(): Output {
  const stdout = process.stdout as typeof process.stdout & { [PROTOCOL_OUTPUT]?: Output };
  if (stdout[PROTOCOL_OUTPUT]) return stdout[PROTOCOL_OUTPUT];
  const write = stdout.write.bind(stdout);
  // A client that has gone has closed stderr too, and a log line must not crash the calls that are finishing.
  process.stderr.on('error', ignore);
  // Always `true`: a stream piped here would otherwise wait for a drain of the wrong stream.
  stdout.write = (...args: unknown[]) => process.stderr.write(...(args as [string])) || true;
  return (stdout[PROTOCOL_OUTPUT] = {
    write,
    on: stdout.on.bind(stdout),
    get writableLength() {
      return stdout.writableLength;
    },
  });
}
