import { FLOOR, missingFeature, OURS } from '../contestants/index.js';
import { Entry } from './entry.js';
import { measures } from './measures.js';
import { medians } from './statistics.js';

const cellOf = ({ problem, samples, peakBytes }) =>
  problem ?? { status: 'measured', ...medians(samples), peakBytes, samples };

/** Sorts a row's cells into the figures that targets and tables speak of. */
export function figuresOf({ cells, baseline }) {
  const measured = Object.entries(cells).filter(([, cell]) => cell.status === 'measured');
  const { [OURS]: ours, [FLOOR]: floor, ...peers } = Object.fromEntries(measured);
  const [bestPeer] = Object.entries(peers)
    .map(([name, cell]) => ({ name, ...cell }))
    .toSorted((a, b) => a.cost - b.cost);
  return { ours, floor, peers, bestPeer, baseline };
}

/** Measures one row. The result is plain data, which `--json` saves. */
export async function runRow(row, { contestants, stage, pace, earlier }) {
  const cells = {};
  const entries = [];
  for (const contestant of contestants) {
    const missing = missingFeature(contestant, row);
    if (missing) cells[contestant.name] = { status: 'lacking', reason: missing };
    else entries.push(new Entry(contestant, row, stage));
  }

  for (const heat of row.oneAtATime ? entries.map((entry) => [entry]) : [entries]) {
    await measures[row.measure](heat, row, pace);
    await Promise.all(heat.map((entry) => entry.close()));
  }
  for (const entry of entries) cells[entry.contestant.name] = cellOf(entry);

  const base = earlier.find(({ name }) => name === row.baseline)?.cells[OURS];
  const baseline = base?.cost && { name: row.baseline, cost: base.cost, peakBytes: base.peakBytes };
  const figures = figuresOf({ cells, baseline });
  const targets = row.targets.map(({ label, isMet }) => ({ label, met: figures.ours && isMet(figures) }));
  const failed = Object.entries(cells).some(
    ([name, { status }]) => status === 'failed' || (status === 'unfinished' && (name === OURS || name === FLOOR)),
  );
  return { name: row.name, measure: row.measure, headline: row.headline, cells, baseline, targets, failed };
}
