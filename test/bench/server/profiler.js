import { writeFile } from 'node:fs/promises';
import { Session } from 'node:inspector/promises';

export async function startProfiler() {
  const inspector = new Session();
  inspector.connect();
  await inspector.post('Profiler.enable');
  await inspector.post('Profiler.setSamplingInterval', { interval: 250 });
  await inspector.post('Profiler.start');
  return {
    async save(file) {
      const { profile } = await inspector.post('Profiler.stop');
      inspector.disconnect();
      await writeFile(file, JSON.stringify(profile));
    },
  };
}
