// `npm run test:package`. It needs the npm registry, so it is no part of `npm test`.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { build } from 'esbuild';
import { afterTest } from '../support/cleanup.js';
import { connect } from '../support/clients.js';
import { until } from '../support/wait.js';
import { undocumentedNames } from './doc-comments.js';
import { emptyFolder, gitUrl, install, manifest, pack, run, tool } from './install.js';

const ANSWERS = { required: ['a', 'b'], zod: '5', plain: '5', refuse: 'Sold out.' };
const ENTRY_POINTS = Object.keys(manifest.exports)
  .filter((path) => !path.endsWith('.json'))
  .map((path) => `plain-mcp${path.slice(1)}`);

// What users are told to put above CommonJS packages, such as Express, in an ES module.
const REQUIRE_IN_ESM = /--banner:js="(.*)"/.exec(readFileSync('docs/config.md', 'utf8'))![1];

const node = (folder, ...args) => run(folder, process.execPath, ...args);
const binIn = (folder) => join(folder, 'node_modules/.bin/plain-mcp');
const cli = (folder, ...args) => run(folder, binIn(folder), ...args);

function typeCheck(folder, ...args) {
  const options = '--noEmit --strict --allowJs --checkJs --module nodenext --target es2023 --types node';
  tool(folder, 'tsc', ...options.split(' '), ...args);
}

async function expectSum(options) {
  const { callTool } = await connect(options);
  expect((await callTool('add', { a: 2, b: 3 })).content[0].text).to.equal('5');
}

/** Gives the bundle's path, in a folder from which no node_modules can be found. */
async function bundle(entryPoint, format, name, banner?) {
  const outfile = join(emptyFolder(`${name} ${format}`), format === 'esm' ? 'out.mjs' : 'out.cjs');
  const options = { bundle: true, platform: 'node', logLevel: 'silent' } as const;
  const { warnings } = await build({ ...options, entryPoints: [entryPoint], outfile, format, banner });
  expect(warnings).to.deep.equal([]);
  return outfile;
}

let tarball;
before(() => (tarball = pack()));

describe('the tarball', () => {
  it('passes publint', () => tool('.', 'publint', 'run', '--strict', tarball));
  it('passes attw', () => tool('.', 'attw', '--profile', 'esm-only', tarball));
});

const INSTALLS: [string, () => string, string, string][] = [
  ['npm pack', () => tarball, 'express@5', 'zod@4'],
  ['npm pack', () => tarball, 'express@4', 'zod@3'],
  ['a git URL', gitUrl, 'express@5', 'zod@3'],
  ['npm pack', () => tarball, 'express@4', 'zod@4'],
];

for (const [origin, specifier, ...peers] of INSTALLS) {
  const title = `from ${origin}, with ${peers.join(' and ')}`;
  describe(title, () => {
    let folder;
    before(() => (folder = install(specifier(), ...peers)));

    for (const file of ['import.js', 'require.cjs']) {
      it(`serves a call from ${file}`, () => expect(JSON.parse(node(folder, file))).to.deep.equal(ANSWERS));
    }

    for (const format of ['esm', 'cjs']) {
      it(`serves a call from an esbuild bundle in ${format}`, async () => {
        const outfile = await bundle(
          join(folder, 'import.js'),
          format,
          title,
          format === 'esm' ? { js: REQUIRE_IN_ESM } : {},
        );
        expect(JSON.parse(node(join(outfile, '..'), outfile))).to.deep.equal(ANSWERS);
      });
    }

    it('serves a TypeScript config with the CLI', async () => {
      const child = spawn(binIn(folder), ['serve', '--port', '0'], { cwd: folder });
      afterTest(() => child.kill());
      let stderr = '';
      child.stderr.on('data', (chunk) => (stderr += chunk));
      await expectSum({ url: await until(() => /Serving at (\S+)/.exec(stderr)?.[1]) });
    });
  });
}

describe('with only zod beside it', () => {
  let folder;
  before(() => (folder = install(tarball, 'zod', '@types/node@20')));

  it('brings no optional peer', () => {
    const optional = [...Object.keys(manifest.peerDependenciesMeta), '@types/express'];
    expect(optional).to.include.members(['express', 'jose']);
    expect(optional.filter((name) => existsSync(join(folder, 'node_modules', name)))).to.deep.equal([]);
  });

  it('has types that check, and that infer arguments in plain JavaScript', () => {
    typeCheck(folder, 'mcp.config.ts', 'inferred.js');
  });

  it('runs the CLI, which says what serve lacks', async () => {
    expect(cli(folder, '--version')).to.equal(`${manifest.version}\n`);
    expect(cli(folder, 'call', 'add', 'a=2', 'b=3')).to.equal('5\n');
    expect(cli(folder, 'check')).to.equal('No problems.\n');
    expect(() => cli(folder, 'serve')).to.throw('npm install express');
    await expectSum({
      transport: 'stdio',
      transportOptions: JSON.parse(cli(folder, 'connect', 'claude')).mcpServers.sums,
    });
  });

  for (const format of ['esm', 'cjs']) {
    it(`serves stdio from an esbuild bundle in ${format}`, async () => {
      const outfile = await bundle(join(folder, 'stdio.js'), format, 'stdio');
      await expectSum({ transport: 'stdio', transportOptions: { args: [outfile] } });
    });
  }
});

describe('with every optional peer', () => {
  let folder, home;
  before(() => {
    folder = install(tarball, ...Object.keys(manifest.peerDependencies), '@types/node@20', '@types/express');
    home = join(folder, 'node_modules/plain-mcp');
  });

  it('loads no other package for the core or for stdio', () => {
    const loadedBy = (entryPoint) => JSON.parse(node(folder, 'loaded-packages.js', entryPoint));
    for (const entryPoint of ['plain-mcp', 'plain-mcp/stdio']) {
      expect(loadedBy(entryPoint)).to.deep.equal(['plain-mcp']);
    }
    expect(loadedBy('plain-mcp/express')).to.include('express').and.not.include('ajv');
  });

  it('gives the same names through import and require, for every entry point', () => {
    for (const entryPoint of ENTRY_POINTS) {
      const required = node(folder, '-p', `Object.keys(require('${entryPoint}')).join()`);
      expect(
        node(folder, '-e', `import('${entryPoint}').then((all) => console.log(Object.keys(all).join()))`),
      ).to.equal(required);
      expect(required.trim(), entryPoint).to.not.equal('');
    }
  });

  it('has declarations that check, with a doc comment on every public name', () => {
    const declarations = Object.values<any>(manifest.exports).flatMap(({ types }) => (types ? join(home, types) : []));
    typeCheck(folder, ...declarations);
    expect(undocumentedNames(folder, declarations)).to.deep.equal([]);
  });

  it('exports the types that a project needs for its own declarations', () => {
    typeCheck(folder, '--declaration', 'exported.ts');
  });

  it('uses every dependency that it declares', () => {
    const files = readdirSync(join(home, 'dist'), { recursive: true, encoding: 'utf8' }).filter((name) =>
      /\.c?[jt]s$/.test(name),
    );
    const code = files.map((name) => readFileSync(join(home, 'dist', name), 'utf8')).join('\n');
    const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
    expect(
      declared.filter((name) => !new RegExp(`(from |import\\(|require\\()["']${name}["'/]`).test(code)),
    ).to.deep.equal([]);
  });
});
