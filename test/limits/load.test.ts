import { expect } from 'chai';
import express from 'express';
import { ErrorCode } from 'plain-mcp';
import { startPipe } from '../support/pipe.js';
import { callOf, echo, expectError, expectRefusal, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { httpText, openSocket } from '../support/socket.js';
import { gate, until } from '../support/wait.js';
import { envelope, modern, openSession, openSse, rpc, send } from '../support/wire.js';
import { CLIENTS } from './clients.js';

const { Unavailable } = ErrorCode;
const resources = [{ name: 'note', uriTemplate: 'note://{id}', handler: () => 'text' }];

for (const [transport, connect] of Object.entries(CLIENTS)) {
  describe(`the limits on running calls, over ${transport}`, () => {
    for (const [key, limit, size] of [
      ['calls', 2, 1],
      ['bytesInFlight', 30_000, 12_000],
    ] as const) {
      it(`refuse a call past ${key}, until another has ended`, async () => {
        const { tool, calls, started } = holder();
        const request = await connect({ tools: [tool, echo], limits: { [key]: limit } });
        const text = 'x'.repeat(size);
        const held = [1, 2].map(() => request('tools/call', callOf('hold', { tag: text })));
        await started(2);
        const refused = await request('tools/call', callOf('echo', { text }));
        expectError(refused, Unavailable, `limits.${key} (${limit})`);
        if ('status' in refused) expect(refused.status).to.equal(503);
        for (const call of calls) call.finish();
        await Promise.all(held);
        expect(textOf(await request('tools/call', callOf('echo', { text })))).to.equal(text);
      });
    }

    it("abort a call past the definition's timeoutMs, or else the config's", async () => {
      const [own, inherited] = [holder({ name: 'own', timeoutMs: 15 }), holder({ name: 'inherited' })];
      const prompts = [{ name: 'deaf', handler: () => new Promise(() => {}) }];
      const request = await connect({ tools: [own.tool, inherited.tool], prompts, timeoutMs: 10 });
      for (const [{ tool, calls }, ms] of [
        [own, 15],
        [inherited, 10],
      ] as const) {
        const reply = await request('tools/call', callOf(tool.name));
        expect(reply.result.isError).to.equal(true);
        expect(textOf(reply)).to.include(`timeoutMs (${ms})`);
        expect(calls[0].signal.reason.name).to.equal('TimeoutError');
      }
      expectError(await request('prompts/get', { name: 'deaf' }), -32603, 'timeoutMs (10)');
    });
  });
}

describe('limits.calls', () => {
  it('lets the handshake, ping and cancellation through, and says when to retry', async () => {
    const { tool, started } = holder();
    const { url } = await startHttp({ tools: [tool], limits: { calls: 1 } });
    const session = await openSession(url);
    const calling = session.request('tools/call', callOf('hold'), { id: 1 });
    await started();
    expect((await session.request('tools/list')).headers['retry-after']).to.equal('1');
    expect((await (await openSession(url)).request('ping')).status).to.equal(200);
    await session.notify('cancelled', { requestId: 1 });
    await calling;
    expect((await session.request('tools/list')).status).to.equal(200);
  });

  it('counts a cancelled call for as long as its handler runs on', async () => {
    const { open, opened } = gate();
    const pipe = await startPipe({ tools: [{ name: 'deaf', handler: () => opened }], limits: { calls: 1 } });
    pipe.write(rpc('tools/call', callOf('deaf', {}, { _meta: envelope() }), 'deaf'));
    pipe.write({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'deaf' } });
    expectError(await pipe.modern('tools/list'), Unavailable, 'limits.calls');
    open();
    await until(async () => (await pipe.modern('tools/list')).result);
  });
});

describe('limits.bytesInFlight', () => {
  const limits = { bytesInFlight: 100_000, messageBytes: 90_000 };
  const upload = (url, size) => modern(url, 'tools/call', callOf('echo', { text: 'x'.repeat(size) }));

  it('counts an upload as it arrives, and frees it when its client leaves', async () => {
    const { url } = await startHttp({ tools: [echo], limits });
    const { socket } = openSocket(url, httpText(url, { headers: { 'content-length': 90_000 } }));
    expect((await upload(url, 60_000)).status).to.equal(200);
    socket.write(' '.repeat(80_000));
    const refused = await until(() => upload(url, 60_000).then((reply) => reply.status !== 200 && reply));
    expectRefusal(refused, 503, Unavailable, 'limits.bytesInFlight (100000)');
    expect((await upload(url, 10)).status).to.equal(200);
    socket.destroy();
    await until(async () => (await upload(url, 80_000)).status === 200);
  });

  it('weighs a message by its values as well as its bytes', async () => {
    const { url } = await startHttp({ tools: [echo], limits });
    const reply = await modern(url, 'tools/call', callOf('echo', { text: '', more: Array(5000).fill({}) }));
    expectRefusal(reply, 503, Unavailable, 'limits.bytesInFlight');
  });

  it('refuses an upload that had arrived while middleware was waiting', async () => {
    const app = express().use((_req, _res, next) => setTimeout(next, 10));
    const { url } = await startHttp({ tools: [echo], limits: { ...limits, bytesInFlight: 1000 } }, { app });
    expectRefusal(await upload(url, 50_000), 503, Unavailable, 'limits.bytesInFlight');
    expectRefusal(await upload(url, 95_000), 413, -32600, 'limits.messageBytes');
  });
});

describe('limits.streams', () => {
  it('counts GET, HTTP+SSE and listen streams together', async () => {
    const { url } = await startHttp({ limits: { streams: 3 } });
    const openers = [
      async () => (await openSession(url)).get(),
      () => send(url, { method: 'GET' }),
      () => modern(url, 'subscriptions/listen', { notifications: {} }),
    ];
    const streams = await Promise.all(openers.map((open) => open()));
    for (const [index, open] of openers.entries()) {
      expectRefusal(await open(), 503, Unavailable, 'limits.streams (3)');
      streams[index].abort();
      await until(async () => (await open()).status === 200);
    }
  });

  it('counts listens on stdio', async () => {
    const pipe = await startPipe({ limits: { streams: 1 } });
    const listen = (id) => pipe.write(rpc('subscriptions/listen', { notifications: {}, _meta: envelope() }, id));
    listen('first');
    listen('refused');
    expectError(await pipe.next(({ id }) => id === 'refused'), Unavailable, 'limits.streams (1)');
    pipe.write({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'first' } });
    listen('second');
    await pipe.next(({ params }) => params?._meta['io.modelcontextprotocol/subscriptionId'] === 'second');
  });
});

describe('limits.subscriptions', () => {
  for (const transport of ['modern HTTP', 'stdio']) {
    it(`bounds one listen over ${transport}`, async () => {
      const request = await CLIENTS[transport]({ resources });
      const resourceSubscriptions = Array.from({ length: 1001 }, (_, id) => `note://${id}`);
      const refused = await request('subscriptions/listen', { notifications: { resourceSubscriptions } });
      expectError(refused, -32602, 'limits.subscriptions (1000)');
    });
  }

  it('bounds one session, on HTTP and on stdio', async () => {
    const config = { resources, limits: { subscriptions: 1 } };
    const clients = [await openSse((await startHttp(config)).url), await startPipe(config, { version: '2025-11-25' })];
    for (const { request } of clients) {
      for (const uri of ['note://1', 'note://1']) {
        expect(await request('resources/subscribe', { uri })).to.have.property('result');
      }
      expectError(await request('resources/subscribe', { uri: 'note://2' }), -32602, 'limits.subscriptions (1)');
      await request('resources/unsubscribe', { uri: 'note://1' });
      expect(await request('resources/subscribe', { uri: 'note://2' })).to.have.property('result');
    }
  });
});
