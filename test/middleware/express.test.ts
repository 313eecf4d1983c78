import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import compression from 'compression';
import express5 from 'express';
import express4 from 'express4';
import { mcpRouter, parserErrors } from 'plain-mcp/express';
import { bulk, callOf, echo, expectRefusal, holder, textOf } from '../support/probes.js';
import { listen, makeServer, startHttp } from '../support/server.js';
import { modern, openSession, openSse, rpc, send } from '../support/wire.js';

async function echoEverywhere(url, text) {
  const params = callOf('echo', { text });
  const replies = [
    (await modern(url, 'tools/call', params)).body,
    (await (await openSession(url)).request('tools/call', params)).body,
    await (await openSse(url)).request('tools/call', params),
  ];
  expect(replies.map(textOf)).to.deep.equal([text, text, text]);
}

for (const [name, express] of Object.entries<any>({ 'Express 4': express4, 'Express 5': express5 })) {
  describe(`in an app on ${name}`, () => {
    const below = (middleware, config = {}) =>
      startHttp({ tools: [echo, bulk], ...config }, { app: express().use(middleware) });

    for (const [mount, dialled] of [
      ['/', '/'],
      ['/api/v1/mcp', '/api/v1/mcp'],
      ['/mcp', '/mcp/'],
      ['/mcp', '/mcp?key=a%20b'],
      ['/mcp', '/mcp/?next=/a'],
      ['/:tenant/mcp', '/caf%C3%A9/mcp'],
    ]) {
      it(`serves ${dialled} when mounted at ${mount}`, async () => {
        const { origin } = await startHttp({ tools: [echo] }, { app: express(), path: mount });
        await echoEverywhere(origin + dialled, 'here');
      });
    }

    it("gives handlers the app's request, route parameters and locals", async () => {
      const who = { name: 'who', handler: (_args, ctx) => `${ctx.locals.user}@${ctx.transport.req.params.tenant}` };
      const app = express().use((_req, res, next) => ((res.locals.user = 'ann'), next()));
      const { origin } = await startHttp({ tools: [who] }, { app, path: '/:tenant' });
      expect(textOf((await modern(`${origin}/acme`, 'tools/call', callOf('who'))).body)).to.equal('ann@acme');
    });

    it('gives the parameters of nested routers to handlers, and to routes added below its path', async () => {
      const describeRequest = ({ params, query, baseUrl }) => `${params.org} ${params.team} ${query.page} ${baseUrl}`;
      const tools = [{ name: 'where', handler: (_args, ctx) => describeRequest(ctx.transport.req) }];
      const router = mcpRouter(makeServer({ tools }).server);
      router.get('/about', (req, res) => res.send(describeRequest(req as never)));
      const teams = express.Router({ mergeParams: true }).use('/:team', router);
      const url = `${await listen(express().use('/:org', teams))}/acme/red`;
      const expected = 'acme red 2 /acme/red';
      expect(textOf((await modern(`${url}?page=2`, 'tools/call', callOf('where'))).body)).to.equal(expected);
      expect((await send(`${url}/about?page=2`, { method: 'GET' })).text).to.equal(expected);
    });

    for (const [parser, middleware] of Object.entries({
      'express.json': express.json(),
      'express.text': express.text({ type: '*/*' }),
      'express.raw': express.raw({ type: '*/*' }),
      'a parser for other types': express.urlencoded({ extended: false }),
      'middleware that waits': (_req, _res, next) => setTimeout(() => next(), 2),
    })) {
      it(`serves the body below ${parser}, under the same limits`, async () => {
        const { url } = await below(middleware, { limits: { depth: 6, messageBytes: 2000 } });
        await echoEverywhere(url, 'naïve 🙂');
        expectRefusal(await send(url, { body: rpc('ping', { a: [[[[[[]]]]]] }) }), 400, -32600, 'limits.depth');
        expectRefusal(
          await send(url, { body: rpc('ping', { a: 'x'.repeat(2000) }) }),
          413,
          -32600,
          'limits.messageBytes',
        );
        expectRefusal(await send(url, { body: [rpc('ping')] }), 400, -32600, 'batch');
      });
    }

    it("serves a big argument when mounted above the app's parser", async () => {
      const { url, app } = await startHttp({ tools: [echo] }, { app: express() });
      app.use(express.json());
      await echoEverywhere(url, 'x'.repeat(150_000));
    });

    it("turns the errors of the app's parser into JSON-RPC with parserErrors", async () => {
      const { url, app } = await below(express.json());
      app.use('/mcp', parserErrors);
      expectRefusal(await send(url, { body: '{"jsonrpc":' }), 400, -32700, 'not valid JSON');
      expectRefusal(await send(url, { body: rpc('ping', { a: 'x'.repeat(150_000) }) }), 413, -32600, '102400');
      const headers = { 'content-type': 'application/json; charset=latin1' };
      expectRefusal(await send(url, { headers, body: rpc('ping') }), 415, -32600, 'charset');
    });

    it("leaves the app's other errors to the app", async () => {
      const { url, app } = await below((_req, _res, next) => next(new Error('mine')));
      app.use(parserErrors, (error, _req, res, _next) => res.status(418).send(error.message));
      expect(await send(url, { body: rpc('ping') })).to.include({ status: 418, text: 'mine' });
    });

    it('serves a compressed body that the parser has inflated', async () => {
      const session = await openSession((await below(express.json())).url);
      const body = gzipSync(JSON.stringify(rpc('tools/call', callOf('echo', { text: 'zipped' }))));
      expect(textOf((await session.post(body, { headers: { 'content-encoding': 'gzip' } })).body)).to.equal('zipped');
    });

    it('gets each event out at once below compression', async () => {
      const { tool, started } = holder({ streaming: true });
      const { url } = await below(compression({ threshold: 0 }), { tools: [tool, echo] });
      const calling = modern(url, 'tools/call', callOf('hold'), { meta: { progressToken: 1 } });
      const call = await started();
      void call.notify.progress(1);
      const reply = await calling;
      await reply.next(({ method }) => method === 'notifications/progress');
      expect(reply.headers).to.include({ 'x-accel-buffering': 'no', 'cache-control': 'no-cache, no-transform' });
      call.finish();
      expect(textOf(await reply.final())).to.equal('done');
      await echoEverywhere(url, 'naïve');
    });

    it('lets compression have its JSON replies', async () => {
      const { url } = await below(compression({ threshold: 0 }));
      const [list, big] = [
        await modern(url, 'tools/list'),
        await modern(url, 'tools/call', callOf('bulk', { size: 1e6 })),
      ];
      expect(list.body.result.tools).to.have.length(2);
      expect(big.headers['content-encoding']).to.equal('gzip');
      expect(textOf(big.body)).to.have.length(1e6);
    });

    for (const streaming of [false, true]) {
      it(`carries on when the app has answered first (streaming: ${streaming})`, async () => {
        const { tool, started } = holder({ streaming });
        let response;
        const { url, logged } = await below((_req, res, next) => ((response = res), next()), { tools: [tool] });
        const session = await openSession(url);
        const calling = session.request('tools/call', callOf('hold', {}, { _meta: { progressToken: 1 } }));
        const call = await started();
        response.status(504).send('too slow');
        if (streaming) void call.notify.progress(1);
        call.finish();
        expect(await calling).to.include({ status: 504, text: 'too slow' });
        expect((await session.request('ping')).body.result).to.deep.equal({});
        expect(logged).to.deep.equal([]);
      });
    }
  });
}
