import { expect } from 'chai';
import { startPipe } from '../../support/pipe.js';
import { callOf, expectError, holder, textOf } from '../../support/probes.js';
import { until } from '../../support/wait.js';
import { envelope, rpc } from '../../support/wire.js';

describe('the end of a stdio connection', () => {
  it('lets running and waiting calls finish', async () => {
    const { tool, started } = holder();
    const pipe = await startPipe({ tools: [tool], stdio: { workers: 1 } });
    const calling = ['runs', 'waits'].map((tag) => pipe.modern('tools/call', callOf('hold', { tag })));
    pipe.input.end();
    await until(() => pipe.input.readableEnded);
    (await started(1)).finish();
    (await started(2)).finish();
    await pipe.closed;
    expect((await Promise.all(calling)).map(textOf)).to.deep.equal(['runs', 'waits']);
  });

  it('aborts what outlasts graceMs, and says so', async () => {
    const { tool, calls } = holder();
    const pipe = await startPipe({ tools: [tool], graceMs: 10 });
    const calling = pipe.modern('tools/call', callOf('hold'));
    pipe.input.end();
    await pipe.closed;
    expect(calls[0].signal.aborted).to.equal(true);
    expectError(await calling, -32603, 'shut down');
  });

  it('does not wait for an answer that can no longer come, or for a listen', async () => {
    const asks = { name: 'asks', ask: (_args, ctx) => ctx.roots(), handler: () => 'asked' };
    const pipe = await startPipe(
      { tools: [asks], graceMs: 60_000 },
      { version: '2025-11-25', capabilities: { roots: {} } },
    );
    const listening = pipe.modern('subscriptions/listen', { notifications: {} });
    const asking = pipe.request('tools/call', callOf('asks'));
    await pipe.next(({ method }) => method === 'roots/list');
    pipe.input.end();
    await pipe.closed;
    expect(textOf(await asking)).to.include('ended');
    expect((await listening).result.resultType).to.equal('complete');
  });

  for (const [name, end] of Object.entries<any>({
    'its output breaks': ({ output }) => output.emit('error', new Error('EPIPE')),
    'its input fails': ({ input }) => input.destroy(new Error('EIO')),
    'its input is destroyed': ({ input }) => input.destroy(),
  })) {
    it(`comes when ${name}, after the running calls`, async () => {
      const { tool, started } = holder();
      const pipe = await startPipe({ tools: [tool], graceMs: 60_000 });
      // The test's own line reader would throw the error again.
      pipe.output.removeListener('error', pipe.output.listeners('error')[0] as never);
      pipe.write(rpc('tools/call', callOf('hold', {}, { _meta: envelope() })));
      const call = await started();
      end(pipe);
      setTimeout(() => call.finish(), 20);
      await pipe.closed;
      expect(call.signal.aborted).to.equal(false);
    });
  }
});
