import { Readable } from 'node:stream';
import { expect } from 'chai';
import { image, resourceLink, result, text } from 'plain-mcp';
import { VERSIONS, speak } from '../support/speak.js';

const BYTES = Buffer.from('..abc').subarray(2);
const PICTURE = { type: 'image', data: 'YWJj', mimeType: 'image/png' };
const uri = 'note://7';
const block = (value) => ({ type: 'text', text: value });
const message = (content, role = 'user') => ({ role, content });
const cycle: any = {};
cycle.self = cycle;
class Money {
  #cents = 5;
  get cents() {
    return this.#cents;
  }
}

/** Stands for the value as JSON text. */
const DATA = Symbol('data');
const NOT_FOUND = Symbol('not found');
const NO_PROMPT = /A prompt must return/;
const NO_BLOCKS = /cannot return content blocks/;
const data = (value) => ({ value, tool: DATA, resource: DATA, prompt: NO_PROMPT });
const lost = (value, what) => ({ value, tool: what, resource: what, prompt: NO_PROMPT });

/** What each kind makes of a value: a result, or an unexpected error whose logged message matches. */
const RETURNS: Record<string, any> = {
  'a string': {
    value: 'Hi',
    tool: { content: [block('Hi')] },
    resource: { contents: [{ uri, mimeType: 'text/plain', text: 'Hi' }] },
    prompt: { messages: [message(block('Hi'))] },
  },
  'an empty string': {
    value: '',
    tool: { content: [block('')] },
    resource: { contents: [{ uri, mimeType: 'text/plain', text: '' }] },
  },
  nothing: { value: undefined, tool: { content: [] }, resource: NOT_FOUND, prompt: NO_PROMPT },
  null: { value: null, tool: DATA, resource: NOT_FOUND, prompt: NO_PROMPT },
  bytes: {
    value: BYTES,
    tool: /image\(\), audio\(\) or embeddedResource\(\)/,
    resource: { contents: [{ uri, mimeType: 'application/octet-stream', blob: 'YWJj' }] },
    prompt: NO_PROMPT,
  },
  'a block': {
    value: image(BYTES, 'image/png'),
    tool: { content: [PICTURE] },
    resource: NO_BLOCKS,
    prompt: { messages: [message(PICTURE)] },
  },
  'blocks and strings': {
    value: [text('a'), 'b', image('YWJj', 'image/png')],
    tool: { content: [block('a'), block('b'), PICTURE] },
    resource: NO_BLOCKS,
    prompt: { messages: [message(block('a')), message(block('b')), message(PICTURE)] },
  },
  'a message': { ...data(message('a', 'assistant')), prompt: { messages: [message(block('a'), 'assistant')] } },
  messages: {
    ...data([message(['a', PICTURE]), message('b', 'assistant')]),
    prompt: { messages: [message(block('a')), message(PICTURE), message(block('b'), 'assistant')] },
  },
  'a message with an unknown role': data(message('a', 'system')),
  "a tool's result": {
    ...data({ content: [PICTURE], _meta: { a: { b: [1] } } }),
    tool: { content: [PICTURE], _meta: { a: { b: [1] } } },
  },
  "a resource's result": {
    ...data({ contents: [{ uri, text: 'a' }], _meta: { a: { b: 1 } } }),
    resource: { contents: [{ uri, text: 'a' }], _meta: { a: { b: 1 } } },
  },
  "a prompt's result": {
    ...data({ description: 'D', messages: [message(PICTURE)], _meta: { a: 1 } }),
    prompt: { description: 'D', messages: [message(PICTURE)], _meta: { a: 1 } },
  },
  "a newer revision's result": {
    value: { content: [], contents: [{ uri, text: 'a' }], resultType: 'complete', ttlMs: 5, cacheScope: 'public' },
    tool: { content: [], contents: [{ uri, text: 'a' }] },
    resource: { content: [], contents: [{ uri, text: 'a' }] },
  },
  'result() with a key of its own': {
    value: result({ content: [], extra: 1 } as any),
    tool: { content: [], extra: 1 },
  },
  'a badly formed result()': {
    value: result({ content: 'a' } as any),
    tool: /needs "content"/,
    resource: /needs "contents"/,
    prompt: /needs "messages"/,
  },
  "another kind's result()": { value: result({ contents: [{ uri, text: 'a' }] }), tool: /needs "content"/ },
  'an error result': {
    value: { content: [block('No')], isError: true },
    tool: { content: [block('No')], isError: true },
  },
  'a badly formed error result': {
    value: { content: 'No', isError: true },
    tool: { content: [block('No')], isError: true },
  },
  'a result with null for what is absent': {
    value: { content: [{ ...block('a'), annotations: null }], isError: null, structuredContent: null, _meta: null },
    tool: { content: [block('a')] },
  },
  'a result with 1 for true': { value: { content: [], isError: 1 }, tool: { content: [], isError: true } },
  'a result whose content is one block': { value: { content: text('a') }, tool: { content: [block('a')] } },
  'a result with strings among its blocks': {
    value: { content: ['a', text('b')] },
    tool: { content: [block('a'), block('b')] },
  },
  'contents with a URL and nulls': {
    value: { contents: [{ uri: new URL(uri), text: 'a', blob: null, mimeType: null }], _meta: null },
    resource: { contents: [{ uri, text: 'a' }] },
  },
  'messages with a null description': {
    value: { description: null, messages: [message('a')] },
    prompt: { messages: [message(block('a'))] },
  },
  'a record with a null structuredContent': data({ id: 7, structuredContent: null }),
  'a stream': lost(Readable.from(['a']), /the stream/),
  'a web stream': lost({ body: new ReadableStream() }, /the stream at "body"/),
  'a record': data({ id: 7, at: new Date(0) }),
  'a record with a content field': data({ id: 7, content: [block('a')] }),
  'a record whose content is no blocks': data({ content: ['a'], contents: ['a'] }),
  'a record shaped like inputRequired': data({ resultType: 'input_required', requestState: 'a', inputRequests: {} }),
  zero: data(0),
  false: data(false),
  'a Map': lost({ rows: [new Map([[1, 2]])] }, /the Map at "rows\.0"/),
  'a Set': lost(new Set([1]), /the Set/),
  'a cycle': lost(cycle, /contains itself/),
  'a BigInt': lost({ id: 1n }, /BigInt at "id"/),
  NaN: lost({ mean: NaN }, /NaN at "mean"/),
  'a promise that nobody awaited': lost({ rows: Promise.resolve([]) }, /Promise at "rows"/),
  'an Error': lost(new Error('a'), /the Error/),
  'an instance with only private fields': lost({ price: new Money() }, /Money at "price"/),
};

const KINDS = {
  tool: { use: ({ call }) => call('it'), asData: (json) => ({ content: [block(json)] }) },
  resource: {
    use: ({ read }) => read(uri),
    asData: (json) => ({ contents: [{ uri, mimeType: 'application/json', text: json }] }),
  },
  prompt: { use: ({ prompt }) => prompt('it') },
};

for (const [kind, { use, asData }] of Object.entries<any>(KINDS)) {
  describe(`a ${kind} that returns`, () => {
    for (const [what, { value, [kind]: expected }] of Object.entries(RETURNS).filter(([, row]) => kind in row)) {
      it(what, async () => {
        for (const handler of [() => value, async () => value]) {
          const client = await speak({ [`${kind}s`]: [{ name: 'it', handler, ...(kind === 'resource' && { uri }) }] });
          const reply = await use(client);
          if (expected === NOT_FOUND) expect(reply.error).to.deep.include({ code: -32002, data: { uri } });
          else if (expected instanceof RegExp) {
            expect(kind === 'tool' ? reply.isError : reply.error.code === -32603).to.equal(true);
            expect(client.logged[0].err.message).to.match(expected);
          } else expect(reply).to.deep.equal(expected === DATA ? asData(JSON.stringify(value)) : expected);
        }
      });
    }
  });
}

describe('content helpers', () => {
  it('refuse text that is not base64, and a missing value', () => {
    expect(() => image('data:image/png;base64,YWJj', 'image/png')).to.throw('bare base64');
    expect(() => image('<svg/>', 'image/svg+xml')).to.throw('Buffer.from');
    expect(() => text(undefined)).to.throw(TypeError);
  });
});

describe('database rows', () => {
  const row = { uri, name: 'a', title: null, description: null, size: null, annotations: { priority: null } };

  for (const version of VERSIONS) {
    it(`put no null into content on ${version}`, async () => {
      const embedded = { type: 'resource', resource: { uri, text: 'a', mimeType: null }, _meta: null };
      const tools = [{ name: 'it', handler: () => [resourceLink(row), embedded] }];
      const { content } = await (await speak({ tools }, version)).call('it');
      expect(content).to.have.length(2);
      expect(JSON.stringify(content)).to.not.include('null');
    });
  }

  it("are listed with the protocol's types, and the template's defaults", async () => {
    const list = () => [
      { ...row, name: null, mimeType: undefined, passwordHash: 'secret' },
      { uri: new URL('note://8'), name: 8, title: 2026, size: 12n, mimeType: 'text/html' },
    ];
    const resources = [{ name: 'it', uriTemplate: 'note://{id}', mimeType: 'text/csv', list, handler: () => '' }];
    expect((await (await speak({ resources })).request('resources/list')).resources).to.deep.equal([
      { uri, name: uri, mimeType: 'text/csv', annotations: {} },
      { uri: 'note://8', name: '8', title: '2026', size: 12, mimeType: 'text/html' },
    ]);
  });
});
