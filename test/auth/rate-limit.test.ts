import { expect } from 'chai';
import express from 'express';
import { ErrorCode, inputRequired, memoryBackplane } from 'plain-mcp';
import { OAUTH, TRANSPORTS, bearer, startCallers } from '../support/callers.js';
import { startHttp } from '../support/server.js';
import { until } from '../support/wait.js';
import { modern, openSession } from '../support/wire.js';

const handler = () => 'done';
const once = { limit: 1, windowMs: 60_000 };
const tools = [
  { name: 'a', handler },
  { name: 'b', handler },
  { name: 'roomy', handler, rateLimit: { limit: 3, windowMs: 60_000 } },
  { name: 'free', handler, rateLimit: false },
];
const callA = (url, headers?) => modern(url, 'tools/call', { name: 'a' }, { headers });

describe('rateLimit', () => {
  for (const transport of TRANSPORTS) {
    it(`counts for each tool and subject, across connections, on ${transport}`, async () => {
      const { as } = await startCallers(transport, { tools, rateLimit: once });
      async function allowedOfFive(subject, name) {
        const { request } = await as(subject);
        const replies = await Promise.all(Array.from({ length: 5 }, () => request('tools/call', { name })));
        for (const { error } of replies) if (error) expect(error.code).to.equal(ErrorCode.RateLimited);
        return replies.filter(({ result }) => result).length;
      }
      expect(await allowedOfFive('alice', 'a')).to.equal(1);
      expect(await allowedOfFive('alice', 'a')).to.equal(0);
      expect(await allowedOfFive('alice', 'b')).to.equal(1);
      expect(await allowedOfFive('bob', 'a')).to.equal(1);
      expect(await allowedOfFive('alice', 'roomy')).to.equal(3);
      expect(await allowedOfFive('alice', 'free')).to.equal(5);
    });
  }

  it('answers 429 with Retry-After, and names the limit', async () => {
    const { url } = await startHttp({ tools, rateLimit: once });
    await callA(url);
    const session = await openSession(url);
    for (const { status, headers, body } of [await callA(url), await session.request('tools/call', { name: 'a' })]) {
      expect(status).to.equal(429);
      expect(body.error.message).to.include('rateLimit (1 in 60000 ms)');
      expect(Number(headers['retry-after'])).to.equal(Math.ceil(body.error.data.retryAfterMs / 1000));
    }
  });

  it('tells anonymous callers apart by req.ip, which follows a proxy only when the app trusts it', async () => {
    for (const isTrusted of [true, false]) {
      const { url } = await startHttp({ tools, rateLimit: once }, { app: express().set('trust proxy', isTrusted) });
      await callA(url, { 'x-forwarded-for': '192.0.2.1' });
      expect((await callA(url, { 'x-forwarded-for': '192.0.2.1' })).status).to.equal(429);
      expect((await callA(url, { 'x-forwarded-for': '192.0.2.2' })).status).to.equal(isTrusted ? 200 : 429);
    }
  });

  it('lets a caller in again after the window', async () => {
    const { url } = await startHttp({ tools, rateLimit: { limit: 1, windowMs: 1000 } });
    await until(async () => (await callA(url)).status === 429);
    await until(async () => (await callA(url)).status === 200);
  });

  it('is shared by servers on one backplane', async () => {
    const config = { tools, rateLimit: once, auth: OAUTH, backplane: memoryBackplane(), secret: 's'.repeat(32) };
    const [first, second] = [await startHttp(config), await startHttp(config)];
    expect((await callA(first.url, bearer('alice'))).status).to.equal(200);
    expect((await callA(second.url, bearer('alice'))).status).to.equal(429);
  });

  for (const [form, definition] of Object.entries({
    ask: { ask: (_, ctx) => ctx.roots('where'), handler },
    inputRequired: {
      handler: (_, ctx) =>
        ctx.requestState ? 'done' : inputRequired({ inputRequests: { where: inputRequired.roots() }, requestState: 1 }),
    },
  })) {
    it(`counts a call with ${form} once, but a repeated round again`, async () => {
      const { url } = await startHttp({ tools: [{ name: 'a', ...definition }], rateLimit: once });
      const call = (params?) => modern(url, 'tools/call', { name: 'a', ...params }, { capabilities: { roots: {} } });
      const answer = {
        requestState: (await call()).body.result.requestState,
        inputResponses: { where: { roots: [] } },
      };
      expect((await call(answer)).body.result.content[0].text).to.equal('done');
      expect((await call(answer)).status).to.equal(429);
    });
  }
});
