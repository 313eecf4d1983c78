import { once } from 'node:events';
import {
  McpError,
  ToolError,
  audio,
  definePrompt,
  defineResource,
  defineTool,
  embeddedResource,
  image,
  resourceLink,
  text,
} from 'plain-mcp';
import { z } from 'zod';

const BYTES = Buffer.from([0, 255, 1]);
const STREETS = { Oslo: ['Storgata', 'Torggata'], Bergen: ['Strandgaten'] };
const waits = new Map<string, string>();

const tools = [
  defineTool({ name: 'add', input: z.object({ a: z.int(), b: z.int().default(1) }), handler: ({ a, b }) => a + b }),
  defineTool({
    name: 'blocks',
    handler: () => [
      text('Blåbær 🫐\n'),
      image(BYTES, 'image/png'),
      embeddedResource({ uri: 'file:///a.bin', blob: BYTES }),
      audio(BYTES, 'audio/wav'),
      resourceLink({ uri: 'note://1', name: 'first' }),
    ],
  }),
  defineTool({
    name: 'count',
    streaming: true,
    async handler(_args, _ctx, notify) {
      for (const step of [1, 2, 2, 3]) await notify.progress(step, 3);
      for (const level of ['debug', 'warning', 'error'] as const) await notify.log(level, { level });
      return 'counted';
    },
  }),
  defineTool({
    name: 'fail',
    input: z.object({ how: z.enum(['tool', 'protocol', 'crash']) }),
    handler({ how }) {
      throw { tool: new ToolError('Try later.'), protocol: new McpError(4001, 'Locked.'), crash: new Error('secret') }[
        how
      ];
    },
  }),
  defineTool({ name: 'list', output: z.array(z.int()), handler: () => [1, 2] }),
  defineTool({ name: 'pair', output: z.tuple([z.string(), z.int()]), handler: () => ['a', 1] }),
  defineTool({
    name: 'record',
    output: z.object({ at: z.date(), point: z.tuple([z.string(), z.number()]) }),
    handler: () => ({ at: new Date(0), point: ['x', 1.5], passwordHash: 'secret' }),
  }),
  defineTool({
    name: 'wait',
    input: z.object({ key: z.string() }),
    async handler({ key }, { signal }) {
      waits.set(key, 'waiting');
      await once(signal, 'abort');
      waits.set(key, 'aborted');
    },
  }),
];

const resources = [
  defineResource({ name: 'about', uri: 'app://about', mimeType: 'text/markdown', handler: () => '# About' }),
  defineResource({ name: 'logo', uri: 'app://logo', mimeType: 'image/png', handler: () => BYTES }),
  defineResource({
    name: 'note',
    uriTemplate: 'note://{id}{?lang}',
    list: () => [{ uri: 'note://1' }, { uri: 'note://2' }],
    complete: { id: (value) => [`${value}0`] },
    handler: (variables) => (variables.id === 'gone' ? null : variables),
  }),
  defineResource({ name: 'wait', uriTemplate: 'wait://{key}', handler: ({ key }) => waits.get(key) ?? 'unknown' }),
];

const prompts = [
  definePrompt({
    name: 'visit',
    input: z.object({ city: z.enum(['Oslo', 'Bergen']), street: z.string().optional(), days: z.int().default(1) }),
    complete: {
      street: (value, ctx) =>
        (STREETS[ctx.arguments.city] ?? ['Anywhere']).filter(
          (street) => street.startsWith(value) || street === 'Anywhere',
        ),
    },
    handler: ({ city, days }) => [
      { role: 'user', content: `Plan ${days + 1} nights in ${city}.` },
      { role: 'assistant', content: image(BYTES, 'image/png') },
    ],
  }),
];

const silent = () => {};
const logger = { info: silent, warn: silent, error: silent };

export const config = { name: 'behaviour', version: '1.0.0', pageSize: 3, tools, resources, prompts, logger };
