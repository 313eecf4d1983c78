import { expect } from 'chai';
import compression from 'compression';
import express from 'express';
import { ErrorCode } from 'plain-mcp';
import { bulk, callOf, expectRefusal, flooder, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { httpText, modernText, openSocket } from '../support/socket.js';
import { TASKS, taskClient } from '../support/tasks.js';
import { gate, sleep, until } from '../support/wait.js';
import { CLIENT_INFO, MODERN, envelope, modern, openSession, openSse, rpc, send } from '../support/wire.js';

const KiB = 1024;
const MiB = 1024 * KiB;
/** Well past what the kernel buffers for a socket. */
const TORRENT = { count: 1000, size: 32 * KiB };
const limits = { streamBufferBytes: 256 * KiB };

/** Keeps each response, and can shorten the minute after which a stalled connection is dropped. */
async function start(config = {}, { stallMs = 0, app = express() } = {}) {
  const { tool, state } = flooder();
  const responses = [];
  app.use((_req, res, next) => {
    const setTimeout = res.setTimeout.bind(res);
    if (stallMs) res.setTimeout = (ms, listener) => setTimeout(ms && stallMs, listener);
    responses.push(res);
    next();
  });
  const started = await startHttp({ tools: [tool, bulk], limits, ...config }, { app });
  const { url } = started;
  const stall = (name, args) =>
    openSocket(url, modernText(url, 'tools/call', callOf(name, args), { progressToken: 1 }));
  return { ...started, state, responses, stall };
}

describe('an HTTP client that stops reading', () => {
  it('holds up a handler that awaits its notifications, and gets them all when it reads again', async () => {
    const { stall, state, responses } = await start();
    const client = stall('flood', { ...TORRENT, awaits: true });
    await until(() => responses[0]?.writableLength > 0);
    await sleep(100);
    expect(state.sent).to.be.below(TORRENT.count);
    expect(responses[0].writableLength).to.be.below(limits.streamBufferBytes);
    client.read();
    await until(() => state.isOver && client.received.endsWith('0\r\n\r\n'));
    expect(client.received.match(/notifications\/progress/g)).to.have.length(TORRENT.count);
    expect(client.received).to.include('flooded');
  });

  it('loses its stream past streamBufferBytes, which aborts a modern call and is logged once', async () => {
    const { stall, state, responses, logged } = await start();
    for (const index of [0, 1]) {
      stall('flood', { ...TORRENT, awaits: false });
      await until(() => responses[index]?.destroyed);
      expect(state.signal.aborted).to.equal(true);
    }
    expect(state.sent).to.be.below(50);
    expect(logged.map(({ message }) => message.includes('limits.streamBufferBytes'))).to.deep.equal([true]);
  });

  it('has what it leaves unread counted in bytes, not in characters', async () => {
    const { tool, started } = holder({ streaming: true });
    const { stall } = await start({ tools: [tool] });
    stall('hold', {});
    const { notify, signal } = await started();
    // Together these are past the limit in bytes, but not in characters.
    for (let step = 1; step <= 6; step++) void notify.progress(step, 6, '語'.repeat(32 * KiB));
    expect(signal.aborted).to.equal(true);
  });

  it("loses a session's GET stream in the same way, but neither its call nor its session", async () => {
    const { url, responses } = await start();
    const session = await openSession(url, { version: '2025-03-26' });
    openSocket(url, httpText(url, { method: 'GET', headers: { 'mcp-session-id': session.id } }));
    const stream = await until(() => responses.find((res) => res.req.method === 'GET' && res.headersSent));
    const params = callOf('flood', { ...TORRENT, awaits: false }, { _meta: { progressToken: 1 } });
    const reply = await session.request('tools/call', params, { headers: { accept: 'application/json' } });
    expect(textOf(reply.body)).to.equal('flooded');
    expect(stream.destroyed).to.equal(true);
  });

  describe('on HTTP+SSE', () => {
    async function openStalled(config = {}) {
      const { url, responses } = await start(config);
      const client = openSocket(url, httpText(url, { method: 'GET' })).read();
      const endpoint = new URL(await until(() => /data: (.+)\n/.exec(client.received)?.[1]), url);
      client.socket.pause();
      const post = (body) => send(endpoint, { body });
      await post(rpc('initialize', { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: CLIENT_INFO }));
      await post({ jsonrpc: '2.0', method: 'notifications/initialized' });
      return { client, post, stream: responses[0] };
    }

    it('gets no more replies made until it reads again', async () => {
      let runs = 0;
      const { client, post } = await openStalled({
        tools: [{ name: 'big', handler: () => `${'x'.repeat(MiB)} run ${++runs}.` }],
      });
      for (let count = 0; count < 24; count++) await post(rpc('tools/call', callOf('big')));
      expect(runs).to.be.below(24);
      client.socket.resume();
      await until(() => runs === 24 && client.received.includes('run 24.'));
    });

    it('cannot pile up the replies to pings', async () => {
      const { post, stream } = await openStalled();
      for (let count = 0; count < 24 && !stream.destroyed; count++) await post(rpc('ping', {}, 'x'.repeat(MiB)));
      expect(stream.destroyed).to.equal(true);
    });
  });

  for (const [name, app] of Object.entries({
    plain: express,
    compressed: () => express().use(compression({ level: 0 })),
  })) {
    it(`has its ${name} reply counted against bytesInFlight until it leaves`, async () => {
      const { url, responses } = await start({ limits: { bytesInFlight: 8 * MiB } }, { app: app() });
      const request = modernText(url, 'tools/call', callOf('bulk', { size: 32 * MiB }));
      const { socket } = openSocket(url, request.replace('\r\n', '\r\naccept-encoding: gzip\r\n'));
      await until(() => responses[0]?.headersSent);
      expectRefusal(await modern(url, 'tools/list'), 503, ErrorCode.Unavailable, 'limits.bytesInFlight');
      socket.destroy();
      await until(async () => (await modern(url, 'tools/list')).status === 200);
    });
  }

  describe('and fetches a stored result again', () => {
    const config = { tools: [{ ...bulk, task: true }], resumable: true, limits: { bytesInFlight: 8 * MiB } };

    async function expectRefusedWhileUnread({ url, responses }, request, fetchAgain) {
      // A client can finish reading a reply before the server hears that it was written.
      await until(() => responses.every((res) => res.destroyed));
      const index = responses.length;
      const { socket } = openSocket(url, httpText(url, request));
      await until(() => responses[index]?.writableLength > 8 * MiB);
      expectRefusal(await fetchAgain(), 503, ErrorCode.Unavailable, 'limits.bytesInFlight');
      socket.destroy();
      await until(async () => (await fetchAgain()).status === 200);
    }

    it("gets no more copies of a task's result past bytesInFlight", async () => {
      const started = await start(config);
      const client = taskClient(started.url);
      const { taskId } = await client.request('tools/call', callOf('bulk', { size: 32 * MiB }));
      await client.reaches(taskId, 'completed');
      const request = {
        headers: { 'mcp-protocol-version': MODERN, 'mcp-method': 'tasks/get', 'mcp-name': taskId },
        body: rpc('tasks/get', { taskId, _meta: envelope({ extensions: { [TASKS]: {} } }) }),
      };
      await expectRefusedWhileUnread(started, request, () => client.send('tasks/get', { taskId }));
    });

    it('gets no more copies of a resumable result past bytesInFlight', async () => {
      const tools = [{ ...bulk, handler: (args, ctx) => ctx.closeStream() ?? bulk.handler(args) }];
      const started = await start({ ...config, tools });
      const session = await openSession(started.url);
      const post = await session.request('tools/call', callOf('bulk', { size: 32 * MiB }));
      await post.done;
      const headers = {
        'mcp-session-id': session.id,
        'mcp-protocol-version': '2025-11-25',
        'last-event-id': post.events[0].id,
      };
      await expectRefusedWhileUnread(started, { method: 'GET', headers }, () => session.get({ headers }));
    });
  });

  it('is dropped once it has taken nothing for a while, from a reply or from a stream', async () => {
    const { stall, state, responses } = await start({}, { stallMs: 50 });
    stall('bulk', { size: 32 * MiB });
    stall('flood', { ...TORRENT, awaits: true });
    await until(() => responses.length === 2 && responses.every((res) => res.destroyed) && state.isOver);
    expect(state.signal.aborted).to.equal(true);
  });
});

describe('an HTTP client that reads', () => {
  const _meta = { progressToken: 1 };

  it('gets an awaited burst far past streamBufferBytes, on every transport', async () => {
    const { url, logged } = await start();
    const params = callOf('flood', { count: 12, size: 512 * KiB, awaits: true }, { _meta });
    const sse = await openSse(url, { version: '2025-11-25' });
    await sse.request('tools/call', params);
    const replies = [
      await modern(url, 'tools/call', params, { meta: _meta }),
      await (await openSession(url)).request('tools/call', params),
    ];
    await Promise.all(replies.map(({ done }) => done));
    for (const { messages } of [sse.stream, ...replies]) {
      expect(messages.filter(({ method }) => method)).to.have.length(12);
      expect(textOf(messages.at(-1))).to.equal('flooded');
    }
    expect(logged).to.deep.equal([]);
  });

  it('gets awaited notifications from many calls that share one HTTP+SSE stream', async () => {
    const { open, opened } = gate();
    const { tool } = flooder();
    let waiting = 0;
    const together = {
      ...tool,
      handler: (args, ctx, notify) => (waiting++, opened.then(() => tool.handler(args, ctx, notify))),
    };
    const { request, stream } = await openSse((await start({ tools: [together] })).url, { version: '2025-11-25' });
    const params = callOf('flood', { count: 2, size: 200 * KiB, awaits: true }, { _meta });
    const calling = Promise.all(Array.from({ length: 8 }, () => request('tools/call', params)));
    await until(() => waiting === 8);
    open();
    expect((await calling).map(textOf)).to.deep.equal(Array(8).fill('flooded'));
    expect(stream.messages.filter(({ method }) => method)).to.have.length(16);
  });

  it('gets many large replies at once on one HTTP+SSE stream', async () => {
    const { url } = await start({ tools: [{ ...bulk, handler: (args) => sleep(20).then(() => bulk.handler(args)) }] });
    const { request } = await openSse(url);
    const replies = await Promise.all(
      Array.from({ length: 8 }, () => request('tools/call', callOf('bulk', { size: 2 * MiB }))),
    );
    expect(replies.map((reply) => textOf(reply).length)).to.deep.equal(Array(8).fill(2 * MiB));
  });

  it('gets a reply that is larger than bytesInFlight, as JSON and as a stream', async () => {
    const { url } = await start({
      tools: [bulk, { ...bulk, name: 'streamed', streaming: true }],
      limits: { ...limits, bytesInFlight: MiB },
    });
    for (const name of ['bulk', 'streamed']) {
      const reply = await modern(url, 'tools/call', callOf(name, { size: 6 * MiB }));
      await reply.done;
      expect(textOf(await reply.final())).to.have.length(6 * MiB);
    }
  });

  it('is not timed for being quiet after it was behind', async () => {
    const { tool, started } = holder({ streaming: true });
    const { url, responses } = await start({ tools: [tool] });
    const calling = modern(url, 'tools/call', callOf('hold'), { meta: _meta });
    const call = await started();
    const caughtUp = call.notify.progress(1, 1, 'x'.repeat(70 * KiB));
    expect(responses[0].socket.timeout).to.be.above(0);
    await caughtUp;
    await until(() => responses[0].socket.timeout === 0);
    call.finish();
    expect(textOf(await (await calling).final())).to.equal('done');
  });
});
