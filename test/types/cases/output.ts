import { type } from 'arktype';
import { defineTool, inputRequired, result, text } from 'plain-mcp';
import { z } from 'zod';
import { z as z3 } from 'zod3';

const name = 'case';
const output = z.object({ id: z.int(), state: z.enum(['open', 'done']), tags: z.array(z.string()).default([]) });
const input = z.object({ id: z.int() });
declare const row: { id: number; state: 'open'; passwordHash: string };

defineTool({ name, output, handler: () => ({ id: 1, state: 'open' }) });
defineTool({ name, input, output, handler: ({ id }) => ({ id, state: 'open' }) });
defineTool({ name, input, output, handler: async ({ id }) => ({ id, state: 'done', tags: [] }) });
defineTool({ name, output, handler: () => row });
defineTool({ name, output, handler: () => ({ content: [text('Done.')], structuredContent: row }) });
defineTool({ name, output, handler: () => ({ content: [{ type: 'text', text: 'No.' }], isError: true }) });
defineTool({ name, output, handler: () => result({ structuredContent: row }) });
defineTool({ name, input, output, handler: ({ id }) => (id ? row : inputRequired({ requestState: 1 })) });
defineTool({ name, output: z.tuple([z.string(), z.int()]), handler: () => ['a', 1] });
defineTool({ name, input, output: z.tuple([z.string(), z.int()]), handler: async ({ id }) => ['a', id] });
defineTool({ name, output: z.enum(['yes', 'no']), handler: () => 'yes' });
defineTool({ name, output: z3.object({ at: z3.date() }), handler: () => ({ at: new Date() }) });
defineTool({ name, output: type({ id: 'number' }), handler: () => ({ id: 1 }) });
defineTool({ name, output: { type: 'object' }, handler: () => ({ anything: true }) });

// @ts-expect-error a field is missing
defineTool({ name, output, handler: () => ({ id: 1 }) });
// @ts-expect-error a field has the wrong type
defineTool({ name, input, output, handler: async ({ id }) => ({ id: String(id), state: 'open' }) });
// @ts-expect-error the structured content has the wrong type
defineTool({ name, output, handler: () => ({ content: [], structuredContent: { id: 'x' } }) });
// @ts-expect-error content alone does not fit an output
defineTool({ name, output, handler: () => text('Done.') });
// @ts-expect-error nothing is returned
defineTool({ name, output, handler: () => {} });
// @ts-expect-error arktype's types count too
defineTool({ name, output: type({ id: 'number' }), handler: () => ({ id: 'x' }) });
