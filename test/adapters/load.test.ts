import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { ConfigError } from 'plain-mcp';
import { loadDefinitions } from 'plain-mcp/load';
import { testClient, textOf } from 'plain-mcp/testing';
import { afterTest } from '../support/cleanup.js';
import { rejection } from '../support/wait.js';

const IMPORTS = `import { defineCompletion, definePrompt, defineResource, defineTool, group } from '${pathToFileURL('lib/index.ts')}';`;
const tool = (name) => `defineTool({ name: '${name}', handler: () => '${name}' })`;
const resource = (name, uri) => `defineResource({ name: '${name}', uri: '${uri}', handler: () => '' })`;
const names = (definitions) => definitions.map(({ name }) => name);

function folderOf(files) {
  mkdirSync('.cache', { recursive: true });
  const folder = mkdtempSync('.cache/load #');
  afterTest(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), name.endsWith('.cjs') ? text : `${IMPORTS}\n${text}`);
  }
  return folder;
}

describe('loadDefinitions', () => {
  it('sorts exports into the lists of a config, and passes over all else', async () => {
    const definitions = await loadDefinitions(
      folderOf({
        'a.js': `export default ${tool('a')}; export const limit = 5, helper = () => { throw 1; }, user = { name: 'x' };`,
        'b.ts': `export const all = [${resource('r', 'r://1')}, [definePrompt({ name: 'p', handler: () => '' })]];`,
        'c.mjs': "export const c = defineCompletion({ prompt: 'p', argument: 'x', handler: () => [] });",
        'd.js': `export default { d: ${tool('d')} };`,
      }),
    );
    const { tools, resources, prompts, completions } = definitions;
    expect([names(tools), names(resources), names(prompts), completions.length]).to.deep.equal([
      ['a', 'd'],
      ['r'],
      ['p'],
      1,
    ]);
    const client = await testClient({ name: 'a', version: '1', ...definitions });
    afterTest(client.close);
    expect(textOf(await client.callTool('d'))).to.equal('d');
  });

  it('goes by path and then by export, however long each module takes, from a path or a URL', async () => {
    const folder = folderOf({
      'z.js': `export default ${tool('5')};`,
      'b/c.js': `export const y = ${tool('4')}, x = ${tool('3')};`,
      'a.js': `await new Promise((resolve) => setTimeout(resolve, 20)); export default ${tool('2')};`,
      'Z/a.js': `export default ${tool('1')};`,
    });
    for (const given of [folder, pathToFileURL(folder), pathToFileURL(folder).href]) {
      expect(names((await loadDefinitions(given)).tools)).to.deep.equal(['1', '2', '3', '4', '5']);
    }
  });

  it("takes a group's definitions with its prefix and scopes", async () => {
    const folder = folderOf({
      'a.js': `export default group({ prefix: 'admin_', scopes: ['admin'] }, [${tool('ban')}]);`,
    });
    expect((await loadDefinitions(folder)).tools[0]).to.deep.include({ name: 'admin_ban', scopes: ['admin'] });
  });

  it('imports no tests, declarations, hidden files or packages, and survives a link that loops', async () => {
    const ignored = [
      'a.test.js',
      'a.spec.ts',
      'a.d.ts',
      '.a.js',
      '.git/a.js',
      'node_modules/a.js',
      '__tests__/a.js',
      'a.md',
    ];
    const folder = folderOf(
      Object.fromEntries([...ignored, 'kept.js'].map((name) => [name, `export default ${tool(name)};`])),
    );
    symlinkSync(resolve(folder), join(folder, 'loop'), 'junction');
    expect(names((await loadDefinitions(folder)).tools)).to.deep.equal(['kept.js']);
  });

  it('logs a module that fails with its path, and loads the rest', async () => {
    const folder = folderOf({
      'a.js': 'export default {',
      'b.js': `export default ${tool('b')};`,
      'c.cjs': "throw Error('No key.');",
    });
    const logged = [];
    const logger = { ...console, error: (fields) => logged.push(fields) };
    expect(names((await loadDefinitions(folder, { logger })).tools)).to.deep.equal(['b']);
    expect(logged.map(({ file }) => file)).to.deep.equal([resolve(folder, 'a.js'), resolve(folder, 'c.cjs')]);
    expect(logged[1].err.message).to.equal('No key.');
  });

  for (const [title, first, second] of [
    ['two tools with one name', tool('a'), tool('a')],
    ['two resources with one name', resource('a', 'r://1'), resource('a', 'r://2')],
    ['two resources with one URI', resource('a', 'r://1'), resource('b', 'r://1')],
  ]) {
    it(`names both files of ${title}`, async () => {
      const error = await rejection(
        loadDefinitions(folderOf({ 'a.js': `export default ${first};`, 'b.js': `export default ${second};` })),
      );
      expect(error).to.be.instanceOf(ConfigError);
      expect(error.message).to.match(/twice, in .*a\.js and .*b\.js/);
    });
  }

  it('counts a re-export once, and lets a prompt have the name of a tool', async () => {
    const { tools, prompts } = await loadDefinitions(
      folderOf({
        'a.js': `export const a = ${tool('a')}, p = definePrompt({ name: 'a', handler: () => '' }); export default a;`,
        'index.js': "export * from './a.js';",
      }),
    );
    expect([names(tools), names(prompts)]).to.deep.equal([['a'], ['a']]);
  });

  it('refuses a folder that is not there', async () => {
    expect((await rejection(loadDefinitions('nowhere'))).message).to.include(`${resolve('nowhere')} is not a folder`);
  });
});
