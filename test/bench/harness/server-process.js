import { fork } from 'node:child_process';
import { once } from 'node:events';

const MAIN = new URL('../server/main.js', import.meta.url);
const NODE_FLAGS = [
  '--expose-gc',
  // The SDKs warn about listeners whenever a pipe is full.
  '--no-warnings',
  // V8 tidies up a process that sits idle between its turns, which undoes the warm-up.
  '--no-memory-reducer',
];

/** A contestant's process, seen from the harness. With `stdioSetup` it serves on its standard streams at once. */
export class ServerProcess {
  /** The interfaces whose code has had its long warm-up. */
  warmed = new Set();

  #child;
  #pending = new Map();
  #nextId = 0;
  #ready;

  constructor(contestant, stdioSetup) {
    this.#child = fork(MAIN, [contestant.url, ...(stdioSetup ? [JSON.stringify(stdioSetup)] : [])], {
      execArgv: NODE_FLAGS,
      env: { ...process.env, NODE_ENV: 'production' },
      stdio: ['pipe', 'pipe', 'inherit', 'ipc'],
    });
    this.stdin = this.#child.stdin.on('error', (error) => this.#failAll(error));
    this.stdout = this.#child.stdout;
    if (!stdioSetup) this.#ready = this.#replyTo('ready');
    this.#child.on('error', (error) => this.#failAll(error));
    this.#child.on('exit', (code, signal) => this.#failAll(new Error(`The server exited with ${signal ?? code}`)));
    this.#child.on('message', ({ id, value, error }) => {
      const waiting = this.#pending.get(id);
      this.#pending.delete(id);
      if (error) waiting?.reject(new Error(error));
      else waiting?.resolve(value);
    });
  }

  get isRunning() {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  async command(name, argument) {
    await this.#ready;
    const id = this.#nextId++;
    this.#child.send({ id, name, argument });
    return this.#replyTo(id);
  }

  async stop() {
    if (!this.isRunning) return;
    this.#child.kill('SIGKILL');
    await once(this.#child, 'exit');
  }

  #replyTo(id) {
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  #failAll(error) {
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  }
}
