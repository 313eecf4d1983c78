// Small tools and assertions for tests of transports and limits.
import { expect } from 'chai';
import { z } from 'zod';
import { gate, until } from './wait.js';

export const echo = { name: 'echo', input: z.object({ text: z.string() }), handler: ({ text }) => text };

/** Replies with `size` characters. */
export const bulk = { name: 'bulk', input: z.object({ size: z.int() }), handler: ({ size }) => 'x'.repeat(size) };

/** The params of a `tools/call`. */
export const callOf = (name, args = {}, more = {}) => ({ name, arguments: args, ...more });

export const textOf = (message) => message.result?.content[0].text ?? JSON.stringify(message);

/** A tool whose calls wait until the test lets them go. Each is in `calls` as `{ tag, signal, notify, finish }`. */
export function holder(more = {}) {
  const calls = [];
  const tool = {
    name: 'hold',
    input: z.object({ tag: z.string().default('done') }),
    handler({ tag }, { signal }, ...[notify]) {
      const { open, opened } = gate();
      calls.push({ tag, signal, notify, finish: open });
      signal.addEventListener('abort', open);
      return opened.then(() => tag);
    },
    ...more,
  };
  return { tool, calls, started: (count = 1) => until(() => calls[count - 1]) };
}

/** A tool that sends `count` progress messages of `size` characters. `state` shows how far it has come. */
export function flooder() {
  const state: any = { sent: 0 };
  const tool = {
    name: 'flood',
    streaming: true,
    input: z.object({ count: z.int(), size: z.int(), awaits: z.boolean() }),
    async handler({ count, size, awaits }, { signal }, notify) {
      state.signal = signal;
      for (let step = 1; step <= count && !signal.aborted; step++) {
        const sent = notify.progress(step, count, 'x'.repeat(size));
        state.sent++;
        if (awaits) await sent;
      }
      state.isOver = true;
      return 'flooded';
    },
  };
  return { tool, state };
}

/** Asserts a JSON-RPC error whose message holds `cause`. */
export function expectError(message, code, cause) {
  expect(message, JSON.stringify(message)).to.have.nested.property('error.code', code);
  expect(message.jsonrpc).to.equal('2.0');
  expect(message.error.message).to.include(cause);
}

/** Asserts an HTTP status with a JSON-RPC error as its body. */
export function expectRefusal(reply, status, code, cause) {
  expect(reply.status, reply.text).to.equal(status);
  expectError(reply.body, code, cause);
}
