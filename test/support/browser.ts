import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterTest } from './cleanup.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

// Without these, Chromium calls its makers' hosts at every start.
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM || candidates.find(existsSync);
}

/**
 * A page in a headless Chromium that lasts until the test ends. Pass mocha's `this`: without Chromium the test is
 * skipped, except in CI, where it fails.
 */
export async function openPage(test) {
  const executablePath = findChromium();
  if (!executablePath) {
    const problem = 'Chromium is not on PATH. Install it, or set CHROMIUM to its path.';
    if (process.env.CI) throw new Error(problem);
    console.warn(`Skipped "${test.test.fullTitle()}": ${problem}`);
    test.skip();
  }
  test.timeout(60_000);
  const browser = await chromium.launch({ executablePath, headless: true, args: FLAGS });
  afterTest(() => browser.close());
  return browser.newPage();
}
