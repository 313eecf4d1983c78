// The same schemas in each supported library.
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod3';

const classic = (zod) => ({
  search: zod.object({
    query: zod.string().min(2),
    limit: zod.number().int().default(10),
    dryRun: zod.boolean().optional(),
    order: zod.enum(['new', 'old']).optional(),
    filter: zod.object({ year: zod.number().int(), tags: zod.array(zod.string()).optional() }).optional(),
  }),
  action: zod.discriminatedUnion('kind', [
    zod.object({ kind: zod.literal('list'), folder: zod.string().default('inbox'), size: zod.number().int() }),
    zod.object({ kind: zod.literal('delete'), folder: zod.string().optional(), size: zod.number() }),
  ]),
  user: zod.object({ id: zod.string(), teams: zod.array(zod.object({ name: zod.string() })) }),
  bag: zod.object({ bag: zod.object({ id: zod.string() }).passthrough() }),
  dated: zod.object({ due: zod.date() }),
  big: zod.object({ rows: zod.array(zod.object({ count: zod.bigint() })) }),
});

const integer = v.pipe(v.number(), v.integer());
const valibot = {
  search: v.object({
    query: v.pipe(v.string(), v.minLength(2)),
    limit: v.optional(integer, 10),
    dryRun: v.optional(v.boolean()),
    order: v.optional(v.picklist(['new', 'old'])),
    filter: v.optional(v.object({ year: integer, tags: v.optional(v.array(v.string())) })),
  }),
  action: v.variant('kind', [
    v.object({ kind: v.literal('list'), folder: v.optional(v.string(), 'inbox'), size: integer }),
    v.object({ kind: v.literal('delete'), folder: v.optional(v.string()), size: v.number() }),
  ]),
  user: v.object({ id: v.string(), teams: v.array(v.object({ name: v.string() })) }),
  bag: v.object({ bag: v.looseObject({ id: v.string() }) }),
  dated: v.object({ due: v.date() }),
  big: v.object({ rows: v.array(v.object({ count: v.bigint() })) }),
};

const object = (properties, ...required) => ({ type: 'object', properties, required });
const [string, whole] = [{ type: 'string' }, { type: 'integer' }];

export const LIBRARIES: Record<string, any> = {
  'zod 4': classic(z),
  'zod 3': classic(z3),
  'zod/mini': {
    search: mini.object({
      query: mini.string().check(mini.minLength(2)),
      limit: mini._default(mini.int(), 10),
      dryRun: mini.optional(mini.boolean()),
      order: mini.optional(mini.enum(['new', 'old'])),
      filter: mini.optional(mini.object({ year: mini.int(), tags: mini.optional(mini.array(mini.string())) })),
    }),
    action: mini.discriminatedUnion('kind', [
      mini.object({ kind: mini.literal('list'), folder: mini._default(mini.string(), 'inbox'), size: mini.int() }),
      mini.object({ kind: mini.literal('delete'), folder: mini.optional(mini.string()), size: mini.number() }),
    ]),
    user: mini.object({ id: mini.string(), teams: mini.array(mini.object({ name: mini.string() })) }),
    bag: mini.object({ bag: mini.looseObject({ id: mini.string() }) }),
    dated: mini.object({ due: mini.date() }),
    big: mini.object({ rows: mini.array(mini.object({ count: mini.bigint() })) }),
  },
  valibot: Object.fromEntries(Object.entries(valibot).map(([name, schema]) => [name, toStandardJsonSchema(schema)])),
  arktype: {
    search: type({
      query: 'string >= 2',
      limit: 'number.integer = 10',
      'dryRun?': 'boolean',
      'order?': "'new' | 'old'",
      'filter?': { year: 'number.integer', 'tags?': 'string[]' },
    }),
    action: type({ kind: "'list'", folder: "string = 'inbox'", size: 'number.integer' }).or({
      kind: "'delete'",
      'folder?': 'string',
      size: 'number',
    }),
    user: type({ id: 'string', teams: type({ name: 'string' }).array() }),
    bag: type({ bag: 'object' }),
    dated: type({ due: 'Date' }),
    big: type({ rows: type({ count: 'bigint' }).array() }),
  },
  'JSON Schema': {
    search: object(
      {
        query: { ...string, minLength: 2 },
        limit: { ...whole, default: 10 },
        dryRun: { type: 'boolean' },
        order: { enum: ['new', 'old'] },
        filter: object({ year: whole, tags: { type: 'array', items: string } }, 'year'),
      },
      'query',
    ),
    user: object({ id: string, teams: { type: 'array', items: object({ name: string }) } }, 'id'),
    bag: object({ bag: { anyOf: [object({ id: string }, 'id'), { type: 'object' }] } }),
  },
};

/** `[library, schema]` for each library that can express the named schema. */
export function inEachLibrary(name): [string, any][] {
  return Object.entries(LIBRARIES).flatMap(([library, schemas]) => (schemas[name] ? [[library, schemas[name]]] : []));
}
