import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SUITE = createRequire(import.meta.url).resolve('@modelcontextprotocol/conformance/dist/index.js');

/** Runs one requirement set with no expected failures. Gives the suite's exit code, and the checks by scenario. */
export async function runSuite(url, revision) {
  const folder = mkdtempSync(join(tmpdir(), 'plain-mcp-conformance-'));
  try {
    const args = [SUITE, 'server', '--url', url, '--requirements', revision, '--output-dir', folder];
    const [exitCode] = await once(spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit'] }), 'exit');
    const scenarios = readdirSync(folder).map((name) => [
      /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(name)[1],
      JSON.parse(readFileSync(join(folder, name, 'checks.json'), 'utf8')),
    ]);
    return { exitCode, scenarios: Object.fromEntries(scenarios) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
