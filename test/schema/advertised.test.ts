import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect } from 'chai';
import { defineTool } from 'plain-mcp';
import * as v from 'valibot';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod3';
import { inEachLibrary } from '../support/libraries.js';
import { speak, toolTaking } from '../support/speak.js';

const fits = (schema, value) => new Ajv2020({ strict: false }).validate(schema, value);
const define = (keys) => () => defineTool({ name: 'tool', handler: () => '', ...keys });

describe('the advertised schema', () => {
  it('is whole for every library, side by side in one server', async () => {
    const tools = inEachLibrary('search').map(([name, input]) => ({ name, input, handler: () => '' }));
    const listed = (await (await speak({ tools })).request('tools/list')).tools;
    expect(listed).to.have.length(6);
    for (const { name, inputSchema } of listed) {
      expect(inputSchema, name).to.deep.include({ type: 'object', required: ['query'] });
      expect(inputSchema).to.not.have.any.keys('$schema', 'additionalProperties');
      expect(inputSchema.properties).to.have.keys('query', 'limit', 'dryRun', 'order', 'filter');
      expect(inputSchema.properties.limit).to.include({ type: 'integer', default: 10 });
    }
  });

  for (const [library, action] of inEachLibrary('action')) {
    it(`has an object root for a union, with ${library}`, async () => {
      const { advertised } = await toolTaking(action);
      expect(advertised).to.have.keys('type', 'properties', 'required');
      expect(advertised.required).to.have.members(['kind', 'size']);
      expect(advertised.properties.kind.enum).to.have.members(['list', 'delete']);
    });
  }

  for (const [library, zod] of Object.entries<any>({ 'zod 4': z, 'zod 3': z3 })) {
    it(`has an object root for an intersection, with ${library}`, async () => {
      const { advertised } = await toolTaking(zod.object({ a: zod.string() }).and(zod.object({ b: zod.string() })));
      expect(advertised).to.deep.include({ type: 'object', required: ['a', 'b'] });
    });

    it(`has shared schemas inlined, with ${library}`, async () => {
      const bare = zod.object({ city: zod.string() });
      const address = bare.meta?.({ id: 'Address' }) ?? bare;
      const { advertised } = await toolTaking(zod.object({ from: address, to: zod.array(address) }));
      expect(JSON.stringify(advertised)).to.not.match(/\$ref|\$defs|Address/);
      expect(advertised.properties.to.items).to.deep.equal(advertised.properties.from);
    });

    it(`keeps recursion as a reference that resolves, with ${library}`, async () => {
      const tree = zod.lazy(() => zod.object({ size: zod.number(), children: zod.array(tree) }));
      const node = (size, ...children) => ({ size, children });
      for (const [input, wrap] of [
        [tree, (root) => root],
        [zod.object({ root: tree }), (root) => ({ root })],
      ]) {
        const { advertised, send } = await toolTaking(input);
        expect(fits(advertised, wrap(node(1, node(2, node(3)))))).to.equal(true);
        expect(fits(advertised, wrap(node(1, node(2, node('x')))))).to.equal(false);
        expect((await send(wrap(node(1, node(2, node('3')))))).args).to.deep.equal(wrap(node(1, node(2, node(3)))));
      }
    });

    it(`has tuples in the 2020-12 form, with ${library}`, async () => {
      const { advertised } = await toolTaking(zod.object({ pair: zod.tuple([zod.string(), zod.number()]) }));
      const verdicts = [
        ['a', 1],
        [1, 'a'],
        ['a', 1, 1],
      ].map((pair) => fits(advertised, { pair }));
      expect(verdicts).to.deep.equal([true, false, false]);
    });
  }

  it("keeps each tag's description when a union is merged", async () => {
    const branch = (kind, description) => z.object({ kind: z.literal(kind).describe(description) });
    const { advertised } = await toolTaking(z.union([branch('list', 'Show them.'), branch('purge', 'Delete them.')]));
    expect(advertised.properties.kind.description).to.equal('list: Show them.\npurge: Delete them.');
  });

  it('is whole when zod/mini fields are in a zod 4 object', async () => {
    const { advertised, send } = await toolTaking(z.object({ a: mini.string(), b: z.number().describe('B.') }));
    expect(advertised.properties).to.deep.equal({ a: { type: 'string' }, b: { type: 'number', description: 'B.' } });
    expect((await send({ a: 'a', b: 1 })).args).to.deep.equal({ a: 'a', b: 1 });
  });

  it('keeps fields that are named like keywords', async () => {
    const { advertised } = await toolTaking(z.object({ id: z.string(), $ref: z.string(), definitions: z.string() }));
    expect(advertised.properties).to.have.keys('id', '$ref', 'definitions');
  });

  it('is a plain JSON Schema exactly as written, and validates by its dialect', async () => {
    const input = {
      $schema: 'http://json-schema.org/draft-07/schema#',
      type: 'object',
      properties: { pair: { $ref: '#/definitions/pair' }, mail: { type: 'string', format: 'email' } },
      definitions: { pair: { type: 'array', items: [{ type: 'string' }, { const: 1 }] } },
      additionalProperties: false,
    };
    const { advertised, send } = await toolTaking(input);
    expect(advertised).to.deep.equal(input);
    expect(await send({ pair: ['a', 1] })).to.have.property('args');
    const { refusal } = await send({ pair: ['a', 2], mail: 'x', other: 1 });
    expect(refusal)
      .to.match(/pair\[1\]: .*: 1/)
      .and.match(/mail: .*email/)
      .and.match(/other: .*Leave it out/);
  });

  it('is an empty object for a tool without input', async () => {
    const { advertised, send } = await toolTaking(undefined);
    expect(advertised).to.deep.equal({ type: 'object', properties: {} });
    expect(await send({ stray: 1 })).to.deep.equal({ args: {} });
  });
});

describe('a schema that cannot be served fails at start-up:', () => {
  for (const [library, input] of inEachLibrary('big')) {
    it(`a bigint with ${library}`, () => {
      expect(define({ input })).to.throw('Tool "tool": in "input", the field "rows[].count" is of type bigint');
    });
  }

  const CASES: [string, object, RegExp][] = [
    ['a map', { input: z.object({ a: z.map(z.string(), z.string()) }) }, /"a" is of type map/],
    ['a class', { input: z.object({ a: z.instanceof(URL) }) }, /"a" is of type custom/],
    ['a zod 4 transform in output', { output: z.object({ a: z.string().transform(Number) }) }, /"output", .*"a".*Pipe/],
    ['a zod 3 transform in output', { output: z3.object({ a: z3.string().transform(Number) }) }, /"a".*Pipe/],
    [
      'a valibot transform in output',
      { output: toStandardJsonSchema(v.object({ a: v.pipe(v.string(), v.transform(Number)) })) },
      /"a".*Pipe/,
    ],
    ['zod 3 inside zod 4', { input: z.object({ a: z.array(z3.string() as any) }) }, /zod 3 and zod 4 are mixed/],
    ['zod 4 inside zod 3', { output: z3.object({ a: z.string() as any }) }, /zod 3 and zod 4 are mixed/],
    ['bare valibot', { input: v.object({}) }, /toStandardJsonSchema/],
    ['fields with no object', { input: { a: z.string() } }, /Wrap them in z\.object/],
    ['an uncalled builder', { input: z.object }, /Call it/],
    ['a root that is no object', { input: z.string() }, /must describe an object/],
    ['a JSON Schema with no type', { input: { properties: {} } }, /Give it "type": "object"/],
    ['an invalid JSON Schema', { input: { type: 'object', required: 'a' } }, /required must be array/],
    ['an unknown dialect', { input: { $schema: 'http://json-schema.org/draft-04/schema#' } }, /not supported/],
    ['a reference to another document', { input: { type: 'object', $ref: 'other.json' } }, /other\.json/],
  ];
  for (const [what, keys, message] of CASES) it(what, () => expect(define(keys)).to.throw(message));

  it('but not a transform that is piped into a schema', () => {
    expect(define({ output: z.string().transform(Number).pipe(z.number()) })).to.not.throw();
    expect(
      define({ output: toStandardJsonSchema(v.pipe(v.string(), v.transform(Number), v.number())) }),
    ).to.not.throw();
  });
});
