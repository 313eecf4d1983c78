// Usage: node test/bench/report.js node20.json node24.json
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { chart } from './output/chart.js';
import { runTables } from './output/tables.js';

const PAGE = fileURLToPath(new URL('../../docs/benchmarks.md', import.meta.url));
const CHART = new URL('../../docs/benchmarks.svg', import.meta.url);
const START = '<!-- figures:start -->';
const END = '<!-- figures:end -->';

const runs = process.argv.slice(2).map((file) => JSON.parse(readFileSync(file, 'utf8')));
if (runs.length === 0) throw new Error('Name the files that "run.js --json" wrote, one for each Node version.');

const page = readFileSync(PAGE, 'utf8');
if (!page.includes(START) || !page.includes(END)) throw new Error(`${PAGE} needs the markers ${START} and ${END}.`);

const updated = [
  page.slice(0, page.indexOf(START)) + START,
  '![Server CPU per request for plain-mcp, the best peer and the floor](benchmarks.svg)',
  ...runs.map((run) => `### Node ${Number.parseInt(run.environment.node)}\n\n${runTables(run)}`),
  page.slice(page.indexOf(END)),
].join('\n\n');

writeFileSync(PAGE, await format(updated, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
writeFileSync(CHART, chart(runs));
