import { relative } from 'node:path';
import { ignore } from '../../lib/support/async.js';
import type { Logger } from '../../lib/support/logger.js';
import { guardStdout } from '../stdio/guard.js';

/** Writes a command's result. Nothing else reaches stdout, so it can be piped. */
export function print(text: string): void {
  guardStdout().write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Writes for the person at the terminal. */
export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function shortPath(path: string): string {
  const short = relative('.', path) || '.';
  return short.startsWith('..') ? path : short;
}

/** The server's log, for reading. A handler's throw keeps its stack, which shows where the fault is. */
export const terminalLogger: Logger = {
  info: (_fields, message) => tell(message),
  warn: (_fields, message) => tell(`warning: ${message}`),
  error({ err }: { err?: { stack?: string; message: string } }, message) {
    tell(err ? `${message}\n${err.stack ?? err.message}` : message);
  },
};

/** Exits once the output is written, whatever timers and connections the user's code has open. */
export async function exit(code: number): Promise<never> {
  const outputs = [guardStdout(), process.stderr as ReturnType<typeof guardStdout>];
  // A reader such as `head` may have left already.
  process.stdout.on('error', ignore);
  await Promise.all(outputs.map((output) => new Promise<void>((resolve) => output.write('', resolve))));
  process.exit(code);
}
