import { defineTool } from 'plain-mcp';
import { z } from 'zod';
import { Day, append, days, read, today } from '../journal.js';

export const write = defineTool({
  name: 'write_entry',
  description: "Add a line to the journal. Without a day, it goes on today's page.",
  input: z.object({ text: z.string().min(1), day: Day.optional() }),
  annotations: { destructiveHint: false },
  async handler({ text, day = today() }) {
    await append(day, text);
    return `Added to ${day}.`;
  },
});

export const search = defineTool({
  name: 'search_journal',
  description: 'Find the lines that contain some text.',
  input: z.object({ text: z.string().min(1) }),
  output: z.object({ matches: z.array(z.object({ day: z.string(), line: z.string() })) }),
  annotations: { readOnlyHint: true },
  streaming: true,
  async handler({ text }, ctx, notify) {
    const all = await days();
    const matches = [];
    for (const [index, day] of all.entries()) {
      ctx.signal.throwIfAborted();
      const lines = (await read(day))?.split('\n') ?? [];
      for (const line of lines) if (line.toLowerCase().includes(text.toLowerCase())) matches.push({ day, line });
      await notify.progress(index + 1, all.length, day);
    }
    return { matches };
  },
});
