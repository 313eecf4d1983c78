import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { scope, type } from 'arktype';
import { expect } from 'chai';
import { result, text } from 'plain-mcp';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod3';
import { inEachLibrary } from '../support/libraries.js';
import { VERSIONS, speak } from '../support/speak.js';
import { MODERN } from '../support/wire.js';

async function run(output, value, version?) {
  const { call, request, logged } = await speak({ tools: [{ name: 'tool', output, handler: () => value }] }, version);
  return { reply: await call('tool'), schema: (await request('tools/list')).tools[0].outputSchema, logged };
}

const SHOWN = { id: 'a', teams: [{ name: 'red' }] };
const ROW = { id: 'a', passwordHash: 'secret', teams: [{ name: 'red', key: 'secret' }] };

class User {
  passwordHash = 'secret';
  teams = ROW.teams;
  get id() {
    return 'a';
  }
  toJSON() {
    return ROW;
  }
}

const WAYS = {
  data: ROW,
  'an instance': new User(),
  structuredContent: { structuredContent: ROW },
  'a result with its own text copy': result({ content: [text(JSON.stringify(ROW, null, 2))], structuredContent: ROW }),
};

describe('with an output, only the parsed value leaves', () => {
  for (const [library, user] of inEachLibrary('user')) {
    for (const [way, value] of Object.entries(WAYS)) {
      it(`with ${library}, returned as ${way}`, async () => {
        for (const version of ['2024-11-05', MODERN]) {
          const { reply } = await run(user, value, version);
          expect(JSON.stringify(reply)).to.not.include('secret');
          expect(reply.content.map((block) => JSON.parse(block.text))).to.deep.equal([SHOWN]);
          expect(reply.structuredContent).to.deep.equal(version === MODERN ? SHOWN : undefined);
        }
      });
    }

    it(`with ${library}, and a value that does not fit is an error`, async () => {
      const { reply, logged } = await run(user, { ...ROW, id: 7 });
      expect(reply).to.have.keys('content', 'isError');
      expect(logged[0].err.message).to.match(/does not fit "output":\n- id: /);
    });
  }

  it("without the fields of a union's other branches", async () => {
    const branch = (role, more) => ({ type: 'object', properties: { role: { const: role }, ...more } });
    const output = { type: 'object', anyOf: [branch('guest', {}), branch('admin', { key: { type: 'string' } })] };
    expect((await run(output, { role: 'guest', key: 'a' })).reply.structuredContent).to.deep.equal({ role: 'guest' });
  });

  const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
  const STRING = { type: 'string' };
  const UNTAGGED = {
    arktype: type({ id: 'string', at: 'Date' }).or({ at: 'Date', level: 'number >= 5', key: 'string' }),
    'JSON Schema': {
      anyOf: [object({ id: STRING, at: STRING }), { $ref: '#/components/a~1b%20c' }],
      components: { 'a/b c': object({ at: STRING, level: { type: 'number', minimum: 5 }, key: STRING }) },
    },
  };
  for (const [library, output] of Object.entries(UNTAGGED)) {
    it(`without the fields of a branch that the value does not fit, with ${library}`, async () => {
      const sent = async (more) =>
        (await run(output, { id: 'a', at: new Date(0), ...more }, MODERN)).reply.structuredContent;
      const shown = { id: 'a', at: '1970-01-01T00:00:00.000Z' };
      for (const level of [undefined, 'high', 4]) expect(await sent({ level, key: 'k' })).to.deep.equal(shown);
      expect(await sent({ level: 5, key: 'k', hash: 'h' })).to.deep.equal({ ...shown, level: 5, key: 'k' });
    });
  }

  it('but with every field of a branch that arktype passes and JSON Schema would not', async () => {
    const output = type({ 'error?': 'string' }).or({ rows: 'object', sign: 'string >= 2' });
    const value = { rows: [1], sign: '😀' };
    expect((await run(output, value, MODERN)).reply.structuredContent).to.deep.equal(value);
  });

  it('and of a branch with a $dynamicRef', async () => {
    const next = { anyOf: [object({ end: STRING }), object({ inner: { $dynamicRef: '#node' } })] };
    const output = { ...object({ id: STRING, next }), required: ['id'], $dynamicAnchor: 'node' };
    const value = { id: 'a', next: { inner: { id: 'b' }, end: 'c' } };
    expect((await run(output, value)).reply.structuredContent).to.deep.equal(value);
  });

  it('at any depth of a recursive union', async () => {
    const { reply } = scope({
      node: 'and | or | leaf',
      and: { arg: 'node', type: "'and'" },
      or: { arg: 'node', type: "'or'" },
      leaf: { type: "'leaf'" },
      reply: [{ tree: 'node' }, '|', { error: 'string' }],
    }).export();
    const nest = (depth, more) => (depth ? { arg: nest(depth - 1, more), type: 'or', ...more } : { type: 'leaf' });
    const sent = await run(reply, { tree: nest(40, { key: 'k' }) }, MODERN);
    expect(sent.reply.structuredContent).to.deep.equal({ tree: nest(40, {}) });
  });

  it('also where the branches are lists, or one is a record', async () => {
    const listOf = (items) => ({ type: 'array', items });
    const output = object({
      'a/list %': { anyOf: [listOf(object({ id: STRING })), listOf(object({ key: STRING, role: STRING }))] },
      one: { anyOf: [object({ id: STRING }), { type: 'object', additionalProperties: { type: 'number' } }] },
    });
    const row = { id: 'a', key: 'k' };
    const { reply } = await run(output, { 'a/list %': [row], one: row });
    expect(reply.structuredContent).to.deep.equal({ 'a/list %': [{ id: 'a' }], one: { id: 'a' } });
  });

  const user = { type: 'object', properties: { id: { type: 'string' } } };
  const referring = ($ref, $defs) => ({ type: 'object', properties: { owner: { $ref } }, $defs });
  const INDIRECT = {
    'an encoded pointer': referring('#/$defs/Row%3CUser%3E', { 'Row<User>': user }),
    'an $id': referring('User', { user: { ...user, $id: 'User' } }),
    'an $anchor': referring('#user', { user: { ...user, $anchor: 'user' } }),
    patternProperties: { type: 'object', patternProperties: { '^(.*)$': user } },
  };
  for (const [way, output] of Object.entries(INDIRECT)) {
    it(`with a JSON Schema that reaches a field through ${way}`, async () => {
      expect((await run(output, { owner: ROW })).reply.structuredContent).to.deep.equal({ owner: { id: 'a' } });
    });
  }

  it('also when its own isError field makes it an error', async () => {
    const { reply } = await run(z.object({ id: z.string(), isError: z.boolean() }), { ...ROW, isError: true });
    expect(reply).to.deep.equal({ content: [{ type: 'text', text: '{"id":"a","isError":true}' }], isError: true });
  });

  it('also when what is dropped is not JSON', async () => {
    const { reply } = await run(z.object({ id: z.string() }), { structuredContent: { id: 'a', rowId: 1n } });
    expect(reply.structuredContent).to.deep.equal({ id: 'a' });
  });
});

describe('structured output', () => {
  const tree = z.lazy(() => z.array(z.union([z.int(), tree])));
  const either = z.union([z.object({ b: z.int() }), z.object({ c: z.int() })]);
  const ROOTS: Record<string, [unknown, unknown]> = {
    'an array': [z.array(z.string()), ['a']],
    zero: [z.number(), 0],
    false: [z.boolean(), false],
    'an empty string': [z.string(), ''],
    null: [z.object({}).nullable(), null],
    'a recursive array': [tree, [1, [2, [3]]]],
    'an intersection': [z.object({ a: z.int() }).describe('A.').and(either), { a: 1, b: 2 }],
    'a JSON Schema with references': [
      { type: 'array', items: { $ref: '#/$defs/n' }, $defs: { n: { type: 'integer' } } },
      [1],
    ],
  };
  for (const [root, [output, value]] of Object.entries(ROOTS)) {
    it(`of ${root} is absent, wrapped or bare by revision, and fits what is advertised`, async () => {
      const expected = [undefined, undefined, { result: value }, { result: value }, value];
      for (const [index, version] of VERSIONS.entries()) {
        const { reply, schema } = await run(output, value, version);
        expect(reply.content).to.deep.equal([{ type: 'text', text: JSON.stringify(value) }]);
        expect(reply.structuredContent).to.deep.equal(expected[index]);
        if (expected[index] === undefined) expect(schema).to.equal(undefined);
        else expect(new Ajv2020({ strict: false }).validate(schema, reply.structuredContent), version).to.equal(true);
      }
    });
  }

  it('fits what is advertised when a pattern has flags, which JSON Schema lacks', async () => {
    const outputs = [
      ...[z, z3].flatMap((zod: any) => [
        zod.object({ color: zod.string().regex(/^#[a-f]+$/i) }),
        zod.object({ color: zod.string().regex(/^#/).regex(/ab/i) }),
      ]),
      toStandardJsonSchema(v.object({ color: v.pipe(v.string(), v.regex(/^#[a-f]+$/i)) })),
    ];
    for (const output of outputs) {
      const { reply, schema } = await run(output, { color: '#ABC' });
      expect(new Ajv2020().validate(schema, reply.structuredContent), JSON.stringify(schema)).to.equal(true);
    }
  });

  it('fits what is advertised when a field that takes anything is undefined', async () => {
    const outputs = [
      ...[z, z3].flatMap((zod: any) =>
        [zod.unknown(), zod.any().nullable(), zod.string().or(zod.undefined())].map((data) =>
          zod.object({ id: zod.string(), data }),
        ),
      ),
      toStandardJsonSchema(v.object({ id: v.string(), data: v.unknown() })),
      type({ id: 'string', data: 'unknown' }),
    ];
    for (const output of outputs) {
      const { reply, schema } = await run(output, { id: 'a', data: undefined });
      expect([reply.structuredContent, schema.required], JSON.stringify(schema)).to.deep.equal([{ id: 'a' }, ['id']]);
    }
  });

  it('has its defaults filled in, and its dates as strings', async () => {
    const { reply } = await run(z.object({ at: z.date(), tags: z.array(z.string()).default([]) }), { at: new Date(0) });
    expect(reply.structuredContent).to.deep.equal({ at: '1970-01-01T00:00:00.000Z', tags: [] });
  });

  it("keeps the handler's own content, and adds the data as text only where it would be lost", async () => {
    const value = { content: [text('Found.')], structuredContent: { id: 1 } };
    const textsOn = async (version) => (await run(undefined, value, version)).reply.content.map((block) => block.text);
    expect(await textsOn('2025-03-26')).to.deep.equal(['Found.', '{"id":1}']);
    expect(await textsOn('2025-06-18')).to.deep.equal(['Found.']);
  });

  it('is left off an error result', async () => {
    const { reply } = await run(z.object({ id: z.int() }), {
      content: [text('No.')],
      structuredContent: {},
      isError: true,
    });
    expect(reply).to.deep.equal({ content: [{ type: 'text', text: 'No.' }], isError: true });
  });

  it('may be a record whose only field is content', async () => {
    const { reply } = await run(z.object({ content: z.array(z.string()) }), { content: [] });
    expect(reply.structuredContent).to.deep.equal({ content: [] });
  });
});
