import { expect } from 'chai';
import { inputRequired } from 'plain-mcp';
import { z } from 'zod';
import { z as z3 } from 'zod3';
import { accept, startCaller, textOf } from './callers.js';

const formOf = (schema) =>
  JSON.parse(JSON.stringify(inputRequired.elicit({ message: 'Fill in.', schema }).params.requestedSchema));
const zod4 = (field) => z.object({ field });
const zod3 = (field) => z3.object({ field });
const plain = (field) => ({ type: 'object', properties: { field } });

const titled = z.union([z.literal('s').meta({ title: 'Small' }), z.literal('l').meta({ title: 'Large' })]);
const TITLED = [
  { const: 's', title: 'Small' },
  { const: 'l', title: 'Large' },
];
const CHOICE = { type: 'string', enum: ['a', 'b'] };

describe('a schema becomes a form', () => {
  for (const [what, schema, field] of [
    [
      'a string with labels and bounds',
      zod4(z.string().min(1).max(9).meta({ title: 'T', description: 'D' })),
      { type: 'string', title: 'T', description: 'D', minLength: 1, maxLength: 9 },
    ],
    ['an email, without its pattern', zod4(z.email()), { type: 'string', format: 'email' }],
    ['a URL', zod4(z.url()), { type: 'string', format: 'uri' }],
    ['a date', zod4(z.date()), { type: 'string', format: 'date-time' }],
    ['a format that forms lack', zod4(z.uuid()), { type: 'string' }],
    ['an integer, without the safe range', zod4(z.int()), { type: 'integer' }],
    ['exclusive bounds', zod4(z.int().positive().lt(10)), { type: 'integer', minimum: 1, maximum: 9 }],
    ['a number with a default', zod4(z.number().max(1).default(0)), { type: 'number', maximum: 1, default: 0 }],
    ['a box that must be ticked', zod4(z.literal(true)), { type: 'boolean' }],
    ['a nullable field', zod4(z.string().nullable().default(null)), { type: 'string' }],
    ['an enum', zod4(z.enum(['a', 'b'])), CHOICE],
    ['a union of literals', zod4(z.union([z.literal('a'), z.literal('b')])), CHOICE],
    ['a nullable enum', zod4(z.enum(['a', 'b']).nullish()), CHOICE],
    ['a titled choice', zod4(titled), { type: 'string', oneOf: TITLED }],
    ['a nullable titled choice', zod4(titled.nullable()), { type: 'string', oneOf: TITLED }],
    ['a multiple choice', zod4(z.array(z.enum(['a', 'b'])).min(1)), { type: 'array', items: CHOICE, minItems: 1 }],
    ['a titled multiple choice', zod4(z.array(titled)), { type: 'array', items: { anyOf: TITLED } }],
    ['a named schema', zod4(z.enum(['a', 'b']).meta({ id: 'FormChoice' })), CHOICE],
    ['a zod 3 enum', zod3(z3.enum(['a', 'b']).optional()), CHOICE],
    ['a nullable zod 3 string', zod3(z3.string().nullable()), { type: 'string' }],
    ['a plain nullable enum', plain({ type: ['string', 'null'], enum: ['a', 'b', null] }), CHOICE],
  ] as any) {
    it(`with ${what}`, () => expect(formOf(schema).properties.field).to.deep.equal(field));
  }

  it('that requires only what has no default and is not optional', () => {
    const form = formOf(z.object({ a: z.string(), b: z.string().optional(), c: z.boolean().default(true) }));
    expect(form).to.have.keys('type', 'properties', 'required');
    expect(form.required).to.deep.equal(['a']);
  });

  for (const [what, field] of Object.entries({
    'a nested object': z.object({ a: z.string() }),
    'a list of free text': z.array(z.string()),
    'a choice of numbers': z.literal([1, 2]),
    'a union of types': z.union([z.string(), z.number()]),
    'an untyped field': z.unknown(),
    'a bigint': z.bigint(),
  })) {
    it(`or an error that names the field, for ${what}`, () => expect(() => formOf(zod4(field))).to.throw('"field"'));
  }

  it('only if it is an object with named fields', () => {
    for (const schema of [z.string(), z.record(z.string(), z.string())]) {
      expect(() => formOf(schema)).to.throw('z.object');
    }
  });
});

describe('a form is converted for the revision', () => {
  const SCHEMA = z.object({ size: titled.default('s'), gift: z.boolean().default(false) });
  const gift = { type: 'boolean', default: false };

  async function show(version, schema) {
    const ask = (_args, ctx) => ctx.elicit('form', { message: 'Which?', schema });
    const tools = [{ name: 'tool', ask, handler: (_args, ctx) => ctx.answers.content }];
    return (await startCaller({ tools }, { transport: 'stdio', version })).callTool('tool', () => accept({}));
  }

  it('2025-06-18 gets no mode, enumNames for titles, and defaults only for booleans', async () => {
    const { questions, result } = await show('2025-06-18', SCHEMA);
    const size = { type: 'string', enum: ['s', 'l'], enumNames: ['Small', 'Large'] };
    const requestedSchema = { type: 'object', properties: { size, gift } };
    expect(questions[0].params).to.deep.equal({ message: 'Which?', requestedSchema });
    expect(JSON.parse(textOf(result))).to.deep.equal({ size: 's', gift: false });
  });

  for (const version of ['2025-11-25', '2026-07-28']) {
    it(`${version} gets all of it`, async () => {
      const requestedSchema = {
        type: 'object',
        properties: { size: { type: 'string', oneOf: TITLED, default: 's' }, gift },
      };
      const { questions } = await show(version, SCHEMA);
      expect(questions[0].params).to.deep.equal({ mode: 'form', message: 'Which?', requestedSchema });
    });
  }

  it('2025-06-18 cannot show a multiple choice', async () => {
    const { questions, result } = await show('2025-06-18', z.object({ sizes: z.array(titled) }));
    expect([questions, result.isError]).to.deep.equal([[], true]);
    expect(textOf(result)).to.include('"sizes"').and.include('2025-06-18');
  });

  for (const version of ['2024-11-05', '2025-03-26']) {
    it(`${version} has no forms, whatever its client declares`, async () => {
      const { questions, result } = await show(version, SCHEMA);
      expect([questions, result.isError]).to.deep.equal([[], true]);
      expect(textOf(result)).to.include('elicitation').and.include(version);
    });
  }
});
