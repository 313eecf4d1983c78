// What the client does. A scenario takes a connector and the row, and gives one operation that checks its own answer.
import assert from 'node:assert/strict';
import { runWindow } from '../load/window.js';
import * as catalogue from './catalogue.js';

const ANSWERS = { city: 'Oslo', nights: 3 };

function expectText(result, expected) {
  const text = result.content?.[0]?.text;
  if (result.isError || text !== expected) assert.fail(`Wrong tool result: ${JSON.stringify(result).slice(0, 300)}`);
}

/** Prose with line breaks, quotes and a non-ASCII letter, which is `bytes` long as JSON. */
function proseOf(bytes) {
  const line = 'The "quick" brown fox jumps over a lazy café.\n';
  return line.repeat(Math.round(bytes / (Buffer.byteLength(JSON.stringify(line)) - 2)));
}

function answerQuestion({ requestedSchema }) {
  const [field] = Object.keys(requestedSchema.properties);
  return { action: 'accept', content: { [field]: ANSWERS[field] } };
}

async function call({ connect }, row) {
  const client = await connect();
  const name = catalogue.toolName(row.catalogue.tools >> 1);
  return async (serial) => {
    const args = { query: `note ${serial}`, limit: 1 + (serial % 100), tags: ['work', 'open'] };
    expectText(await client.request('tools/call', { name, arguments: args }), catalogue.searchText(args));
  };
}

async function list({ connect }, row) {
  const client = await connect();
  const step = row.catalogue.filtered ? 2 : 1;
  const names = Array.from({ length: row.catalogue.tools / step }, (_, index) => catalogue.toolName(index * step));
  return async () => {
    const { tools } = await client.request('tools/list', {});
    assert.equal(tools.length, names.length);
    assert.ok(tools.every((tool, index) => tool.name === names[index] && tool.inputSchema.properties.limit.maximum));
  };
}

async function echo({ connect }, row) {
  const client = await connect();
  const params = { name: 'echo', arguments: { text: proseOf(row.bytes) } };
  return async () => expectText(await client.request('tools/call', params), params.arguments.text);
}

async function structured({ connect }) {
  const client = await connect();
  return async (id) => {
    const result = await client.request('tools/call', { name: 'order', arguments: { id } });
    const expected = JSON.stringify(catalogue.orderOf({ id }));
    expectText(result, expected);
    assert.equal(JSON.stringify(result.structuredContent), expected);
  };
}

async function read({ connect }, row) {
  const client = await connect();
  return async (serial) => {
    // A prime stride spreads even a short window over all the templates.
    const template = (serial * 7919) % row.catalogue.templates;
    const { contents } = await client.request('resources/read', { uri: catalogue.recordUri(template, serial) });
    assert.equal(contents[0].text, catalogue.recordText(template, serial));
  };
}

async function page({ connect }, row) {
  const client = await connect();
  const { resources: total, pageSize } = row.catalogue;
  const walks = [];
  return async (_serial, lane) => {
    const { cursor, offset = 0 } = walks[lane] ?? {};
    const { resources, nextCursor } = await client.request('resources/list', { cursor });
    assert.equal(resources.length, pageSize);
    assert.ok(resources.every(({ uri }, index) => uri === catalogue.resourceUri(offset + index)));
    assert.equal(nextCursor === undefined, offset + pageSize === total);
    walks[lane] = nextCursor === undefined ? undefined : { cursor: nextCursor, offset: offset + pageSize };
  };
}

async function prompt({ connect }) {
  const client = await connect();
  return async (serial) => {
    const args = { language: 'js', code: `let x = ${serial};` };
    const { messages } = await client.request('prompts/get', { name: 'review', arguments: args });
    assert.equal(messages[0].content.text, catalogue.reviewText(args));
  };
}

async function complete({ connect }) {
  const client = await connect();
  const ref = { type: 'ref/prompt', name: 'review' };
  const expected = [0, 1, 2, 3].map((digit) => catalogue.languagesFrom(`lang${digit}`).join());
  return async (serial) => {
    const argument = { name: 'language', value: `lang${serial % 4}` };
    const { completion } = await client.request('completion/complete', { ref, argument });
    assert.equal(completion.values.join(), expected[serial % 4]);
  };
}

async function progress({ connect }, { steps }) {
  const client = await connect();
  return async (serial) => {
    const progressToken = `count-${serial}`;
    let seen = 0;
    client.onNotification = ({ params }) => {
      assert.equal(params.progressToken, progressToken);
      assert.equal(params.progress, ++seen);
    };
    const params = { name: 'count', arguments: { steps }, _meta: { progressToken } };
    expectText(await client.request('tools/call', params), 'done');
    assert.equal(seen, steps);
  };
}

async function ask({ connect }) {
  const client = await connect();
  client.onRequest = ({ params }) => answerQuestion(params);
  return async (serial) => {
    const params = { name: 'book', arguments: { guest: `guest ${serial}` } };
    let result = await client.request('tools/call', params);
    for (let round = 0; round < 2 && result.resultType === 'input_required'; round++) {
      const questions = Object.entries(result.inputRequests);
      const inputResponses = Object.fromEntries(questions.map(([key, asked]) => [key, answerQuestion(asked.params)]));
      result = await client.request('tools/call', { ...params, inputResponses, requestState: result.requestState });
    }
    expectText(result, catalogue.bookingText(ANSWERS, ANSWERS));
  };
}

function handshake({ connect }) {
  return connect;
}

async function broadcast({ connect, server }, { listeners }) {
  let changes = 0;
  let waiting = 0;
  let allHeard;
  async function addListener() {
    const client = await connect();
    await client.listenForToolChanges();
    let heard = 0;
    client.onNotification = ({ method }) => {
      if (method !== 'notifications/tools/list_changed' || ++heard !== changes) {
        allHeard?.reject(new Error(`Unexpected ${method}`));
      } else if (--waiting === 0) allHeard.resolve();
    };
  }
  await runWindow(addListener, { concurrency: 32, operations: listeners, ms: Infinity });
  return () =>
    new Promise((resolve, reject) => {
      allHeard = { resolve, reject };
      changes++;
      waiting = listeners;
      server.command('changeTools').catch(reject);
    });
}

export const scenarios = {
  call,
  list,
  echo,
  structured,
  read,
  page,
  prompt,
  complete,
  progress,
  ask,
  handshake,
  broadcast,
};
