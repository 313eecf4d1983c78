// How long things run. A warm-up ends at its count of operations or its time, whichever comes first.

export const fullPace = {
  warmUp: {
    process: { operations: 10_000, ms: 4000 },
    interface: { operations: 10_000, ms: 2500 },
    row: { operations: 5000, ms: 2000 },
    heavy: { operations: 1000, ms: 400 },
    stdio: { operations: 30_000, ms: 1000 },
  },
  rounds: 5,
  windowMs: 300,
  headlineWindowMs: 500,
  starts: 7,
  heapBatch: { operations: 5000, ms: 1500 },
};

const brief = { operations: 2000, ms: 150 };

/** Enough to see that every answer is right, and too short for the figures to settle. */
export const quickPace = {
  warmUp: { process: { operations: 5000, ms: 1000 }, interface: brief, row: brief, heavy: brief, stdio: brief },
  rounds: 1,
  windowMs: 150,
  headlineWindowMs: 300,
  starts: 1,
  heapBatch: { operations: 2000, ms: 500 },
};
