import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { contestants as everyone } from './contestants/index.js';
import { describeEnvironment, installPeers } from './harness/environment.js';
import { fullPace, quickPace } from './harness/pace.js';
import { runRow } from './harness/run-row.js';
import { Stage } from './harness/stage.js';
import { costText } from './output/format.js';
import { runTables } from './output/tables.js';
import { rows as allRows } from './workloads/rows.js';

const { values: options } = parseArgs({
  options: {
    only: { type: 'string', default: '' },
    contestants: { type: 'string' },
    quick: { type: 'boolean', default: false },
    profile: { type: 'boolean', default: false },
    json: { type: 'string' },
  },
});

const namesOf = (list) => list.map(({ name }) => name);

function chooseContestants(names = namesOf(everyone)) {
  const unknown = names.find((name) => !namesOf(everyone).includes(name));
  if (unknown) throw new Error(`No contestant "${unknown}". Choose from: ${namesOf(everyone).join(', ')}`);
  return everyone.filter(({ name }) => names.includes(name));
}

function chooseRows(pattern) {
  const chosen = allRows.filter(({ name }) => new RegExp(pattern, 'i').test(name));
  if (chosen.length === 0) throw new Error(`No row matches ${pattern}. The rows are:\n${namesOf(allRows).join('\n')}`);
  return chosen;
}

function logRow({ name, measure, cells }, seconds) {
  const entered = Object.entries(cells).filter(([, cell]) => cell.status !== 'lacking');
  const figures = entered.map(([contestant, cell]) => `${contestant} ${costText(cell, measure)}`);
  console.error(`${name} (${seconds.toFixed(1)} s): ${figures.join(', ')}`);
  for (const [contestant, { status, reason }] of entered) {
    if (status !== 'measured') console.error(`  ${status.toUpperCase()} ${contestant}: ${reason}`);
  }
}

const contestants = chooseContestants(options.contestants?.split(','));
const chosenRows = chooseRows(options.only);
const pace = { ...(options.quick ? quickPace : fullPace), profile: options.profile };
installPeers();

// Exiting, rather than being killed, runs the handler that stops Redis.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const stage = new Stage();
const rows = [];
try {
  for (const row of chosenRows) {
    const start = performance.now();
    rows.push(await runRow(row, { contestants, stage, pace, earlier: rows }));
    logRow(rows.at(-1), (performance.now() - start) / 1000);
  }
} finally {
  await stage.close();
}

const run = { environment: describeEnvironment(), contestants: namesOf(contestants), quick: options.quick, rows };
if (options.json) writeFileSync(options.json, JSON.stringify(run, null, 2));
console.log(runTables(run));

const failures = rows.filter((row) => row.failed);
if (failures.length > 0) {
  console.error(`\nFAILED: ${namesOf(failures).join('; ')}`);
  process.exitCode = 1;
}
