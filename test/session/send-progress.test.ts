import { expect } from 'chai';
import { startSession } from '../input/callers.js';
import { startHttp } from '../support/server.js';
import { gate, rejection } from '../support/wait.js';
import { openSession } from '../support/wire.js';

const isProgress = ({ method }) => method === 'notifications/progress';

describe('server.sendProgress', () => {
  for (const [transport, version, message] of [
    ['http', '2025-11-25', { message: 'Half' }],
    ['stdio', '2025-03-26', { message: 'Half' }],
    ['sse', '2024-11-05', {}],
  ] as any) {
    it(`works outside a handler, over ${transport} on ${version}`, async () => {
      let sessionId;
      const tools = [{ name: 'start', handler: (_args, ctx) => (sessionId = ctx.session.id) }];
      const { server, request, next } = await startSession({ tools }, { transport, version });
      await request('tools/call', { name: 'start' });
      expect(await server.sendProgress(sessionId, 0, 1, 2, 'Half')).to.equal(true);
      expect((await next(isProgress)).params).to.deep.equal({ progressToken: 0, progress: 1, total: 2, ...message });
    });
  }

  it('travels with the call that owns the token, ahead of its reply', async () => {
    const [started, finish] = [gate(), gate()];
    const { url, server } = await startHttp({
      tools: [{ name: 'job', handler: () => (started.open(), finish.opened) }],
    });
    const session = await openSession(url);
    const stream = await session.get();
    const replying = session.request('tools/call', { name: 'job', _meta: { progressToken: 'job' } });
    await started.opened;
    await server.sendProgress(session.id, 'job', 1);
    finish.open('done');
    const reply = await replying;
    await reply.done;
    expect([reply.messages.map(isProgress), stream.messages]).to.deep.equal([[true, false], []]);
  });

  it('gives false without a session or a stream, and refuses what cannot be sent', async () => {
    const { url, server } = await startHttp();
    const { id } = await openSession(url);
    expect([await server.sendProgress('gone', 't', 1), await server.sendProgress(id, 't', 1)]).to.deep.equal([
      false,
      false,
    ]);
    expect((await rejection(server.sendProgress(id, undefined, 1))).message).to.include('progress token');
    expect((await rejection(server.sendProgress(id, 't', Number.NaN))).message).to.include('finite');
  });
});
