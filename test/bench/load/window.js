let nextSerial = 0;

/** Keeps `concurrency` operations in flight until `ms` have passed or `operations` have started. */
export async function runWindow(operation, { concurrency, ms, operations = Infinity }) {
  const latencies = [];
  const start = performance.now();
  let started = 0;

  async function runLane(_, lane) {
    let now = performance.now();
    while (started < operations && (started === 0 || now - start < ms)) {
      const before = now;
      started++;
      await operation(nextSerial++, lane);
      now = performance.now();
      latencies.push(now - before);
    }
  }

  await Promise.all(Array.from({ length: concurrency }, runLane));
  return { count: latencies.length, elapsedMs: performance.now() - start, latencies };
}
