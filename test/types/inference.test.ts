import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect } from 'chai';
import { afterTest } from '../support/cleanup.js';

function expectToCompile(...args) {
  const { stdout, status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args], {
    encoding: 'utf8',
  });
  expect(status, stdout).to.equal(0);
}

const WITHOUT_EXPRESS = `
import { defineTool } from './types/lib/index.js';
defineTool({
  name: 'case',
  handler(_args, { transport: { req } }) {
    // @ts-expect-error Node's request has no such method
    req?.get('host');
    return req?.headers.host;
  },
});`;

describe('types', function () {
  this.timeout(120_000);

  it('are inferred from schemas, templates, ask and the config, in TypeScript and in JavaScript', () => {
    expectToCompile('-p', 'test/types/cases');
  });

  it("fall back to Node's request where Express's types are not installed", () => {
    const folder = mkdtempSync(join(tmpdir(), 'plain-mcp-types-'));
    afterTest(() => rmSync(folder, { recursive: true }));
    expectToCompile('-p', 'tsconfig.build.json', '--noCheck', '--outDir', join(folder, 'types'));
    mkdirSync(join(folder, 'node_modules/@types'), { recursive: true });
    for (const name of ['@types/node', '@standard-schema']) {
      symlinkSync(resolve('node_modules', name), join(folder, 'node_modules', name), 'junction');
    }
    const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', target: 'es2023', types: ['node'] };
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['user.ts'] }));
    writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
    writeFileSync(join(folder, 'user.ts'), WITHOUT_EXPRESS);
    expectToCompile('-p', folder);
  });
});
