import { expect } from 'chai';
import { text } from 'plain-mcp';
import { z } from 'zod';
import { VERSIONS, speak } from '../support/speak.js';

const NULLS = { title: null, description: null, icons: null, annotations: null, _meta: null };
const handler = () => 'Hello.';
const holding = (definition) => ({ list: () => [definition], find: () => definition });

describe('a definition made from a database row', () => {
  for (const version of VERSIONS) {
    it(`is listed and served without its null descriptions, on ${version}`, async () => {
      const { request, call, read, prompt } = await speak(
        {
          tools: holding({ name: 'a', ...NULLS, handler }),
          prompts: holding({ name: 'a', ...NULLS, handler }),
          resources: holding({ name: 'a', uri: 'note://a', mimeType: null, size: null, ...NULLS, handler }),
        },
        version,
      );
      expect((await request('tools/list')).tools[0]).to.have.keys('name', 'inputSchema');
      expect((await request('prompts/list')).prompts).to.deep.equal([{ name: 'a' }]);
      expect((await request('resources/list')).resources).to.deep.equal([{ name: 'a', uri: 'note://a' }]);
      expect((await call('a')).content[0].text).to.equal('Hello.');
      expect((await prompt('a')).messages[0].content.text).to.equal('Hello.');
      expect((await read('note://a')).contents[0].text).to.equal('Hello.');
    });
  }

  it('is not opened to all by a null guard', async () => {
    for (const key of ['scopes', 'visible']) {
      const { call, logged } = await speak({ tools: holding({ name: 'a', [key]: null, handler }) });
      expect(JSON.stringify(await call('a'))).to.not.include('Hello.');
      expect(logged[0].err.message).to.include(`"${key}" must be`);
    }
  });
});

describe("a repository's nextCursor", () => {
  const endingWith = (nextCursor) => ({
    tools: { list: () => ({ items: [{ name: 'a', handler }], nextCursor }), find: () => undefined },
  });

  it('ends the list when it is empty or false', async () => {
    for (const nextCursor of ['', false, null]) {
      expect(await (await speak(endingWith(nextCursor))).pages('tools/list')).to.deep.equal([['a']]);
    }
  });

  it('is an error when it would not survive as text', async () => {
    for (const nextCursor of [new Date(1234), { id: 1 }]) {
      const { request, logged } = await speak(endingWith(nextCursor));
      expect(await request('tools/list')).to.have.property('error');
      expect(logged[0].err.message).to.include('nextCursor must be');
    }
  });
});

describe('a completer that reads a table', () => {
  async function completeWith(values) {
    const input = z.object({ id: z.string() });
    const { request, logged } = await speak({
      prompts: [{ name: 'p', input, complete: { id: () => values }, handler }],
    });
    const params = { ref: { type: 'ref/prompt', name: 'p' }, argument: { name: 'id', value: '' } };
    return (await request('completion/complete', params)).completion ?? logged[0].err.message;
  }

  it('has its nulls left out, and its numbers sent as text', async () => {
    expect(await completeWith(['a', null, 2])).to.deep.equal({ values: ['a', '2'], total: 2, hasMore: false });
  });

  it('fails if it gives whole rows', async () => {
    expect(await completeWith([{ id: 'a' }])).to.include('array of strings');
  });
});

describe("a tool's result", () => {
  const contentOf = async (value) =>
    (await (await speak({ tools: [{ name: 'a', handler: () => value }] })).call('a')).content;

  it("is data when a row has nulls under a result's keys", async () => {
    const row = { id: 1, content: [], structuredContent: null, isError: null };
    expect(await contentOf(row)).to.deep.equal([{ type: 'text', text: JSON.stringify(row) }]);
  });

  it('leaves out the blocks that a condition skipped', async () => {
    expect(await contentOf([text('a'), null, false])).to.deep.equal([{ type: 'text', text: 'a' }]);
  });
});
