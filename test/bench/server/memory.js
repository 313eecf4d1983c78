import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';

function peakRssKiB() {
  // On Linux, maxRSS starts at the size of the parent process.
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'latin1'))[1]);
}

export async function readMemory() {
  // Start-up code that is dropped between two readings would hide real growth.
  setFlagsFromString('--no-flush-bytecode');
  // Finalizers run between collections, and free more for the next one.
  for (let pass = 0; pass < 3; pass++) {
    globalThis.gc();
    await new Promise(setImmediate);
  }
  const { heapUsed, rss } = process.memoryUsage();
  return { heapUsed, rss, peakRss: peakRssKiB() * 1024 };
}
