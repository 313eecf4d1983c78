// A target is a label and a test of a row's figures; the test gives undefined when a figure it needs is missing.
// The figures are `ours`, `floor`, `peers` (by name) and `baseline` (plain-mcp on the row named by `baseline`).

const cheapest = (cells) => Math.min(...cells.filter(Boolean).map((cell) => cell.cost));
const atMost = (value, limit) => (Number.isFinite(value) && Number.isFinite(limit) ? value <= limit : undefined);

export const beatsPeers = (factor) => ({
  label: `${factor}× peer`,
  isMet: ({ ours, peers }) => atMost(ours.cost * factor, cheapest(Object.values(peers))),
});

export const beatsSdks = (factor) => ({
  label: `${factor}× the SDKs`,
  isMet: ({ ours, peers }) => atMost(ours.cost * factor, cheapest([peers['sdk-v1'], peers['sdk-v2']])),
});

export const nearFloor = (factor) => ({
  label: `≤ ${factor}× floor`,
  isMet: ({ ours, floor }) => atMost(ours.cost, floor?.cost * factor),
});

export const twicePeersOrNearFloor = {
  label: '2× peer or ≤ 1.2× floor',
  isMet: (figures) => beatsPeers(2).isMet(figures) || nearFloor(1.2).isMet(figures),
};

export const nearBaseline = (factor, what) => ({
  label: `≤ ${factor}× ${what}`,
  isMet: ({ ours, baseline }) => atMost(ours.cost, baseline?.cost * factor),
});

// "Flat" and "linear" leave a quarter for noise between rows.
const TOLERANCE = 1.25;

export const flat = {
  label: 'flat',
  isMet: ({ ours, baseline }) => atMost(ours.cost, baseline?.cost * TOLERANCE),
};

export const linearTime = (growth) => ({
  label: 'linear time',
  isMet: ({ ours, baseline }) => atMost(ours.cost, baseline?.cost * growth * TOLERANCE),
});

export const linearMemory = (growth) => ({
  label: 'linear memory',
  isMet: ({ ours, baseline }) => atMost(ours.peakBytes, baseline?.peakBytes * growth * TOLERANCE),
});

export const underKiB = (limit) => ({ label: `< ${limit} KiB`, isMet: ({ ours }) => ours.cost < limit * 1024 });
