import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { expect } from 'chai';
import { CONFIG_KEYS } from '../../lib/config/check.js';
import { DEFAULT_LIMITS } from '../../lib/config/limits.js';

const missingFrom = (page, names) => {
  const text = readFileSync(page, 'utf8');
  return names.filter((name) => !text.includes(`\`${name}\``));
};

describe('the reference pages', () => {
  it('name every config key', () => {
    expect(missingFrom('docs/config.md', CONFIG_KEYS)).to.deep.equal([]);
  });

  it('name every limit', () => {
    expect(missingFrom('docs/limits.md', Object.keys(DEFAULT_LIMITS))).to.deep.equal([]);
  });

  it('name every folder of the core, and only source files that exist', () => {
    const folders = readdirSync('lib').filter((name) => !name.includes('.'));
    expect(
      missingFrom(
        'docs/architecture.md',
        folders.map((name) => `lib/${name}`),
      ),
    ).to.deep.equal([]);
    const paths = readFileSync('docs/architecture.md', 'utf8').match(/(?<=`)(lib|middleware|adapters)\/[^`]*/g)!;
    expect(paths.filter((path) => !existsSync(path))).to.deep.equal([]);
  });

  it('name every entry point', () => {
    const paths = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).exports);
    const entries = paths.filter((path) => !path.endsWith('.json')).map((path) => path.replace('.', 'plain-mcp'));
    expect(missingFrom('docs/config.md', entries)).to.deep.equal([]);
  });
});
