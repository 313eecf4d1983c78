import { renameSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import { connect } from '../../support/clients.js';
import { configModule, makeProject, toolModule } from '../../support/project.js';
import { until } from '../../support/wait.js';
import { modern, openSession } from '../../support/wire.js';

const LOADS_FOLDER = configModule(
  "...(await loadDefinitions(new URL('./defs', import.meta.url)))",
  "import { loadDefinitions } from 'plain-mcp/load';",
);

async function watch(files) {
  const project = await makeProject(files);
  const server = project.serve('--watch');
  const url = await server.url();
  const { client, callTool } = await connect({ url });
  /** Makes a change, and gives the line in which the CLI reports on it. */
  async function save(change) {
    const before = server.output.stderr.length;
    if (typeof change === 'function') change();
    else for (const [name, text] of Object.entries(change)) project.write(name, text);
    return until(() => /^(Reloaded|Kept).*/m.exec(server.output.stderr.slice(before))?.[0]);
  }
  const text = async (name) => (await callTool(name)).content[0].text;
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { ...project, url, save, text, names };
}

describe('plain-mcp serve --watch', () => {
  it('tells connected clients of both eras of a save, even for the first entry of a list', async () => {
    const { url, save, text } = await watch({
      'mcp.config.js': configModule("tools: [{ name: 'a', handler: () => 1 }]"),
    });
    const notifications = { toolsListChanged: true, promptsListChanged: true };
    const streams = [
      await (await openSession(url)).get(),
      await modern(url, 'subscriptions/listen', { notifications }),
    ];
    await save({
      'mcp.config.js': configModule(
        "tools: [{ name: 'a', handler: () => 2 }], prompts: [{ name: 'p', handler: () => '' }]",
      ),
    });
    for (const stream of streams) {
      for (const list of ['tools', 'prompts']) {
        await stream.next(({ method }) => method === `notifications/${list}/list_changed`);
      }
    }
    expect(await text('a')).to.equal('2');
  });

  const dependencies: [string, string, (word: string) => string][] = [
    ['word.ts', "export { word } from './word.js';", (word) => `export const word: string = '${word}';`],
    ['word.json', "export { default as word } from './word.json' with { type: 'json' };", (word) => `"${word}"`],
    ['inner.cjs', "export { default as word } from './outer.cjs';", (word) => `module.exports = '${word}';`],
  ];
  for (const [file, reexport, contents] of dependencies) {
    it(`follows ${file}, which a definition imports through another file`, async () => {
      const { save, text, write, path } = await watch({
        'mcp/a.js': `import { word } from '../lib/between.ts';\n${toolModule('a', '() => word')}`,
        'lib/between.ts': reexport,
        'lib/outer.cjs': "module.exports = require('./inner.cjs');",
        [`lib/${file}`]: contents('one'),
      });
      await save({ [`lib/${file}`]: contents('two') });
      expect(await text('a')).to.equal('two');
      // As editors save: into another file, which then takes its place.
      await save(() => {
        write('lib/draft.tmp', contents('three'));
        renameSync(path('lib/draft.tmp'), path(`lib/${file}`));
      });
      expect(await text('a')).to.equal('three');
    });
  }

  it('keeps the state of files that did not change', async () => {
    const counting = (label) =>
      `import { state } from '../state.js';\n${toolModule('a', `() => '${label}' + ++state.count`)}`;
    const { save, text } = await watch({
      'state.js': 'export const state = { count: 0 };',
      'mcp/a.js': counting('old'),
    });
    expect(await text('a')).to.equal('old1');
    await save({ 'mcp/a.js': counting('new') });
    expect(await text('a')).to.equal('new2');
  });

  it('follows files that come and go in a folder that the config loads, and in new folders under it', async () => {
    const { save, names, path } = await watch({ 'mcp.config.js': LOADS_FOLDER, 'defs/a.js': toolModule('a') });
    await save({ 'defs/new/b.ts': toolModule('b') });
    await save({ 'defs/new/c.js': toolModule('c') });
    expect(await names()).to.deep.equal(['a', 'b', 'c']);
    await save(() => rmSync(path('defs/a.js')));
    expect(await names()).to.deep.equal(['b', 'c']);
  });

  it('keeps the old definitions through broken saves, and takes the save that mends them', async () => {
    const { save, names, text } = await watch({
      'mcp.config.js': LOADS_FOLDER,
      'defs/a.js': toolModule('a'),
      'defs/b.js': toolModule('b'),
    });
    const broken: [string, RegExp][] = [
      ['export default {', /defs\/a\.js:1/],
      [toolModule('b'), /defined twice/],
      [toolModule('a', undefined, 'nonsense: 1'), /unknown key "nonsense"/],
      [`import { word } from '../later.js';\n${toolModule('a', '() => word')}`, /Cannot find module/],
    ];
    for (const [contents, reason] of broken) {
      expect(await save({ 'defs/a.js': contents }))
        .to.match(/^Kept the old definitions/)
        .and.match(reason);
      expect([await names(), await text('a')]).to.deep.equal([['a', 'b'], 'a']);
    }
    await save({ 'later.js': "export const word = 'mended';" });
    expect(await text('a')).to.equal('mended');
  });

  it('names the config keys that a save cannot change', async () => {
    const { save } = await watch({ 'mcp.config.js': configModule('limits: { depth: 9 }, onRootsChanged() {}') });
    const line = await save({
      'mcp.config.js': configModule('limits: { depth: 9 }, onRootsChanged() {}, pageSize: 2'),
    });
    expect(line).to.equal('Reloaded the definitions. Restart to apply: pageSize.');
  });

  it('is not held up by a module that was broken from the start', async () => {
    const { save, names } = await watch({ 'mcp/a.js': 'throw 1;', 'mcp/b.js': toolModule('b') });
    await save({ 'mcp/b.js': toolModule('c') });
    expect(await names()).to.deep.equal(['c']);
  });
});
