// What the sample serves: a notebook in memory.
import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError, createMcpServer, definePrompt, defineResource, defineTool, type McpServer } from 'plain-mcp';
import { z } from 'zod';

const INDEX = 'notes://index';
const EXPORT_STEP_MS = 100;
const titled = z.object({ title: z.string().min(1).max(100) });
const uriOf = (title: string): string => `note://${encodeURIComponent(title)}`;

export function createNotesServer(): McpServer {
  const notes = new Map([['welcome', 'This note came with the sample.']]);

  function read(title: string): string {
    const text = notes.get(title);
    if (text === undefined) throw new ToolError(`There is no note "${title}". ${INDEX} lists them.`);
    return text;
  }

  function announce(title: string): void {
    server.changes.resourceUpdated(INDEX);
    server.changes.resourceUpdated(uriOf(title));
  }

  const save = defineTool({
    name: 'save_note',
    description: 'Saves a note, replacing one with the same title.',
    input: titled.extend({ text: z.string().max(10_000) }),
    handler({ title, text }) {
      notes.set(title, text);
      announce(title);
      return `Saved ${uriOf(title)}.`;
    },
  });

  const remove = defineTool({
    name: 'delete_note',
    description: 'Deletes a note, if the user agrees.',
    input: titled,
    annotations: { destructiveHint: true },
    requiredCapabilities: ['elicitation'],
    ask: ({ title }, ctx) => ctx.confirm('sure', `Delete the note "${title}"?`),
    handler({ title }) {
      read(title);
      notes.delete(title);
      announce(title);
      return `Deleted "${title}".`;
    },
  });

  const exportAll = defineTool({
    name: 'export_notes',
    description: 'Gives all notes as Markdown. It is slow on purpose, to show progress.',
    annotations: { readOnlyHint: true },
    streaming: true,
    async handler(_args, { signal }, notify) {
      const entries = [...notes];
      for (const [index, [title]] of entries.entries()) {
        await sleep(EXPORT_STEP_MS, undefined, { signal });
        await notify.progress(index + 1, entries.length, title);
      }
      return entries.map(([title, text]) => `# ${title}\n\n${text}`).join('\n\n');
    },
  });

  const roots = defineTool({
    name: 'list_roots',
    description: 'Asks the client which folders it works in.',
    annotations: { readOnlyHint: true },
    requiredCapabilities: ['roots'],
    ask: (_args, ctx) => ctx.roots(),
    handler: (_args, { answers }) => answers.roots.map(({ uri }) => uri),
  });

  const index = defineResource({
    name: 'index',
    description: 'The URI of every note.',
    uri: INDEX,
    mimeType: 'application/json',
    handler: () => [...notes.keys()].map(uriOf),
  });

  const note = defineResource({
    name: 'note',
    description: 'The text of one note.',
    uriTemplate: 'note://{title}',
    mimeType: 'text/plain',
    complete: { title: (typed) => [...notes.keys()].filter((title) => title.startsWith(typed)) },
    handler: ({ title }) => notes.get(title),
  });

  const summarize = definePrompt({
    name: 'summarize_note',
    description: 'Asks for a summary of one note.',
    input: titled,
    handler: ({ title }) => `Summarize this note in one sentence:\n\n${read(title)}`,
  });

  const server: McpServer = createMcpServer({
    name: 'notes',
    version: '1.0.0',
    tools: [save, remove, exportAll, roots],
    resources: [index, note],
    prompts: [summarize],
  });
  return server;
}
