import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { afterTest } from './cleanup.js';

/** Runs a TypeScript file in a process of its own. `stdout` and `stderr` fill; `exited` gives its code or signal. */
export function runFile(file: URL, args: string[] = []) {
  const child = spawn(process.execPath, ['--import', 'tsx', fileURLToPath(file), ...args]);
  afterTest(() => child.kill('SIGKILL'));
  const running = {
    child,
    stdout: '',
    stderr: '',
    exited: once(child, 'close').then(([code, signal]) => code ?? signal),
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
  return running;
}
