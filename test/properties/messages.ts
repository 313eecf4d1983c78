// Messages from nearly right to pure noise, and what counts as a valid reply to one.
import { expect } from 'chai';
import fc from 'fast-check';
import { z } from 'zod';
import { CLIENT_INFO, envelope } from '../support/wire.js';

/** `SEED=123 RUNS=5000 npx mocha test/properties/*.test.ts` looks further than CI does. */
export const SAMPLING = { seed: Number(process.env.SEED ?? 2026), numRuns: Number(process.env.RUNS ?? 300) };

const input = z.object({ text: z.string(), times: z.int().min(0).max(3).default(1) });

export const config = {
  tools: [
    { name: 'echo', input, output: z.object({ text: z.string() }), handler: ({ text }) => ({ text }) },
    {
      name: 'stream',
      input,
      streaming: true,
      async handler({ text, times }, _ctx, notify) {
        for (let step = 1; step <= times; step++) await Promise.all([notify.progress(step), notify.log('info', text)]);
        return text;
      },
    },
  ],
  prompts: [{ name: 'greet', input: z.object({ who: z.enum(['ann', 'bob']) }), handler: ({ who }) => `Greet ${who}` }],
  resources: [{ name: 'note', uriTemplate: 'note://{id}{?lang}', handler: async ({ id }) => `Note ${id}` }],
};

const REQUESTS = [
  [
    'initialize',
    { protocolVersion: '2025-11-25', capabilities: { roots: { listChanged: true } }, clientInfo: CLIENT_INFO },
  ],
  ['ping', {}],
  ['server/discover', {}],
  ['logging/setLevel', { level: 'debug' }],
  ['tools/list', { cursor: 'a' }],
  ['tools/call', { name: 'echo', arguments: { text: 'hi' }, requestState: undefined, inputResponses: {} }],
  ['tools/call', { name: 'stream', arguments: { text: 'hi', times: 2 } }],
  ['prompts/list', {}],
  ['prompts/get', { name: 'greet', arguments: { who: 'ann' } }],
  ['resources/templates/list', {}],
  ['resources/read', { uri: 'note://7?lang=en' }],
  ['resources/subscribe', { uri: 'note://7' }],
  ['resources/unsubscribe', { uri: 'note://7' }],
  [
    'completion/complete',
    { ref: { type: 'ref/prompt', name: 'greet' }, argument: { name: 'who', value: 'a' }, context: { arguments: {} } },
  ],
  ['subscriptions/listen', { notifications: { toolsListChanged: true, resourceSubscriptions: ['note://7'] } }],
  ['tasks/update', { taskId: 'a', inputResponses: {} }],
] as const;

const OTHERS = [
  { method: 'notifications/initialized' },
  { method: 'notifications/cancelled', params: { requestId: 1 } },
  { method: 'notifications/roots/list_changed' },
  { id: 1, result: { roots: [] } },
  { id: 1, error: { code: 1, message: 'no' } },
];

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.string({ unit: 'binary' }),
  fc.constantFrom(undefined, null, '', 0, -1, 1.5, 1e300, [], {}, '__proto__', 'constructor', 'note://%', '\ud800'),
  fc.constantFrom({ toString: 1, valueOf: 1 }, JSON.parse('{"__proto__":{"isError":true}}')),
);

function pathsIn(value, path = []) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])]);
}

function replaced(value, [key, ...rest]: string[], replacement) {
  return key === undefined
    ? replacement
    : Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, replacement) });
}

function withMembersReplaced(message, edits) {
  return edits.reduce((edited, [place, replacement]) => {
    const paths = pathsIn(edited);
    return replaced(edited, paths[place % paths.length], replacement);
  }, message);
}

function withBytesReplaced(bytes, [place, removed, inserted]) {
  const at = place % bytes.length;
  return Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)]);
}

/** The bytes of one message. */
export function anyMessage(isModern: boolean) {
  const more = { progressToken: 1, 'io.modelcontextprotocol/logLevel': 'info' };
  const _meta = isModern ? envelope({ extensions: { 'io.modelcontextprotocol/tasks': {} } }, more) : more;
  const request = fc
    .tuple(fc.constantFrom(...REQUESTS), fc.oneof(fc.nat(3), fc.string()))
    .map(([[method, params], id]) => ({ id, method, params: { ...params, _meta } }));
  const mutated = fc
    .tuple(
      fc.oneof({ arbitrary: request, weight: 6 }, fc.constantFrom(...OTHERS)),
      fc.array(fc.tuple(fc.noBias(fc.nat(999)), oddValue), { maxLength: 2 }),
    )
    .map(([message, edits]) => Buffer.from(JSON.stringify(withMembersReplaced({ jsonrpc: '2.0', ...message }, edits))));
  return fc.oneof(
    { arbitrary: mutated, weight: 10 },
    {
      arbitrary: fc
        .tuple(mutated, fc.tuple(fc.noBias(fc.nat(999)), fc.nat(3), fc.uint8Array({ maxLength: 3 })))
        .map(([bytes, edit]) => withBytesReplaced(bytes, edit)),
      weight: 2,
    },
    fc.json().map((text) => Buffer.from(text)),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  );
}

const id = z.union([z.string(), z.int()]);
const object = z.looseObject({});
const error = z.strictObject({ code: z.int(), message: z.string().min(1), data: z.unknown().optional() });
const jsonrpc = z.literal('2.0');
const Request = z.object({ jsonrpc, id, method: z.string(), params: object.nullish() });
const NeedsNoReply = z.union([
  z.object({ jsonrpc, id: z.undefined().optional(), method: z.string(), params: object.nullish() }),
  z.object({ jsonrpc, id, method: z.undefined().optional(), result: object }),
  z.object({ jsonrpc, method: z.undefined().optional(), error: object }),
]);
const Reply = z.union([
  z.strictObject({ jsonrpc, id, result: object }),
  z.strictObject({ jsonrpc, id: id.optional(), error }),
]);

/** What the bytes are, judged without the server's own reader. */
export function judge(bytes) {
  let value;
  try {
    value = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    return { kind: 'invalid', value: undefined };
  }
  if (Request.safeParse(value).success) return { kind: 'request', value };
  return { kind: NeedsNoReply.safeParse(value).success ? 'silent' : 'invalid', value };
}

export const isAcknowledgement = ({ method }) => method === 'notifications/subscriptions/acknowledged';

/** `messages` is all that the server said because of one message. A listen that is accepted has no reply yet. */
export function expectOneValidReply({ kind, value }, messages) {
  const replies = messages.filter(({ method }) => method === undefined);
  const isAnswered = kind !== 'silent' && !messages.some(isAcknowledgement);
  expect(replies, JSON.stringify(messages)).to.have.length(isAnswered ? 1 : 0);
  if (!isAnswered) return;
  const reply: any = Reply.parse(replies[0]);
  expect(messages.at(-1)).to.equal(replies[0]);
  if (kind === 'request') expect(reply.id).to.equal(value.id);
  else expect(reply.error?.code).to.be.oneOf([-32700, -32600]);
}

/** The server met no fault of its own, and the sample was not all refusals. */
export function expectHealthyRun(logged, messages) {
  expect(logged).to.deep.equal([]);
  expect(messages.filter(({ result }) => result).length).to.be.above(SAMPLING.numRuns / 10);
  expect(messages.filter(({ error }) => error).length).to.be.above(SAMPLING.numRuns / 10);
}
