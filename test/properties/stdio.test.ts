import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import { startPipe } from '../support/pipe.js';
import { callOf, echo, textOf } from '../support/probes.js';
import { until } from '../support/wait.js';
import { envelope, rpc } from '../support/wire.js';
import {
  SAMPLING,
  anyMessage,
  config,
  expectHealthyRun,
  expectOneValidReply,
  isAcknowledgement,
  judge,
} from './messages.js';

const NEWLINE = Buffer.from('\n');

describe('random and mutated lines on stdio', function () {
  this.timeout(SAMPLING.numRuns * 200);

  for (const [era, version] of Object.entries({ modern: undefined, session: '2025-11-25' })) {
    it(`each get exactly one valid reply, if they need one (${era})`, async () => {
      const pipe = await startPipe(config, { version });
      const said = [];
      const line = anyMessage(era === 'modern').filter(
        (bytes) => !bytes.includes(NEWLINE) && bytes.toString().trim() !== '',
      );
      const property = fc.asyncProperty(line, async (bytes) => {
        const sent = judge(bytes);
        pipe.messages.length = 0;
        pipe.input.write(Buffer.concat([bytes, NEWLINE]));
        await nextTurn();
        if (sent.kind !== 'silent') await pipe.next((message) => !message.method || isAcknowledgement(message));
        if (pipe.messages.some(isAcknowledgement)) {
          pipe.write({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: sent.value.id } });
        }
        await nextTurn();
        expectOneValidReply(sent, pipe.messages);
        said.push(...pipe.messages);
      });
      await fc.assert(property, SAMPLING);
      expectHealthyRun(pipe.logged, said);
    });
  }
});

describe('stdin that is cut', () => {
  const line = (text, id) =>
    `${JSON.stringify(rpc('tools/call', callOf('echo', { text }, { _meta: envelope() }), id))}\r\n`;
  const TEXT = 'aé€🙂\n\u2028';

  it('into chunks at any bytes gives the same replies', async () => {
    const pipe = await startPipe({ tools: [echo], limits: { messageBytes: 400 } });
    const texts = fc.array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('🙂'.repeat(100))), {
      minLength: 1,
      maxLength: 4,
    });
    const property = fc.asyncProperty(
      texts,
      fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 }),
      async (sent, sizes) => {
        const bytes = Buffer.from(`\uFEFF${sent.map(line).join('')}`);
        pipe.messages.length = 0;
        for (let at = 0, turn = 0; at < bytes.length; turn++) {
          pipe.input.write(bytes.subarray(at, (at += sizes[turn % sizes.length])));
        }
        await nextTurn();
        await until(() => pipe.messages.length >= sent.length);
        const expected = sent.map((text) => (text.length === 200 ? -32600 : text));
        expect(pipe.messages.map((message) => message.error?.code ?? textOf(message))).to.deep.equal(expected);
      },
    );
    await fc.assert(property, SAMPLING);
  });

  it('short at any byte gets its whole lines answered, the rest refused, and a clean end', async () => {
    const [first, bytes] = [line('first', 1), Buffer.from(line(TEXT, 2))];
    for (let length = 0; length <= bytes.length; length++) {
      const pipe = await startPipe({ tools: [echo] });
      pipe.input.end(Buffer.concat([Buffer.from(first), bytes.subarray(0, length)]));
      await pipe.closed;
      const last = length === 0 ? [] : [length >= bytes.length - '\r\n'.length ? TEXT : -32700];
      expect(pipe.messages.map((message) => message.error?.code ?? textOf(message))).to.deep.equal(['first', ...last]);
    }
  });
});
