import { expect } from 'chai';
import { z } from 'zod';
import { startPipe } from '../support/pipe.js';
import { callOf, echo, expectError, textOf } from '../support/probes.js';
import { CLIENTS } from './clients.js';

const MiB = 1024 * 1024;
const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
const config = {
  tools: [
    { name: 'take', input: z.object({ value: z.unknown() }), handler: () => 'taken' },
    { name: 'sum', input: z.object({ numbers: z.array(z.number()) }), handler: () => 0 },
  ],
  resources: [{ name: 'note', uriTemplate: 'note://{id}', handler: () => 'text' }],
};

for (const [transport, connect] of Object.entries(CLIENTS)) {
  describe(`the limits on one message, over ${transport}`, () => {
    for (const [key, byDefault, status, valueOf] of [
      ['messageBytes', 16 * MiB, 413, (size) => 'x'.repeat(size)],
      ['depth', 100, 400, nested],
      ['values', 500_000, 400, (count) => Array(count).fill(0)],
    ] as any) {
      for (const limit of [byDefault, key === 'depth' ? 50 : 5000]) {
        it(`serve a message just within ${key} of ${limit}, and refuse one past it`, async () => {
          const request = await connect({ ...config, limits: limit === byDefault ? {} : { [key]: limit } });
          const take = (amount) => request('tools/call', callOf('take', { value: valueOf(amount) }));
          const refused = await take(limit);
          expectError(refused, -32600, `limits.${key} (${limit})`);
          if (transport !== 'stdio') expect(refused.status).to.equal(status);
          expect(textOf(await take(limit - (key === 'depth' ? 3 : 500)))).to.equal('taken');
        });
      }
    }

    it('refuse a URI past uriLength', async () => {
      const request = await connect(config);
      const read = (length) => request('resources/read', { uri: 'note://'.padEnd(length, 'a') });
      expect((await read(8192)).result.contents[0].text).to.equal('text');
      expectError(await read(8193), -32602, 'limits.uriLength (8192)');
    });

    it('report no more problems than issues', async () => {
      const request = await connect(config);
      const report = textOf(await request('tools/call', callOf('sum', { numbers: Array(1000).fill(true) })));
      expect(report.match(/^- numbers/gm)).to.have.length(20);
      expect(report).to.include('980 more, past limits.issues (20)');
    });
  });
}

describe('a line on stdin that is past limits.messageBytes', () => {
  it('is refused with its id, wherever that is and however the line arrives', async () => {
    const pipe = await startPipe({ tools: [echo], limits: { messageBytes: 1000 } });
    const rest = { jsonrpc: '2.0', method: 'tools/call', params: callOf('echo', { text: 'x'.repeat(5000) }) };
    for (const chunkSize of [7, 999, 10_000]) {
      for (const message of [
        { id: `first-${chunkSize}`, ...rest },
        { ...rest, id: chunkSize },
      ]) {
        const line = `${JSON.stringify(message)}\n`;
        for (let at = 0; at < line.length; at += chunkSize) pipe.input.write(line.slice(at, at + chunkSize));
        expectError(await pipe.next(({ id }) => id === message.id), -32600, 'limits.messageBytes (1000)');
      }
    }
    expect(pipe.messages).to.have.length(6);
  });
});
