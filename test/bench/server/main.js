// The child process: one contestant, driven over IPC. Start-up is measured, so it imports little until it must.
import { buildCatalogue, lateTool } from '../workloads/catalogue.js';

const [contestantUrl, firstSetup] = process.argv.slice(2);
const asyncStores = firstSetup ? undefined : await import('./async-stores.js');
const contestant = await import(contestantUrl);

let running;
let host;
let profiler;
let changes = 0;

const commands = {
  /** Replaces what is served, and gives the port. The process stays, so that its compiled code stays warm. */
  async serve(setup) {
    await running?.close?.();
    asyncStores.disableAsyncStores();
    const catalogue = buildCatalogue(contestant.z, setup.catalogue);
    if (setup.host === 'tuned' && contestant.serve) {
      running = await contestant.serve(catalogue, setup);
      return running.port;
    }
    const { startHost } = await import('./host.js');
    host ??= await startHost(setup.host);
    running = await contestant.http(catalogue, setup);
    host.mount(running.handler);
    return host.port;
  },
  changeTools: () => void running.changeTools(lateTool(contestant.z, changes++)),
  cpuMicros() {
    const { user, system } = process.cpuUsage();
    return user + system;
  },
  memory: async () => (await import('./memory.js')).readMemory(),
  async startProfile() {
    profiler = await (await import('./profiler.js')).startProfiler();
  },
  saveProfile: (file) => profiler.save(file),
};

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, name, argument }) => {
  try {
    process.send({ id, value: await commands[name](argument) });
  } catch (error) {
    process.send({ id, error: error.stack });
  }
});

if (firstSetup) await contestant.stdio(buildCatalogue(contestant.z, JSON.parse(firstSetup).catalogue));
else process.send({ id: 'ready' });
