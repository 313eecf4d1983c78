import { ToolError, definePrompt, defineResource } from 'plain-mcp';
import { z } from 'zod';
import { Day, days, read } from '../journal.js';

const complete = { day: async (start: string) => (await days()).filter((day) => day.startsWith(start)) };

export const page = defineResource({
  name: 'page',
  description: "One day's page.",
  uriTemplate: 'journal://{day}',
  mimeType: 'text/markdown',
  input: z.object({ day: Day }),
  list: async () => (await days()).map((day) => ({ uri: `journal://${day}`, name: day })),
  complete,
  handler: ({ day }) => read(day),
});

export const reflect = definePrompt({
  name: 'reflect',
  description: 'Look back on a day.',
  input: z.object({ day: Day }),
  complete,
  async handler({ day }) {
    const text = await read(day);
    if (!text) throw new ToolError(`There is no page for ${day}.`);
    return `What went well on ${day}, and what would you change?\n\n${text}`;
  },
});
