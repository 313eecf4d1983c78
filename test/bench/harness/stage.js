import { ServerProcess } from './server-process.js';
import { services } from './services.js';

/** What outlives a row: each contestant's HTTP process, and the services that some rows need. */
export class Stage {
  #servers = new Map();
  #services = new Map();

  serverOf(contestant, host = 'plain') {
    const key = `${contestant.name} on ${host}`;
    if (!this.#servers.get(key)?.isRunning) this.#servers.set(key, new ServerProcess(contestant));
    return this.#servers.get(key);
  }

  service(name) {
    if (!this.#services.has(name)) this.#services.set(name, services[name]());
    return this.#services.get(name);
  }

  async close() {
    await Promise.all([...this.#servers.values()].map((server) => server.stop()));
    for (const { value } of await Promise.allSettled(this.#services.values())) value?.stop();
  }
}
