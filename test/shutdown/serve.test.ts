import { expect } from 'chai';
import { serve } from 'plain-mcp/express';
import { afterTest } from '../support/cleanup.js';
import { callOf, echo, holder, textOf } from '../support/probes.js';
import { runFile } from '../support/run-file.js';
import { makeServer } from '../support/server.js';
import { modernText, openSocket } from '../support/socket.js';
import { rejection, until } from '../support/wait.js';
import { modern, openSession, openSse, send } from '../support/wire.js';

const get = (url, path) => send(new URL(path, url), { method: 'GET' });
const signalListeners = () => process.listenerCount('SIGTERM') + process.listenerCount('SIGINT');

describe('serve', () => {
  async function start(config = {}, options = {}) {
    const running = await serve(makeServer(config).server, { port: 0, ...options });
    afterTest(() => running.close({ graceMs: 0 }));
    return running;
  }

  it("listens on loopback, with MCP at /mcp, a health route and room for the app's routes", async () => {
    const { url, app } = await start({ tools: [echo] });
    app.get('/about', (req, res) => res.json({ page: req.query.page }));
    expect(url).to.match(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    expect((await modern(url, 'tools/list')).body.result.tools).to.have.length(1);
    expect((await (await openSse(url)).request('tools/list')).result.tools).to.have.length(1);
    expect(await get(url, '/health')).to.deep.include({ status: 200, body: { status: 'ok' } });
    expect((await get(url, '/about?page=2')).body).to.deep.equal({ page: '2' });
  });

  it('takes a path, and trusts a proxy only when told to', async () => {
    const tools = [{ name: 'ip', handler: (_args, ctx) => ctx.transport.req.ip }];
    const ipFor = async (options) => {
      const { url } = await start({ tools }, options);
      return textOf(
        (await modern(url, 'tools/call', callOf('ip'), { headers: { 'x-forwarded-for': '192.0.2.7' } })).body,
      );
    };
    expect(await ipFor({ path: '/' })).to.equal('127.0.0.1');
    expect(await ipFor({ path: '/a/b', trustProxy: 1 })).to.equal('192.0.2.7');
  });

  it('rejects for a mistaken option, a port in use and a server that fails to start', async () => {
    const port = Number(new URL((await start()).url).port);
    expect((await rejection(start({}, { port: '80' }))).message).to.include('port');
    expect((await rejection(start({}, { port }))).code).to.equal('EADDRINUSE');
    expect((await rejection(start({ tools: [() => Promise.reject(new Error('no database'))] }))).message).to.include(
      'no database',
    );
  });

  it('fails its health check while it drains, then frees its port and its signal handlers', async () => {
    const before = signalListeners();
    const { tool, started } = holder();
    const { url, close } = await start({ tools: [tool] });
    const calling = modern(url, 'tools/call', callOf('hold'));
    const call = await started();
    const closing = close({ graceMs: 60_000 });
    expect(await get(url, '/health')).to.deep.include({ status: 503, body: { status: 'draining' } });
    call.finish();
    expect(textOf((await calling).body)).to.equal('done');
    await closing;
    expect((await rejection(get(url, '/health'))).message).to.equal('fetch failed');
    expect(signalListeners()).to.equal(before);
  });

  it('answers a last request on a connection that a proxy has kept, and tells it to drop that', async () => {
    const { url, server } = await start();
    const request = modernText(url, 'server/discover');
    const proxy = openSocket(url, request).read();
    await until(() => proxy.received.includes('supportedVersions'));
    await server.close();
    proxy.socket.write(request);
    await until(() => proxy.socket.destroyed);
    expect(proxy.received).to.match(/HTTP\/1.1 503 .*Connection: close/s);
  });

  it('waits longer for the request of a connection that it has accepted', async () => {
    const { url, server } = await start();
    const request = modernText(url, 'server/discover');
    const slow = openSocket(url, '').read();
    const idle = openSocket(url, request).read();
    await until(() => idle.received.includes('supportedVersions'));
    await server.close();
    await until(() => idle.socket.destroyed);
    slow.socket.write(request);
    await until(() => slow.socket.destroyed);
    expect(slow.received).to.match(/^HTTP\/1.1 503 /);
  });

  it('stops listening when its MCP server is closed directly', async () => {
    const { url, server } = await start();
    await server.close();
    await until(() =>
      get(url, '/health').then(
        () => false,
        () => true,
      ),
    );
  });
});

describe('a server in its own process, on SIGTERM', () => {
  async function startDraining(mode) {
    const running = runFile(new URL('stand-alone-server.ts', import.meta.url), [mode]);
    const url = await until(() => /^(.+)\n/.exec(running.stdout)?.[1], 15_000);
    const session = await openSession(url);
    const streams = [
      await session.get(),
      (await openSse(url)).stream,
      await modern(url, 'subscriptions/listen', { notifications: {} }),
    ];
    const calling = session.request('tools/call', callOf('wait'));
    await until(() => running.stdout.includes('waiting'));
    running.child.kill('SIGTERM');
    await until(async () => (await modern(url, 'tools/list')).status === 503);
    return { running, calling, streams };
  }

  for (const [mode, behaviour, lastLine] of [
    ['serve', "drains and exits, whatever the app's timers", 'waiting'],
    ['own handler', 'drains and leaves the exit to an app that has its own handler', 'cleaned up'],
    ['own app', 'is kept alive by no timer or socket of ours', 'waiting'],
  ]) {
    it(behaviour, async () => {
      const { running, calling, streams } = await startDraining(mode);
      running.child.kill('SIGUSR2');
      expect(textOf((await calling).body)).to.equal('finished');
      await Promise.all(streams.map(({ done }) => done));
      expect(await running.exited).to.equal(0);
      expect(running.stdout.trimEnd().split('\n').at(-1)).to.equal(lastLine);
    });
  }

  it('stops at once on a second signal', async () => {
    const { running, calling } = await startDraining('serve');
    running.child.kill('SIGTERM');
    await rejection(calling);
    expect(await running.exited).to.equal('SIGTERM');
  });
});
