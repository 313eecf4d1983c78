// Runs the official conformance suite's server scenarios against the fixture, in each way of deploying it.
// Name deployments as arguments to run only those: npm run conformance -- fleet
import { DEPLOYMENTS } from './deployments.js';
import { REQUIREMENT_SETS, judge } from './gate.js';
import { runSuite } from './suite.js';

const OLDEST_NODE = 22;

function stop(message) {
  console.error(message);
  process.exit(1);
}

if (Number.parseInt(process.versions.node) < OLDEST_NODE) {
  stop(`The conformance suite needs Node ${OLDEST_NODE} or later, and this is ${process.version}.`);
}
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(DEPLOYMENTS);
const unknown = names.find((name) => !Object.hasOwn(DEPLOYMENTS, name));
if (unknown) stop(`There is no deployment "${unknown}". Use one of: ${Object.keys(DEPLOYMENTS).join(', ')}.`);

function report(heading, problems) {
  console.log(`  ${problems.length > 0 ? 'FAIL' : 'ok  '} ${heading}`);
  for (const problem of problems) console.log(`         ${problem}`);
  if (problems.length > 0) process.exitCode = 1;
}

for (const name of names) {
  const { title, isResumable, start } = DEPLOYMENTS[name];
  console.log(`${name}: ${title}`);
  const cleanups = [];
  try {
    const { url, inspect } = await start((cleanup) => cleanups.unshift(cleanup));
    for (const revision of REQUIREMENT_SETS) {
      const { summary, problems } = judge(revision, await runSuite(url, revision), { isResumable });
      report(`${revision}: ${summary}`, problems);
    }
    if (inspect) report(...(inspect() as [string, string[]]));
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
