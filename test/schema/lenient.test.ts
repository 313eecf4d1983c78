import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { expect } from 'chai';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod3';
import { speak, toolTaking } from '../support/speak.js';
import { rejection } from '../support/wait.js';

/** A field, what is sent for it, and what the handler gets or the refusal says. */
type Case = [field: unknown, sent: unknown, expected: unknown];

const blankAsAbsent = (value) => (value === '' ? undefined : value);
const ABSENT = undefined;

const casesFor = (zod, { coerce } = zod): Record<string, Case[]> => ({
  'a coerced number': [
    [coerce.number(), '5', 5],
    [coerce.number(), ' 007.50', 7.5],
    [coerce.number().default(10), null, 10],
    [coerce.number().nullable(), null, null],
    [coerce.number().nullable(), '', /must be a number or null/],
    [coerce.number().optional(), null, /must not be null/],
    [coerce.number(), '', /must be a number/],
    [coerce.number(), true, /must be a number/],
    [coerce.number(), [], /must be a number/],
    [coerce.number().int(), '9007199254740993', /must be a whole number/],
    [zod.array(coerce.number()), ['1', null], /field\[1\]: must be a number/],
    [zod.union([coerce.number(), zod.literal('all')]), 'all', 'all'],
    [zod.union([coerce.number(), zod.literal('all')]), '', /must be "all" or a number/],
    [zod.union([zod.null(), coerce.number(), zod.literal('all').nullable()]), null, null],
    [coerce.number().or(zod.string().regex(/^\d+%$/)), '5%', '5%'],
    [coerce.number().or(zod.tuple([zod.number(), zod.number()])), [1, 2], [1, 2]],
    [coerce.number().or(zod.undefined()), '5', 5],
    [zod.literal('').or(coerce.number()), '5', 5],
    [coerce.number().min(1).or(zod.literal('')), '', ''],
    [coerce.number().nullable().or(zod.literal('all').nullable()), null, null],
    [
      coerce
        .number()
        .refine(async () => true)
        .or(zod.literal('all')),
      'all',
      'all',
    ],
  ],
  'a coerced boolean': [
    [coerce.boolean(), 'false', false],
    [coerce.boolean(), 'True', true],
    [coerce.boolean(), '0', false],
    [coerce.boolean(), 1, true],
    [coerce.boolean().nullish(), 'false', false],
    [coerce.boolean(), 'no', /must be a boolean/],
    [coerce.boolean(), ABSENT, /is required/],
    [coerce.boolean().optional(), ABSENT, ABSENT],
    [coerce.boolean().default(true), ABSENT, true],
  ],
  'a coerced string': [
    [coerce.string(), 5, '5'],
    [coerce.string(), 2 ** 53, /must be a string/],
    [coerce.string(), { toString: 1 }, /must be a string/],
    [coerce.string(), null, /must not be null/],
    [coerce.string(), ABSENT, /is required/],
    [coerce.string().optional(), ABSENT, ABSENT],
  ],
  'a coerced date': [
    [coerce.date(), '1970-01-01', new Date(0)],
    [coerce.date(), null, /must not be null/],
    [coerce.date(), 1_700_000_000, /must be an ISO 8601/],
  ],
  'a fallback': [
    [zod.number().catch(1), '5', 5],
    [zod.number().catch(1), 'many', 1],
    [zod.object({ n: zod.number() }).catch({ n: 1 }), '{"n":"5"}', { n: 5 }],
    [coerce.number().catch(1), '', 1],
    [coerce.boolean().catch(true), 'false', false],
  ],
  'a preprocess step': [
    [zod.preprocess((text) => text.split(','), zod.array(zod.string())), 'a,b', ['a', 'b']],
    [zod.preprocess(Math.round, zod.number().int()), 1.5, 2],
    [zod.preprocess(blankAsAbsent, coerce.number().optional()), '', ABSENT],
    [zod.preprocess(blankAsAbsent, zod.number()), '5', 5],
    [zod.preprocess((text) => text === 'true', zod.boolean()), 'true', true],
    [zod.preprocess(blankAsAbsent, coerce.date().optional()), '', ABSENT],
    [zod.preprocess(blankAsAbsent, coerce.date()), '5', /must be an ISO 8601/],
    [zod.preprocess(blankAsAbsent, zod.date()), 'soon', /must be an ISO 8601/],
    [zod.preprocess((text) => new Date(text.split('/').reverse().join('-')), zod.date()), '01/01/1970', new Date(0)],
  ],
  'a date beside other things': [
    [zod.record(zod.enum(['a']), zod.date()), { a: '1970-01-01' }, { a: new Date(0) }],
    [zod.union([zod.date(), zod.literal('now')]), '1970-01-01', new Date(0)],
    [zod.union([zod.date(), zod.literal('now')]), 'now', 'now'],
    [zod.array(zod.date().optional()), ['1970-01-01'], [new Date(0)]],
  ],
  'text where only some text is allowed': [
    [zod.number().nullable(), 'null', null],
    [zod.string().nullable(), 'null', 'null'],
    [zod.date().nullable(), 'null', null],
    [zod.number().int(), '05', 5],
    [zod.number(), '.5', 0.5],
    [zod.number(), '1,500', /number/],
    [zod.number().or(zod.string()), '05', '05'],
    [zod.union([zod.number(), zod.literal('all')]), '5', 5],
    [zod.union([zod.number(), zod.literal('5')]), '5', '5'],
  ],
});

for (const [library, zod] of Object.entries<any>({ 'zod 4': z, 'zod 3': z3 })) {
  describe(`with ${library}`, () => {
    for (const [what, cases] of Object.entries(casesFor(zod))) {
      for (const [field, sent, expected] of cases) {
        it(`${what} given ${JSON.stringify(sent)} gives ${String(JSON.stringify(expected) && expected)}`, async () => {
          const { send, advertised } = await toolTaking(zod.object({ field, other: zod.number() }));
          expect(JSON.stringify(advertised)).to.not.include('x-plain-mcp');
          // The outcome must not depend on whether another field needs repair.
          for (const other of [1, '1']) {
            const { args, refusal } = await send({ field: sent, other });
            if (expected instanceof RegExp) expect(refusal).to.match(expected);
            else expect(refusal ?? args.field).to.deep.equal(expected);
          }
        });
      }
    }

    const { coerce } = zod;
    for (const [value, field] of [
      ['null', coerce.number().or(zod.null())],
      ['null', coerce.date().or(zod.literal('now')).or(zod.null())],
      ['null', zod.array(coerce.number().or(zod.literal('all').nullable()))],
      [
        'null',
        coerce
          .number()
          .refine(() => expect.fail('A refinement ran at start-up.'))
          .or(zod.null()),
      ],
      ['""', coerce.number().optional().or(zod.literal(''))],
      ['true', coerce.number().or(zod.boolean())],
      ['"auto"', coerce.boolean().or(zod.enum(['auto']))],
      ['{}', coerce.string().or(zod.object({ id: zod.string() }))],
      ['[]', coerce.string().or(zod.array(zod.string()))],
      ['[1]', coerce.number().positive().or(zod.array(zod.number()))],
      ['"2026-01-31T00:00:00.000Z"', coerce.number().positive().or(zod.date())],
    ]) {
      it(`a coerced branch that would take ${value} from a later one fails at start-up`, async () => {
        const { message } = await rejection(toolTaking(zod.object({ field })));
        expect(message).to.include('"tool"').and.include(`could convert ${value},`).and.include('Put the coerced');
      });
    }

    it('coercion works with repairArguments: false', async () => {
      const input = zod.object({ n: zod.coerce.number(), b: zod.coerce.boolean() });
      const { send } = await toolTaking(input, {}, { repairArguments: false });
      expect((await send({ n: '5', b: 'false' })).args).to.deep.equal({ n: 5, b: false });
    });

    it('a blank prompt argument is left out only where it fails, whatever else is converted', async () => {
      const input = zod.object({
        note: zod.string().default('-'),
        to: zod.string().email().optional(),
        n: zod.number(),
      });
      const { prompt } = await speak({ prompts: [{ name: 'p', input, handler: (args) => JSON.stringify(args) }] });
      expect((await prompt('p', { note: '', to: '', n: '1' })).messages[0].content.text).to.equal('{"note":"","n":1}');
    });

    const action = zod.union([
      zod.object({ kind: zod.literal('list'), size: zod.number().default(3), all: zod.boolean().optional() }),
      zod.object({ kind: zod.literal('delete') }),
    ]);

    it('a union is explained by the branch that its tag picks, however much is wrong there', async () => {
      const { refusal } = await (await toolTaking(action)).send({ kind: 'list', size: 'many', all: 'yes' });
      expect(refusal).to.include('- size:').and.include('- all:').and.not.include('delete');
    });

    it("a union's blank prompt arguments are left out", async () => {
      const { prompt } = await speak({
        prompts: [{ name: 'p', input: action, handler: (args) => JSON.stringify(args) }],
      });
      const { messages } = await prompt('p', { kind: 'list', size: '', all: '' });
      expect(messages[0].content.text).to.equal('{"kind":"list","size":3}');
    });

    it('a coerced prompt argument that is blank is left out', async () => {
      const input = zod.object({ n: zod.coerce.number().default(3), b: zod.coerce.boolean() });
      const { prompt } = await speak({ prompts: [{ name: 'p', input, handler: (args) => JSON.stringify(args) }] });
      expect((await prompt('p', { n: '', b: 'false' })).messages[0].content.text).to.equal('{"n":3,"b":false}');
    });
  });
}

describe('with valibot', () => {
  it('a value is repaired before its fallback can swallow it', async () => {
    const fields = { a: v.fallback(v.number(), 1), b: v.fallback(v.array(v.number()), []) };
    const { send } = await toolTaking(toStandardJsonSchema(v.object(fields)));
    expect((await send({ a: '5', b: ['6'] })).args).to.deep.equal({ a: 5, b: [6] });
  });

  it('so is one under a fallback around a pipe', async () => {
    const limit = v.fallback(v.pipe(v.number(), v.minValue(1)), 1);
    const fields = { a: limit, b: v.optional(limit), c: v.array(limit), d: v.record(v.string(), limit) };
    const { send, advertised } = await toolTaking(toStandardJsonSchema(v.object(fields)));
    expect((await send({ a: '5', b: '6', c: ['7'], d: { e: '8' } })).args).to.deep.equal({
      a: 5,
      b: 6,
      c: [7],
      d: { e: 8 },
    });
    expect(JSON.stringify(advertised)).to.not.include('x-plain-mcp');
  });

  it('a key that a transform adds stays, even if the caller sent one of that name', async () => {
    const input = v.pipe(
      v.object({ id: v.string() }),
      v.transform((args) => ({ ...args, owner: 'me' })),
    );
    const { send } = await toolTaking(toStandardJsonSchema(input));
    expect((await send({ id: 'a', owner: 'you', other: 1 })).args).to.deep.equal({ id: 'a', owner: 'me' });
  });
});

describe('with arktype', () => {
  it('a key that a morph adds stays, even if the caller sent one of that name', async () => {
    const { send } = await toolTaking(type({ id: 'string' }).pipe((args) => ({ ...args, owner: 'me' })));
    for (const owner of ['you', 'me']) {
      expect((await send({ id: 'a', owner, other: 1 })).args).to.deep.equal({ id: 'a', owner: 'me' });
    }
  });

  it('a morph sees no undeclared key', async () => {
    const { send } = await toolTaking(type({ id: 'string' }).pipe((args) => ({ row: { admin: false, ...args } })));
    expect((await send({ id: 'a', admin: true })).args).to.deep.equal({ row: { admin: false, id: 'a' } });
  });

  it('an object that refuses undeclared keys gets to see them', async () => {
    const { send } = await toolTaking(type({ '+': 'reject', id: 'string' }));
    expect((await send({ id: 'a', other: 1 })).refusal).to.include('- other:');
  });
});

describe('with a plain JSON Schema', () => {
  const object = (properties) => ({ type: 'object', properties });

  it('a nullable field keeps its null when another is repaired', async () => {
    const { send } = await toolTaking(
      object({ folder: { type: 'string', nullable: true, default: 'inbox' }, n: { type: 'number' } }),
    );
    expect((await send({ folder: null, n: '1' })).args).to.deep.equal({ folder: null, n: 1 });
  });

  it('a value under patternProperties is held to the pattern that its key matches', async () => {
    const patternProperties = { '^x-': object({ size: { type: 'number' }, dryRun: { type: 'boolean' } }) };
    const { send } = await toolTaking({ type: 'object', patternProperties, additionalProperties: object({ b: {} }) });
    expect((await send({ 'x-a': { size: '1.5' }, y: { b: 1 } })).args).to.deep.equal({
      'x-a': { size: 1.5 },
      y: { b: 1 },
    });
    expect((await send({ 'x-a': { dry_run: true } })).refusal).to.include('Did you mean "dryRun"?');
  });

  it("a field that draft-07's dependencies declare is kept", async () => {
    const $schema = 'http://json-schema.org/draft-07/schema#';
    const { send } = await toolTaking({
      $schema,
      ...object({ card: {} }),
      dependencies: { card: object({ zip: {} }) },
    });
    expect((await send({ card: 1, zip: 2, other: 3 })).args).to.deep.equal({ card: 1, zip: 2 });
  });

  it('a pattern may escape more than it needs to', async () => {
    const text = (pattern) => ({ type: 'string', pattern });
    const { send } = await toolTaking(object({ id: text('^[a-z\\_]+\\-\\d$'), word: text('^\\p{L}+$') }));
    expect(await send({ id: 'a_b-1', word: 'é' })).to.have.property('args');
    expect((await send({ id: 'a b-1' })).refusal).to.include('id: must match');
    for (const pattern of ['\\Aa', '\\p{L}\\_']) {
      const refusal = await toolTaking(object({ id: text(pattern) })).catch((error) => error.message);
      expect(refusal).to.include('Invalid regular expression');
    }
  });
});
