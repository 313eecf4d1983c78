import { expect } from 'chai';
import express from 'express';
import { startHttp } from '../support/server.js';
import { VERSIONS, speak } from '../support/speak.js';
import { CLIENT_INFO, MODERN, modern, openSession, openSse } from '../support/wire.js';

function spy() {
  const seen: any = { tools: [{ name: 'spy', handler: (_args, ctx) => void (seen.ctx = ctx) }] };
  return seen;
}

describe('ctx', () => {
  for (const version of VERSIONS) {
    it(`describes a request on ${version}`, async () => {
      const seen = spy();
      const capabilities = { roots: {}, elicitation: {} };
      const auth = { subject: 'ada', scopes: ['read'] };
      const { pipe } = await speak({ tools: seen.tools }, version, { capabilities, auth, locals: { tenant: 'a' } });
      const params = { name: 'spy', arguments: { stray: 1 } };
      const meta = { progressToken: 0, trace: { id: 1 } };
      if (version === MODERN) {
        await pipe.modern('tools/call', params, {
          id: 'x',
          meta: { ...meta, 'io.modelcontextprotocol/clientInfo': CLIENT_INFO },
        });
      } else await pipe.request('tools/call', { ...params, _meta: meta }, 'x');

      const { ctx } = seen;
      const fields = {
        protocolVersion: version,
        client: { info: CLIENT_INFO, capabilities },
        progressToken: 0,
        request: { jsonrpc: '2.0', id: 'x', method: 'tools/call', params: { ...params, _meta: ctx.meta } },
        transport: { kind: 'stdio' },
        locals: { tenant: 'a' },
        auth,
        answers: undefined,
        task: undefined,
        inputResponses: {},
        requestState: undefined,
      };
      for (const [name, value] of Object.entries(fields)) expect(ctx[name], name).to.deep.equal(value);
      expect(ctx.meta).to.deep.include(meta);
      expect(ctx.signal.aborted).to.equal(false);
      expect(typeof ctx.session?.id).to.equal(version === MODERN ? 'undefined' : 'string');

      const { supports, inputResponse } = ctx;
      expect(inputResponse('constructor')).to.equal(null);
      const verdicts = ['roots', { roots: {} }, 'sampling', 'elicitation', 'elicitation.url'].map(supports);
      expect(verdicts).to.deep.equal([true, true, false, version >= '2025-06-18', false]);
    });
  }

  const CALLERS = {
    'modern-http': (url, headers) => modern(url, 'tools/call', { name: 'spy' }, { headers }),
    'streamable-http': async (url, headers) =>
      (await openSession(url)).request('tools/call', { name: 'spy' }, { headers }),
    sse: async (url, headers) => (await openSse(url)).request('tools/call', { name: 'spy' }, { headers }),
  };
  for (const [kind, call] of Object.entries(CALLERS)) {
    it(`has the call's own Express request and locals on ${kind}`, async () => {
      const seen = spy();
      const app = express().use((req, res, next) => {
        res.locals.tenant = req.get('x-tenant');
        next();
      });
      await call((await startHttp({ tools: seen.tools }, { app })).url, { 'x-tenant': 'a' });
      const { transport, locals, auth, meta, progressToken } = seen.ctx;
      expect([transport.kind, transport.req.get('x-tenant'), locals.tenant]).to.deep.equal([kind, 'a', 'a']);
      expect([auth, progressToken, typeof meta]).to.deep.equal([undefined, undefined, 'object']);
    });
  }
});

describe('a definition that needs a session', () => {
  it('exists only for callers that have one', async () => {
    const tools = [{ name: 'mine', needsSession: true, handler: (_args, ctx) => typeof ctx.session.id }];
    const { pipe, pages, call } = await speak({ tools });
    expect(await pages('tools/list')).to.deep.equal([['mine']]);
    expect((await call('mine')).content[0].text).to.equal('string');
    expect((await pipe.modern('tools/list')).result.tools).to.deep.equal([]);
    expect((await pipe.modern('tools/call', { name: 'mine' })).error.message).to.include('Unknown tool');
  });
});
