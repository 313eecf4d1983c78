import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { expect } from 'chai';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod3';
import { inEachLibrary } from '../support/libraries.js';
import { toolTaking } from '../support/speak.js';

const STOPPED = '- and perhaps more: past 5000 values, checking stops early';
const many = (value) => Array(6000).fill(value);

describe('a large input', () => {
  for (const [library, user] of inEachLibrary('user')) {
    it(`is refused at its first problems, repaired or served, with ${library}`, async () => {
      const { send } = await toolTaking(user);
      const { refusal } = await send({ id: 'a', teams: many({ name: 1 }) });
      expect(refusal).to.include('- teams[0].name: must be').and.include(STOPPED);
      for (const team of [{ name: 'a' }, '{"name":"a"}']) {
        expect((await send({ id: 'a', teams: many(team) })).args.teams).to.deep.equal(many({ name: 'a' }));
      }
    });
  }

  it('is refused early for missing fields', async () => {
    const { send } = await toolTaking(z.object({ rows: z.array(z.object({ id: z.string() })) }));
    expect((await send({ rows: many({}) })).refusal)
      .to.include('rows[0].id: is required')
      .and.include(STOPPED);
  });

  it('is refused early by a recursive JSON Schema, whatever is wrong', async () => {
    const input = { type: 'object', minProperties: 1, properties: { kids: { type: 'array', items: { $ref: '#' } } } };
    const { refusal } = await (await toolTaking(input)).send({ kids: many({}) });
    expect(refusal).to.include('kids[0]: must NOT have fewer').and.include(STOPPED);
  });

  it('is served where the schema takes more than it advertises', async () => {
    const cases: [z.ZodType, unknown][] = [
      [z.string().catch(''), 1],
      [z.coerce.string(), 1],
      [z.preprocess(String, z.string()), 1],
      [z.object({ a: z.string().default('a'), b: z.string().catch('b') }), {}],
      [z.record(z.enum(['a', 'b']), z.coerce.string().optional()), { a: 'a' }],
      [z.object({ a: z.string().default('a').transform(Number), b: z.unknown().optional() }), {}],
      [z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]), { a: 1, b: 'b' }],
    ];
    for (const [row, sent] of cases) {
      const { send } = await toolTaking(z.object({ rows: z.array(row) }));
      expect((await send({ rows: many(sent) })).args.rows).to.have.length(6000);
    }
  });

  it('is served where a converter hides what the schema takes', async () => {
    const rowsOf = (row) => toStandardJsonSchema(v.object({ rows: v.array(row) }));
    const cases = [
      [rowsOf(v.fallback(v.pipe(v.string(), v.minLength(1)), '-')), null],
      [rowsOf(v.object({ name: v.fallback(v.pipe(v.string(), v.minLength(1)), '-') })), {}],
      [rowsOf(v.fallback(v.date(), new Date(0))), null],
      [z3.object({ rows: z3.array(z3.union([z3.string(), z3.unknown()])) }), 1],
    ];
    for (const [input, sent] of cases) {
      const { args, refusal } = await (await toolTaking(input)).send({ rows: many(sent) });
      expect(refusal ?? args.rows.length).to.equal(6000);
    }
  });
});
