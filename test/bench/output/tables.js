import { FLOOR, OURS } from '../contestants/index.js';
import { figuresOf } from '../harness/run-row.js';
import { costText, figure, NONE, ratio } from './format.js';

function table(headings, lines) {
  if (lines.length === 0) return undefined;
  return [headings, headings.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function verdict({ failed, targets }) {
  if (failed) return '**failed**';
  const missed = targets.filter(({ met }) => met === false);
  if (missed.length > 0) {
    return targets.length > 1 ? `**no**: ${missed.map(({ label }) => label).join('; ')}` : '**no**';
  }
  return targets.every(({ met }) => met) ? 'yes' : NONE;
}

function summaryLine(row) {
  const { ours, floor, bestPeer } = figuresOf(row);
  const speed = (cell) => [costText(cell, row.measure), figure(cell?.perSecond), figure(cell?.p99Ms)];
  return [
    row.name,
    ...speed(row.cells[OURS]),
    bestPeer?.name ?? NONE,
    ...speed(bestPeer),
    costText(row.cells[FLOOR], row.measure),
    ratio(bestPeer?.cost / ours?.cost),
    ratio(ours?.cost / floor?.cost),
    row.targets.map(({ label }) => label).join('; '),
    verdict(row),
  ];
}

function summaryTable(rows) {
  const speed = ['µs CPU', 'req/s', 'p99 ms'];
  const headings = ['Row', ...speed, 'Best peer', ...speed.map((heading) => `Its ${heading}`), 'Floor µs'];
  return table([...headings, 'Peer ÷ ours', 'Ours ÷ floor', 'Target', 'Met'], rows.map(summaryLine));
}

function growthTable(rows) {
  const lines = rows
    .filter((row) => row.baseline)
    .map(({ name, cells: { [OURS]: ours }, baseline }) => [
      name,
      baseline.name,
      ratio(ours.cost / baseline.cost),
      ratio(ours.peakBytes / baseline.peakBytes),
    ]);
  return table([`${OURS} on`, 'Compared with', 'CPU', 'Peak memory'], lines);
}

function contestantTable(title, rows, names, textOf) {
  const lines = rows.map((row) => [row.name, ...names.map((name) => textOf(row.cells[name], row.measure))]);
  return table([title, ...names], lines);
}

/** The Markdown for one run. */
export function runTables({ environment, contestants, rows, quick }) {
  const withMemory = rows.filter(({ cells }) => Object.values(cells).some((cell) => cell.peakBytes));
  const versions = Object.entries(environment.versions).map(([name, version]) => `\`${name}\` ${version}`);
  return [
    `Node ${environment.node} on ${environment.machine}.${quick ? ' A quick run: the figures have not settled.' : ''}`,
    summaryTable(rows),
    growthTable(rows),
    contestantTable('Peak memory of one call, MB', withMemory, contestants, (cell) => figure(cell.peakBytes / 1e6)),
    contestantTable('Every contestant, µs CPU', rows, contestants, costText),
    `Versions: ${versions.join(', ')}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
