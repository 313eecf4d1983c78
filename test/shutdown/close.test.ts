import { expect } from 'chai';
import express from 'express';
import { ErrorCode } from 'plain-mcp';
import { bulk, callOf, echo, expectError, expectRefusal, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { modernText, openSocket } from '../support/socket.js';
import { gate, rejection, sleep, until } from '../support/wait.js';
import { modern, openSession, openSse, rpc, send } from '../support/wire.js';

const PATIENT = { graceMs: 60_000 };
const expectShuttingDown = (reply) => expectRefusal(reply, 503, ErrorCode.Unavailable, 'shut');

describe('server.close', () => {
  it('refuses new work with 503 while running calls finish', async () => {
    const { tool, calls, started } = holder();
    const { url, server } = await startHttp({ tools: [tool, echo] });
    const [session, sse] = [await openSession(url), await openSse(url)];
    const running = [
      modern(url, 'tools/call', callOf('hold')).then(({ body }) => body),
      session.request('tools/call', callOf('hold')).then(({ body }) => body),
      sse.request('tools/call', callOf('hold')),
    ];
    await started(3);
    const closing = server.close(PATIENT);

    for (const refused of [
      await modern(url, 'tools/list'),
      await modern(url, 'subscriptions/listen', { notifications: {} }),
      await session.request('tools/list'),
      await session.get(),
      await sse.post(rpc('tools/list')),
      await send(url, { method: 'GET' }),
      (await openSession(url)).handshake,
    ]) {
      expectShuttingDown(refused);
      expect(refused.headers['retry-after']).to.equal('1');
    }
    for (const call of calls) call.finish();
    await closing;
    expect((await Promise.all(running)).map(textOf)).to.deep.equal(['done', 'done', 'done']);
    expectShuttingDown(await session.request('ping'));
  });

  it("lets a running call get its client's answer", async () => {
    const asks = { name: 'asks', ask: (_args, ctx) => ctx.confirm('sure', 'Sure?'), handler: () => 'confirmed' };
    const { url, server } = await startHttp({ tools: [asks] });
    const session = await openSession(url, { capabilities: { elicitation: {} } });
    const reply = await session.request('tools/call', callOf('asks'));
    const question = await reply.next(({ method }) => method === 'elicitation/create');
    const closing = server.close(PATIENT);
    const content = Object.fromEntries(
      Object.keys(question.params.requestedSchema.properties).map((key) => [key, true]),
    );
    expect((await session.respond(question.id, { action: 'accept', content })).status).to.equal(202);
    expect(textOf(await reply.final())).to.equal('confirmed');
    await closing;
  });

  it('ends listens with their result and removes every session, without waiting for them', async () => {
    const ended = [];
    const { url, server } = await startHttp({ onSessionEnded: (id) => ended.push(id) });
    const [session, silent, sse] = [await openSession(url), await openSession(url), await openSse(url)];
    const listen = await modern(url, 'subscriptions/listen', { notifications: {} }, { id: 'listen' });
    const streams = [listen, await session.get(), sse.stream];
    await server.close(PATIENT);
    await Promise.all(streams.map(({ done }) => done));
    expect(listen.messages.at(-1)).to.nested.include({ id: 'listen', 'result.resultType': 'complete' });
    expect(ended).to.have.members([session.id, silent.id, sse.id]);
  });

  it('aborts what outlasts graceMs, with an error that no balancer retries', async () => {
    const { tool, calls, started } = holder();
    const { url, server, logged } = await startHttp({ tools: [tool], graceMs: 10 });
    const [calling, overSse] = [
      modern(url, 'tools/call', callOf('hold')),
      (await openSse(url)).request('tools/call', callOf('hold')),
    ];
    await started(2);
    await server.close();
    expect(calls.map(({ signal }) => signal.aborted)).to.deep.equal([true, true]);
    expectRefusal(await calling, 200, -32603, 'shut down');
    expectError(await overSse, -32603, 'shut down');
    expect(logged).to.deep.equal([]);
  });

  it('refuses a grace time that is not a number of milliseconds, and stays open', async () => {
    const { url, server } = await startHttp();
    for (const graceMs of ['1000', NaN, -1]) {
      expect((await rejection(server.close({ graceMs } as never))).message).to.include('graceMs');
    }
    expect((await modern(url, 'server/discover')).status).to.equal(200);
  });

  it('can be hurried by a second call', async () => {
    const { tool, started } = holder();
    const { url, server } = await startHttp({ tools: [tool] });
    const calling = modern(url, 'tools/call', callOf('hold'));
    await started();
    await Promise.all([server.close(PATIENT), server.close({ graceMs: 0 })]);
    expectError((await calling).body, -32603, 'shut down');
  });

  it('waits for a reply to be read, but not past graceMs', async () => {
    const responses = [];
    const app = express().use((_req, res, next) => (responses.push(res), next()));
    const { url, server } = await startHttp({ tools: [bulk] }, { app });
    const request = modernText(url, 'tools/call', callOf('bulk', { size: 2 ** 25 }));
    const [slow] = [openSocket(url, request), openSocket(url, request)];
    await until(() => responses.filter((res) => res.headersSent).length === 2);
    const closing = server.close(PATIENT);
    await sleep(20);
    slow.read();
    await until(() => slow.received.length > 2 ** 25);
    await until(() => responses.filter((res) => res.destroyed).length === 1);
    await Promise.all([closing, server.close({ graceMs: 0 })]);
    expect(responses.map((res) => res.destroyed)).to.deep.equal([true, true]);
  });
});

describe('a request to a server that is not ready', () => {
  async function start() {
    const { open, opened } = gate();
    const arrived = gate();
    const app = express().use((_req, _res, next) => (next(), arrived.open()));
    const started = await startHttp({ tools: [() => opened.then((load: any) => load())] }, { app });
    const listing = modern(started.url, 'tools/list');
    await arrived.opened;
    return { ...started, listing, provide: open };
  }

  it('waits for it', async () => {
    const { listing, provide } = await start();
    provide(() => [echo]);
    expect((await listing).body.result.tools).to.have.length(1);
  });

  it('gets 503 if it fails to start', async () => {
    const { listing, provide } = await start();
    provide(() => Promise.reject(new Error('no database')));
    expectRefusal(await listing, 503, ErrorCode.Unavailable, 'failed to start');
  });

  it('gets 503 if it is closed first', async () => {
    const { listing, server } = await start();
    await server.close();
    expectShuttingDown(await listing);
  });
});
