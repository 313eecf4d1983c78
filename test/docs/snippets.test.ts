import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect } from 'chai';
import * as mainExports from 'plain-mcp';
import { afterTest } from '../support/cleanup.js';

const markdownIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md') && !name.includes('node_modules'))
    .map((name) => join(folder, name));

const PAGES = ['README.md', 'CHANGELOG.md', ...markdownIn('docs'), ...markdownIn('samples')].filter(existsSync);

/** What a snippet may use without importing it, as a reader would have it from the lines before. */
const PRELUDE = {
  z: "import { z } from 'zod';",
  express: "import express from 'express';",
  mcpRouter: "import { mcpRouter } from 'plain-mcp/express';",
  app: "declare const app: import('express').Express;",
  config: "declare const config: import('plain-mcp').Config & { tools?: []; resources?: []; prompts?: [] };",
  server: "declare const server: import('plain-mcp').McpServer;",
  db: 'declare const db: any;',
  ...Object.fromEntries(Object.keys(mainExports).map((name) => [name, `import { ${name} } from 'plain-mcp';`])),
};

function withPrelude(code) {
  const declares = (name) =>
    new RegExp(`(^import [^;]*|^(export )?(const|let|function|class) [{\\w, ]*)\\b${name}\\b(?=[^'])`, 'm').test(
      code.replaceAll(/'[^']*'/g, "''"),
    );
  const lines = Object.entries(PRELUDE).flatMap(([name, line]) => (declares(name) ? [] : line));
  return `${lines.join(' ')}\n${code}\nexport {};\n`;
}

/** As GitHub makes them from headings. */
function anchorsOf(page) {
  const headings = [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)$/gm)];
  return headings.map(([, text]) =>
    text
      .toLowerCase()
      .replaceAll(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

describe('the docs', () => {
  it('hold only code that type-checks', function () {
    this.timeout(120_000);
    mkdirSync('.cache', { recursive: true });
    const folder = mkdtempSync('.cache/snippets-');
    afterTest(() => rmSync(folder, { recursive: true }));
    let count = 0;
    for (const page of PAGES) {
      for (const [, code] of readFileSync(page, 'utf8').matchAll(/^```(?:js|ts)\n(.*?)^```/gms)) {
        // A snippet that starts with a file name in a comment can be imported by the others on its page.
        const name = /^\/\/ ([\w/-]+)\.m?[jt]s\b/.exec(code)?.[1] ?? `snippet-${count}`;
        const file = join(folder, page, `${name}.ts`);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, withPrelude(code));
        count++;
      }
    }
    const tsconfig = { extends: '../../tsconfig.json', compilerOptions: { rootDir: '../..' }, include: ['.'] };
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(tsconfig));

    const { stdout, status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', folder], {
      encoding: 'utf8',
    });
    expect(status, stdout).to.equal(0);
    expect(count).to.be.above(0);
  });

  it('link only to files that exist', () => {
    const broken = PAGES.flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|#)([^)#\s]+)[^)]*\)/g)]
        .filter(([, target]) => !existsSync(resolve(dirname(page), target)))
        .map(([, target]) => `${page}: ${target}`),
    );
    expect(broken).to.deep.equal([]);
  });

  it('link only to headings that exist', () => {
    const broken = PAGES.flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#\s]*)#([^)]+)\)/g)]
        .filter(([, file, anchor]) => !anchorsOf(file ? resolve(dirname(page), file) : page).includes(anchor))
        .map(([link]) => `${page}: ${link}`),
    );
    expect(broken).to.deep.equal([]);
  });
});
