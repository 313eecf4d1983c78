import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { definePrompt, defineResource, defineTool } from 'plain-mcp';
import * as v from 'valibot';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod3';
import { typeOf } from './equal.js';

const name = 'case';
type Search = { query: string; limit: number };

defineTool({
  name,
  input: z.object({ query: z.string(), limit: z.int().default(10) }),
  handler: (args) => typeOf(args).is<Search>(),
});
defineTool({
  name,
  input: z3.object({ query: z3.string(), limit: z3.number().default(10) }),
  handler: (args) => typeOf(args).is<Search>(),
});
defineTool({
  name,
  input: mini.object({ query: mini.string(), limit: mini._default(mini.int(), 10) }),
  handler: (args) => typeOf(args).is<Search>(),
});
defineTool({
  name,
  input: toStandardJsonSchema(v.object({ query: v.string(), limit: v.optional(v.number(), 10) })),
  handler: (args) => typeOf(args).is<Search>(),
});
defineTool({
  name,
  input: type({ query: 'string', limit: 'number = 10' }),
  handler: (args) => typeOf(args).is<Search>(),
});
defineTool({
  name,
  input: z.object({ size: z.string().transform(Number), due: z.date() }),
  handler: (args) => typeOf(args).is<{ size: number; due: Date }>(),
});

interface SchemaFromElsewhere {
  type: 'object';
}
declare const fromElsewhere: SchemaFromElsewhere;
defineTool({ name, input: fromElsewhere, handler: (args) => typeOf(args).is<Record<string, unknown>>() });
defineTool({ name, input: { type: 'object' }, handler: (args) => typeOf(args).is<Record<string, unknown>>() });

// @ts-expect-error a tool without an input has no arguments
defineTool({ name, handler: ({ query }) => query });
// @ts-expect-error the handler wants what the schema does not give
defineTool({ name, input: z.object({ id: z.string() }), handler: (args: { id: number }) => args.id });
// @ts-expect-error the handler wants arguments, and there is no schema
defineTool({ name, handler: (args: { id: number }) => args.id });
// @ts-expect-error a misspelt key
defineTool({ name, inputSchema: z.object({}), handler: () => '' });

defineResource({ name, uriTemplate: 'note://{id}', handler: (args) => typeOf(args).is<{ id: string }>() });
defineResource({
  name,
  uriTemplate: 'repo://{owner,repo:9}/{+path}{?lang,tags*}',
  handler: (args) => typeOf(args).is<{ owner: string; repo: string; path: string; lang?: string; tags?: string[] }>(),
});
defineResource({
  name,
  uriTemplate: 'note://{id}',
  input: z.object({ id: z.int() }),
  complete: { id: (value, ctx) => [value, ctx.arguments.id ?? ''] },
  handler: (args) => typeOf(args).is<{ id: number }>(),
});
declare const computed: string;
defineResource({ name, uriTemplate: computed, handler: ({ id }) => typeOf(id).is<string | string[] | undefined>() });
// @ts-expect-error no such variable
defineResource({ name, uriTemplate: 'note://{id}', handler: ({ key }) => key });
// @ts-expect-error no such variable
defineResource({ name, uriTemplate: 'note://{id}', complete: { key: () => [] }, handler: () => '' });
// @ts-expect-error a fixed resource has no variables
defineResource({ name, uri: 'note://7', handler: ({ id }) => id });

definePrompt({
  name,
  input: z.object({ code: z.string(), tone: z.enum(['kind', 'blunt']).optional() }),
  complete: { code: async (value) => [value] },
  handler: ({ code, tone }) => {
    typeOf(tone).is<'kind' | 'blunt' | undefined>();
    return [{ role: 'user', content: code }];
  },
});
// @ts-expect-error no such argument
definePrompt({ name, input: z.object({ code: z.string() }), complete: { text: () => [] }, handler: () => '' });
