// All that MCP adds to the app.
import { ToolError, defineConfig, defineTool } from 'plain-mcp';
import { z } from 'zod';
import { Draft } from './app.js';

// Only these fields leave the server: `owner` does not.
const Note = z.object({ id: z.int(), title: z.string(), body: z.string() });

const uriOf = (note) => `note://${note.id}`;

const resourceOf = (note) => ({
  uri: uriOf(note),
  name: note.title,
  mimeType: 'text/markdown',
  // Also keeps other users from hearing that this note was added or removed.
  visible: (ctx) => ctx.auth.subject === note.owner,
  handler: () => note.body,
});

/** Each row is a resource, read from the database for each request. */
function noteRepository(store) {
  return {
    list({ cursor, limit }, ctx) {
      const notes = store.list(ctx.auth.subject, { after: Number(cursor) || 0, limit });
      return { items: notes.map(resourceOf), nextCursor: notes.length === limit ? String(notes.at(-1).id) : undefined };
    },
    find(uri, ctx) {
      const [, id] = /^note:\/\/([1-9]\d*)$/.exec(uri) ?? [];
      const note = id && store.get(ctx.auth.subject, id);
      return note ? resourceOf(note) : undefined;
    },
    // Clients hear of every change, whether it came through MCP or through the app's own API.
    connect(changes) {
      const onListChanged = (note) => changes.listChanged('resources', resourceOf(note));
      const onEdited = (note) => changes.resourceUpdated(uriOf(note));
      store.events.on('added', onListChanged).on('removed', onListChanged).on('edited', onEdited);
      return () => store.events.off('added', onListChanged).off('removed', onListChanged).off('edited', onEdited);
    },
  };
}

function noteTools(store) {
  const search = defineTool({
    name: 'search_notes',
    description: "Find the user's notes that contain some text.",
    input: z.object({ text: z.string() }),
    output: z.object({ notes: z.array(Note) }),
    annotations: { readOnlyHint: true },
    handler: ({ text }, ctx) => ({ notes: store.search(ctx.auth.subject, text) }),
  });

  const add = defineTool({
    name: 'add_note',
    description: 'Save a new note.',
    input: Draft,
    output: Note,
    annotations: { destructiveHint: false },
    handler: (draft, ctx) => store.add(ctx.auth.subject, draft),
  });

  const remove = defineTool({
    name: 'delete_note',
    description: 'Delete a note, after the user confirms.',
    input: z.object({ id: z.int() }),
    annotations: { destructiveHint: true },
    requiredCapabilities: ['elicitation'],
    ask({ id }, ctx) {
      const note = store.get(ctx.auth.subject, id);
      if (!note) throw new ToolError(`There is no note ${id}.`);
      return ctx.confirm('sure', `Delete "${note.title}"?`);
    },
    handler: ({ id }, ctx) =>
      store.remove(ctx.auth.subject, id) ? `Deleted note ${id}.` : `Note ${id} was gone already.`,
  });

  return [search, add, remove];
}

export function mcpConfig(store) {
  return defineConfig({
    name: 'notes',
    version: '1.0.0',
    // The app's own login decides who is calling. Without one, the answer is 401.
    auth: { identify: (req) => req.session.user && { subject: req.session.user } },
    tools: noteTools(store),
    resources: noteRepository(store),
  });
}
