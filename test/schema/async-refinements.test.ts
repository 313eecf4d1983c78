import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { expect } from 'chai';
import * as v from 'valibot';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod3';
import { mayRunAsyncCode } from '../../lib/schema/zod-code.js';
import { LIBRARIES } from '../support/libraries.js';
import { speak, toolTaking } from '../support/speak.js';

/** Where `code`, an async function that gives back its argument, can hide; and a value that reaches it. */
type Places = Record<string, [(code, zod?) => any, unknown]>;

const refined = (code, zod) => zod.string().refine(code);

const IN_BOTH: Places = {
  refine: [refined, 'a'],
  superRefine: [(code, zod) => zod.string().superRefine(code), 'a'],
  transform: [(code, zod) => zod.string().transform(code), 'a'],
  preprocess: [(code, zod) => zod.preprocess(code, zod.string()), 'a'],
  'the far side of a pipe': [(code, zod) => zod.string().pipe(refined(code, zod)), 'a'],
  lazy: [(code, zod) => zod.lazy(() => refined(code, zod)), 'a'],
  'an array': [(code, zod) => zod.array(refined(code, zod)), ['a']],
  "a tuple's rest": [(code, zod) => zod.tuple([zod.number()]).rest(refined(code, zod)), [1, 'a']],
  "a record's values": [(code, zod) => zod.record(zod.string(), refined(code, zod)), { a: 'a' }],
  'a catchall': [(code, zod) => zod.object({}).catchall(refined(code, zod)), { a: 'a' }],
  'a union': [(code, zod) => zod.union([zod.number(), refined(code, zod)]), 'a'],
  'an intersection': [(code, zod) => zod.string().and(refined(code, zod)), 'a'],
  wrappers: [(code, zod) => refined(code, zod).brand('B').nullable().default('b').readonly().describe('A.'), 'a'],
  'a catch': [(code, zod) => refined(code, zod).catch('b'), 'a'],
  recursion: [
    (code, zod) => {
      const node = zod.lazy(() => zod.object({ next: node.optional(), tag: refined(code, zod).optional() }));
      return node;
    },
    { next: { next: { tag: 'a' } } },
  ],
};

const IN_ZOD_3: Places = { "a record's keys": [(code) => z3.record(refined(code, z3), z3.number()), { a: 1 }] };

const IN_ZOD_4: Places = {
  check: [(code) => z.string().check(code), 'a'],
  custom: [(code) => z.custom(code).meta({ type: 'string' }), 'a'],
  codec: [(code) => z.codec(z.string(), z.string(), { decode: code, encode: String }), 'a'],
  property: [(code) => z.string().check(z.property('length', z.number().refine(code))), 'a'],
  success: [(code) => z.success(refined(code, z)), 'a'],
  'a getter': [
    (code) =>
      z.object({
        get tag() {
          return refined(code, z);
        },
      }),
    { tag: 'a' },
  ],
  'a field named like a part of zod': [
    (code) => z.object({ values: z.object({ _def: refined(code, z) }) }),
    { values: { _def: 'a' } },
  ],
};

function counter() {
  const code = async (value) => (code.runs++, value);
  code.runs = 0;
  return code;
}

describe('async code in a schema runs once', () => {
  for (const [library, zod, places] of [
    ['zod 4', z, IN_ZOD_4],
    ['zod 3', z3, IN_ZOD_3],
  ] as any) {
    for (const [place, [build, field]] of Object.entries<any>({ ...IN_BOTH, ...places })) {
      it(`in ${place}, with ${library}`, async () => {
        const code = counter();
        const { send } = await toolTaking(zod.object({ field: build(code, zod) }));
        expect(await send({ field })).to.have.property('args');
        expect(code.runs).to.equal(1);
      });
    }
  }

  it('and never at start-up, where zod 3 must tell which fields are optional', async () => {
    const code = counter();
    const fields = {
      optional: z3.string().optional().refine(code),
      defaulted: z3.string().default('a').transform(code).brand('B').readonly(),
      either: z3.union([z3.number(), z3.string().optional().refine(code)]),
      needed: z3.preprocess(code, z3.string()),
      list: z3.array(z3.string().optional().refine(code)),
    };
    const { isOptional } = fields.needed;
    expect((await toolTaking(z3.object(fields))).advertised.required).to.deep.equal(['needed', 'list']);
    expect(code.runs).to.equal(0);
    expect(fields.needed.isOptional).to.equal(isOptional);
  });

  it('with zod/mini', async () => {
    const code = counter();
    const { send } = await toolTaking(mini.object({ field: mini.string().check(mini.refine(code)) }));
    expect(await send({ field: 'a' })).to.have.property('args');
    expect(code.runs).to.equal(1);
  });

  it('with valibot', async () => {
    const code = counter();
    const input: any = v.objectAsync({ field: v.pipeAsync(v.string(), v.checkAsync(code)) });
    const { send } = await toolTaking(toStandardJsonSchema(input));
    expect(await send({ field: 'a' })).to.have.property('args');
    expect(await send({ field: '' })).to.have.property('refusal');
    expect(code.runs).to.equal(2);
  });

  it('in an output', async () => {
    const code = counter();
    const { call } = await speak({ tools: [{ name: 't', output: refined(code, z), handler: () => 'a' }] });
    expect((await call('t')).structuredContent).to.deep.equal({ result: 'a' });
    expect(code.runs).to.equal(1);
  });

  it('and its message reaches the model', async () => {
    const { send } = await toolTaking(z.object({ user: z.string().refine(async () => false, 'No such user.') }));
    expect((await send({ user: 'a' })).refusal).to.include('- user: No such user.');
  });

  it('while a schema without any is parsed synchronously', () => {
    for (const library of ['zod 4', 'zod 3', 'zod/mini']) {
      expect(mayRunAsyncCode(LIBRARIES[library].search)).to.equal(false);
    }
  });
});
