import { expect } from 'chai';
import { ErrorCode } from 'plain-mcp';
import { startPipe } from '../../support/pipe.js';
import { bulk, callOf, expectError, flooder, textOf } from '../../support/probes.js';
import { sleep, until } from '../../support/wait.js';
import { envelope, rpc } from '../../support/wire.js';

const KiB = 1024;
const limits = { streamBufferBytes: 256 * KiB };
const flood = (pipe, args) => pipe.modern('tools/call', callOf('flood', args), { meta: { progressToken: 1 } });

describe('a client that stops reading stdout', () => {
  it('gets no more requests read, and every reply once it reads again', async () => {
    let runs = 0;
    const pipe = await startPipe({ tools: [{ name: 'big', handler: () => (runs++, 'x'.repeat(100 * KiB)) }], limits });
    pipe.output.pause();
    for (let id = 0; id < 50; id++) pipe.write(rpc('tools/call', callOf('big', {}, { _meta: envelope() }), id));
    await until(() => pipe.input.isPaused());
    await sleep(20);
    expect(runs).to.be.below(6);
    pipe.output.resume();
    await until(() => pipe.messages.length === 50);
    expect(pipe.messages.every((message, id) => message.id === id && message.result)).to.equal(true);
  });

  it('holds up a handler that awaits its notifications, and loses none', async () => {
    const { tool, state } = flooder();
    const pipe = await startPipe({ tools: [tool], limits });
    pipe.output.pause();
    const calling = flood(pipe, { count: 2000, size: KiB, awaits: true });
    await until(() => pipe.output.writableNeedDrain);
    await sleep(20);
    expect(state.sent).to.be.below(256);
    pipe.output.resume();
    expect(textOf(await calling)).to.equal('flooded');
    expect(pipe.messages).to.have.length(2001);
  });

  it('ends the call of a handler that does not, past limits.streamBufferBytes', async () => {
    const { tool, state } = flooder();
    const pipe = await startPipe({ tools: [tool], limits });
    pipe.output.pause();
    const calling = flood(pipe, { count: 2000, size: KiB, awaits: false });
    await until(() => state.isOver);
    expect(state.signal.aborted).to.equal(true);
    expect(pipe.output.writableLength).to.be.below(2 * limits.streamBufferBytes);
    pipe.output.resume();
    expectError(await calling, ErrorCode.Unavailable, 'limits.streamBufferBytes');
    expect(await pipe.request('ping')).to.have.property('result');
  });
});

describe('a client that reads stdout', () => {
  it('gets replies, and awaited notifications from many calls, that are past limits.streamBufferBytes', async () => {
    const pipe = await startPipe({ tools: [flooder().tool, bulk], limits });
    pipe.output.pause();
    const floods = Array.from({ length: 8 }, () =>
      rpc(
        'tools/call',
        callOf('flood', { count: 3, size: 200 * KiB, awaits: true }, { _meta: envelope({}, { progressToken: 1 }) }),
      ),
    );
    pipe.input.write(floods.map((message) => `${JSON.stringify(message)}\n`).join(''));
    pipe.output.resume();
    expect(textOf(await pipe.modern('tools/call', callOf('bulk', { size: 2048 * KiB })))).to.have.length(2048 * KiB);
    for (const { id } of floods) expect(textOf(await pipe.next((message) => message.id === id))).to.equal('flooded');
    expect(pipe.messages).to.have.length(8 * 4 + 1);
  });
});
