import { expect } from 'chai';
import fc from 'fast-check';
import { InMemoryToolRepository } from 'plain-mcp';
import { speak } from '../support/speak.js';

const handler = () => '';
const tool = (name, keys = {}) => ({ name, handler, ...keys });
const fixed = (uri) => ({ name: uri, uri, handler });
const template = (scheme, ids, keys = {}) => ({
  name: scheme,
  uriTemplate: `${scheme}://{id}`,
  list: async () => ids.map((id) => ({ uri: `${scheme}://${id}` })),
  handler,
  ...keys,
});

describe('paging', () => {
  it('is off by default, and lists are in key order', async () => {
    const { pages } = await speak({ tools: ['c', 'a', 'b'].map((name) => tool(name)) });
    expect(await pages('tools/list')).to.deep.equal([['a', 'b', 'c']]);
  });

  it('ends without an empty page, for each list', async () => {
    const names = ['a', 'b', 'c', 'd'];
    const tools = names.map((name) => tool(name));
    const resources = names.flatMap((name) => [
      { ...fixed(`${name}://x`), name },
      template(name, [], { list: undefined }),
    ]);
    const { pages } = await speak({ tools, prompts: tools, resources, pageSize: 2 });
    for (const list of ['tools', 'prompts', 'resources', 'resources/templates']) {
      expect(await pages(`${list}/list`)).to.deep.equal([
        ['a', 'b'],
        ['c', 'd'],
      ]);
    }
  });

  it('shows each lasting, visible entry once, whatever is added and removed between pages', async () => {
    const name = fc.constantFrom(...'abcdefghijkl'.split(''));
    const names = fc.uniqueArray(name, { size: 'max', maxLength: 12 });
    const property = fc.asyncProperty(
      names,
      names,
      fc.array(name),
      fc.integer({ min: 1, max: 4 }),
      async (initial, hidden, toggles, pageSize) => {
        const make = (key) => tool(key, hidden.includes(key) ? { visible: async () => false } : {});
        const tools = new InMemoryToolRepository(initial.map(make));
        const waiting = [...toggles];
        const toggle = () => waiting.splice(0, 2).forEach((key) => tools.remove(key) || tools.add(make(key)));
        const found = await (await speak({ tools, pageSize })).pages('tools/list', 'name', toggle);

        const shown = found.flat();
        expect(shown).to.deep.equal([...new Set<string>(shown)].sort());
        expect(shown).to.include.members(initial.filter((key) => !toggles.includes(key) && !hidden.includes(key)));
        expect(shown.filter((key) => hidden.includes(key))).to.deep.equal([]);
        expect(found.slice(0, -1).filter((page) => page.length !== pageSize)).to.deep.equal([]);
      },
    );
    await fc.assert(property, { seed: 2024, numRuns: 60 });
  });

  it('names no hidden entry in a cursor', async () => {
    const tools = ['a', 'b-secret', 'c-secret', 'd', 'e'].map((name) =>
      tool(name, { visible: () => name.length === 1 }),
    );
    const { nextCursor } = await (await speak({ tools, pageSize: 2 })).request('tools/list');
    expect(Buffer.from(nextCursor, 'base64url').toString()).to.include('"d"').and.not.include('secret');
  });

  it('gives no cursor where only hidden entries are left', async () => {
    let isShown = false;
    const { pages } = await speak({ tools: [tool('a'), tool('b', { visible: () => isShown })], pageSize: 1 });
    expect(await pages('tools/list')).to.deep.equal([['a']]);
    isShown = true;
    expect(await pages('tools/list')).to.deep.equal([['a'], ['b']]);
  });

  it('takes a cursor to another server with the same definitions, but not to another list', async () => {
    const config = { tools: [tool('a'), tool('b')], prompts: [], pageSize: 1 };
    const { nextCursor } = await (await speak(config)).request('tools/list');
    const { request } = await speak(config);
    expect((await request('tools/list', { cursor: nextCursor })).tools[0].name).to.equal('b');
    for (const cursor of [nextCursor, 'nonsense', '', 5, {}]) {
      expect((await request('prompts/list', { cursor })).error.code).to.equal(-32602);
    }
  });
});

describe("a template's list", () => {
  const resources = [fixed('z://1'), fixed('z://2'), template('a', [2, 1]), template('b', [1])];

  for (const pageSize of [undefined, 1, 2, 3, 5]) {
    it(`follows the fixed resources, with a page size of ${pageSize}`, async () => {
      const found = await (await speak({ resources, pageSize })).pages('resources/list', 'uri');
      expect(found.flat()).to.deep.equal(['z://1', 'z://2', 'a://1', 'a://2', 'b://1']);
      expect(found).to.have.length(Math.ceil(5 / (pageSize ?? 5)));
    });
  }

  it("is asked each time, and takes the template's type and the URI as defaults", async () => {
    const ids = [];
    const { request } = await speak({ resources: [template('a', ids, { mimeType: 'text/csv' })] });
    expect((await request('resources/list')).resources).to.deep.equal([]);
    ids.push(1);
    expect((await request('resources/list')).resources).to.deep.equal([
      { uri: 'a://1', name: 'a://1', mimeType: 'text/csv' },
    ]);
  });

  it('is kept from callers who cannot see or read the template', async () => {
    const guarded = [
      template('a', [1], { visible: () => false }),
      template('b', [1], { scopes: ['read'] }),
      template('c', [1]),
    ];
    const { pages } = await speak({ resources: guarded }, undefined, { auth: { subject: 'ada', scopes: [] } });
    expect(await pages('resources/list', 'uri')).to.deep.equal([['c://1']]);
  });

  it('fails the request if it gives anything but { uri } objects', async () => {
    const { request, logged } = await speak({ resources: [template('a', [], { list: () => ['a://1'] })] });
    expect((await request('resources/list')).error.code).to.equal(-32603);
    expect(logged[0].err.message).to.equal('"list" of "a" must give { uri } objects.');
  });
});
