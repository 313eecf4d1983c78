import { HttpPool } from '../load/http-pool.js';
import { interfaces } from '../load/interfaces.js';
import { ROLE_HEADER } from '../workloads/catalogue.js';
import { scenarios } from '../workloads/scenarios.js';
import { ServerProcess } from './server-process.js';

const STEP_LIMIT_MS = 20_000;

class TooSlow extends Error {}

/** One contestant in one row: its process, its connections, and what became of it. */
export class Entry {
  samples = [];
  /** Why there is no figure: `{ status: 'failed' | 'unfinished', reason }`. */
  problem;

  #row;
  #stage;
  #pool;
  #ownsServer;

  constructor(contestant, row, stage) {
    this.contestant = contestant;
    this.#row = row;
    this.#stage = stage;
    this.#ownsServer = row.isolated || row.interface === 'stdio';
  }

  /** Starts the server, connects, and sets `operation`. */
  async open() {
    const { interface: name, catalogue, host, streams, service, scenario } = this.#row;
    const { settings, headers: credentials } = service ? await this.#stage.service(service) : {};
    const setup = { interface: name, catalogue, host, streams, ...(service && { [service]: settings }) };
    if (name === 'stdio') this.server = new ServerProcess(this.contestant, setup);
    else {
      this.server = this.#ownsServer ? new ServerProcess(this.contestant) : this.#stage.serverOf(this.contestant, host);
      this.#pool = new HttpPool(await this.server.command('serve', setup));
    }
    const headers = {
      ...credentials,
      ...(catalogue.filtered && { [ROLE_HEADER]: 'reader' }),
      ...(this.contestant.prefersJsonClient && !streams && { accept: 'application/json' }),
    };
    const connect = () => interfaces[name]({ pool: this.#pool, server: this.server, headers });
    this.operation = await scenarios[scenario]({ connect, server: this.server }, this.#row);
  }

  /** Runs a step within the time limit. After a step that fails, the entry takes no more. */
  async attempt(step) {
    if (this.problem) return;
    let timer;
    const limit = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new TooSlow(`a step took over ${STEP_LIMIT_MS / 1000} s`)), STEP_LIMIT_MS);
    });
    try {
      await Promise.race([step(this), limit]);
    } catch (error) {
      this.problem = { status: error instanceof TooSlow ? 'unfinished' : 'failed', reason: error.message };
      await this.server?.stop();
    } finally {
      clearTimeout(timer);
    }
  }

  async close() {
    if (this.#ownsServer) await this.server?.stop();
    this.#pool?.close();
  }
}
