import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { afterTest } from '../../support/cleanup.js';
import { configModule, makeProject, toolModule } from '../../support/project.js';

const HELLO = "tools: [{ name: 'hello', handler: () => 'hello' }]";

describe('the CLI loads', () => {
  const cases: [string, Record<string, string>, string[]?][] = [
    ['mcp.config.js by default', { 'mcp.config.js': configModule(HELLO) }],
    ['the mcp folder by default', { 'mcp/deep/hello.js': toolModule('hello') }],
    ['a named file of definitions', { 'hello.js': toolModule('hello') }, ['hello.js']],
    ['a named folder of TypeScript', { 'tools/a.ts': toolModule('hello', "(): string => 'hello'") }, ['tools']],
    [
      'a server',
      {
        'mcp.config.js': `import { createMcpServer } from 'plain-mcp';
          export default createMcpServer({ name: 'a', version: '1', ${HELLO} });`,
      },
    ],
    [
      'CommonJS',
      {
        'mcp.config.cjs': `const { defineConfig } = require('plain-mcp');
          module.exports = defineConfig({ name: 'a', version: '1', ${HELLO} });`,
      },
    ],
    [
      'a default export that was compiled to CommonJS',
      {
        'mcp.config.cjs': `Object.defineProperty(exports, '__esModule', { value: true });
          exports.default = { name: 'a', version: '1', ${HELLO} };`,
      },
    ],
    [
      'a CommonJS export named config',
      { 'mcp.config.cjs': `module.exports = { port: 1, config: { name: 'a', version: '1', ${HELLO} } };` },
    ],
    [
      'TypeScript with enums, top-level await and every style of import, in a CommonJS project',
      {
        'package.json': '{ "type": "commonjs" }',
        'a.ts': "export enum A { Start = 'he' }\nexport interface Shape {}",
        'b/index.ts': "export const b: string = await Promise.resolve('l');",
        'c.ts': "export const c = 'lo' as const;",
        'mcp.config.ts': configModule(
          "tools: [{ name: 'hello', handler: (_: Shape) => A.Start + b + c }]",
          "import { A, Shape } from './a.js'; import { b } from './b'; import { c } from './c.ts';",
        ),
      },
    ],
  ];
  for (const [title, files, source = []] of cases) {
    it(title, async () => {
      const { cli } = await makeProject(files);
      expect(await cli(['call', 'hello', ...source])).to.deep.equal({ code: 0, stdout: 'hello\n', stderr: '' });
    });
  }

  it('the rest of a folder when one module is broken, and names that one', async () => {
    const { cli } = await makeProject({ 'mcp/a.js': "throw new Error('No key.');", 'mcp/b.js': toolModule('hello') });
    const stderr = 'warning: skipped mcp/a.js: No key. (mcp/a.js:1)\n';
    expect(await cli(['call', 'hello'])).to.deep.equal({ code: 0, stdout: 'hello\n', stderr });
  });

  it('a file in a place where the package is not installed', async () => {
    const elsewhere = mkdtempSync(join(tmpdir(), 'bare-'));
    afterTest(() => rmSync(elsewhere, { recursive: true }));
    writeFileSync(join(elsewhere, 'a.mjs'), toolModule('hello').replace("import { z } from 'zod';", ''));
    expect(await (await makeProject()).cli(['call', 'hello', elsewhere])).to.include({ code: 0, stdout: 'hello\n' });
  });

  it("the project's own copy of the package, when another was started", async () => {
    const { cli, home, path } = await makeProject({
      'mcp.config.cjs': `const { ToolError } = require('plain-mcp');
        module.exports = { name: 'a', version: '1', tools: [{ name: 'no', handler() { throw new ToolError('Sold out.'); } }] };`,
    });
    cpSync(home, path('node_modules/plain-mcp'), { recursive: true });
    expect(await cli(['call', 'no'])).to.deep.equal({ code: 1, stdout: '', stderr: 'Sold out.\n' });
    const { args } = JSON.parse((await cli(['connect', 'claude'])).stdout).mcpServers.a;
    expect(args[0]).to.include(path(join('node_modules', 'plain-mcp')));
  });
});

describe('the CLI tells in one line, without a stack, of', () => {
  const config = (text) => ({ 'mcp.config.js': text });
  const cases: [string, Record<string, string>, RegExp, string[]?][] = [
    ['no source', {}, /Name a config file or a folder/],
    ['a missing source', {}, /no file or folder named nope\.js/, ['list', 'nope.js']],
    ['a file without a config', config('export const a = 1;'), /mcp\.config\.js exports no config/],
    ['a bare definition', config("export default { name: 'a', handler() {} };"), /nothing made by defineTool/],
    ['a source before the name', config(''), /named add\. .*call NAME \[source\]/, ['call', 'mcp.config.js', 'add']],
    ['a misspelt key', config(configModule('tols: []')), /Did you mean "tools"\? \(mcp\.config\.js:4\)/],
    ['a syntax error', { ...config("import './a.js';"), 'a.js': '\n\nlet = = 1;' }, /Unexpected.*\(a\.js:3\)/],
    ['a syntax error in TypeScript', { 'mcp.config.ts': '\nlet a: = 1;' }, /\(mcp\.config\.ts:2\)/],
    ['a throw in TypeScript', { 'mcp.config.ts': "type A = 1;\n\nthrow Error('No.');" }, /No\. \(mcp\.config\.ts:3\)/],
    ['a missing package', config("import 'not-installed';"), /Cannot find package 'not-installed'/],
    ['a provider that fails', config(configModule("tools: [async () => { throw Error('Down.'); }]")), /Down\./],
    [
      'one name in two files',
      { 'mcp/a.js': toolModule('a'), 'mcp/b.js': toolModule('a') },
      /twice, in .*a\.js and .*b\.js/,
    ],
    ['a bad port', {}, /Give a number from 0 to 65535/, ['serve', '--port', 'http']],
    ['an unknown client', {}, /claude, cursor, vscode/, ['connect', 'emacs']],
  ];
  for (const [title, files, message, args = ['list']] of cases) {
    it(title, async () => {
      const { code, stdout, stderr } = await (await makeProject(files)).cli(args);
      expect(stderr)
        .to.match(/^error: .*\n$/)
        .and.match(message);
      expect({ code, stdout }).to.deep.equal({ code: 1, stdout: '' });
    });
  }

  it('import syntax in a CommonJS project', async () => {
    const { cli } = await makeProject({ 'package.json': '{ "type": "commonjs" }', ...config(configModule(HELLO)) });
    expect((await cli(['list'])).stderr).to.match(/error: .*Set "type": "module" in package\.json.*\n$/);
  });
});
