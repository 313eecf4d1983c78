// What every contestant serves. It holds schemas and plain functions only, so that each library adds its own wrapping.

const padded = (index) => String(index).padStart(6, '0');
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const identity = { name: 'bench', version: '1.0.0' };
export const ROLE_HEADER = 'x-role';

// Padding makes sorted order and insertion order agree, so one check fits every library.
export const toolName = (index) => `search_${padded(index)}`;
export const resourceUri = (index) => `bench://files/${padded(index)}`;
export const recordUri = (template, id) => `bench://tables/t${padded(template)}/rows/${id}`;

export const searchText = ({ query, limit }) => `${limit} results for ${query}`;
export const recordText = (template, id) => `Row ${id} of table ${template}`;
export const reviewText = ({ language, code }) => `Review this ${language} code: ${code}`;
export const bookingText = ({ city }, { nights }) => `${nights} nights in ${city}`;
export const languagesFrom = (prefix) => times(40, (index) => `lang${index}`).filter((name) => name.startsWith(prefix));
export const orderOf = ({ id }) => ({
  id,
  paid: true,
  lines: times(10, (index) => ({ sku: `sku-${index}`, quantity: index + 1, price: 9.5 })),
});

function searchTool(z, index, spec) {
  return {
    name: toolName(index),
    description: `Search collection ${index} and return the best matches.`,
    input: z.object({
      query: z.string().min(1).describe('Words to look for.'),
      limit: z.int().min(1).max(100),
      order: z.enum(['newest', 'oldest', 'relevance']).optional(),
      tags: z.array(z.string()).optional(),
    }),
    run: searchText,
    ...(spec.filtered && { visibleTo: (role) => index % 2 === 0 || role === 'admin' }),
  };
}

const featureTools = {
  echo: (z) => ({ input: z.object({ text: z.string() }), run: ({ text }) => text }),
  order: (z) => ({
    input: z.object({ id: z.int() }),
    output: z.object({
      id: z.int(),
      paid: z.boolean(),
      lines: z.array(z.object({ sku: z.string(), quantity: z.int(), price: z.number() })),
    }),
    run: orderOf,
  }),
  count: (z) => ({ input: z.object({ steps: z.int() }), reportsProgress: true, run: () => 'done' }),
  book: (z) => ({
    input: z.object({ guest: z.string() }),
    questions: [
      { key: 'where', message: 'Which city?', schema: z.object({ city: z.string() }) },
      { key: 'length', message: 'How many nights?', schema: z.object({ nights: z.number() }) },
    ],
    run: (answers) => bookingText(...answers),
  }),
};

const reviewPrompt = (z) => ({
  name: 'review',
  description: 'Review a piece of code.',
  input: z.object({ language: z.string(), code: z.string() }),
  complete: { language: languagesFrom },
  run: reviewText,
});

/** Takes `z` from the caller: the peers have their own copy of zod, and loading two would slow their start. */
export function buildCatalogue(z, spec) {
  const { tools = 0, templates = 0, resources = 0, featureTool, prompt } = spec;
  return {
    tools: [
      ...times(tools, (index) => searchTool(z, index, spec)),
      ...(featureTool ? [{ name: featureTool, description: featureTool, ...featureTools[featureTool](z) }] : []),
    ],
    templates: times(templates, (index) => ({
      name: `table_${padded(index)}`,
      uriTemplate: recordUri(index, '{id}'),
      run: ({ id }) => recordText(index, id),
    })),
    resources: times(resources, (index) => ({
      name: `file_${padded(index)}`,
      uri: resourceUri(index),
      run: () => `File ${index}`,
    })),
    prompts: prompt ? [reviewPrompt(z)] : [],
    pageSize: spec.pageSize,
  };
}

/** A tool to add while listeners wait. */
export const lateTool = (z, serial) => searchTool(z, 900_000 + serial, {});
