import { expect } from 'chai';
import { defineCompletion } from 'plain-mcp';
import { z } from 'zod';
import { makeServer, startHttp } from '../support/server.js';
import { MODERN, modern, openSession } from '../support/wire.js';
import { ERAS, ROOTS, WAYS, YES, nameWay, startCaller, textOf } from './callers.js';

const everyKind = (definition) => ({
  tools: [{ name: 'it', ...definition }],
  prompts: [{ name: 'it', ...definition }],
  resources: [{ name: 'it', uri: 'test://it', ...definition }],
});
const REQUESTS = {
  'tools/call': { name: 'it' },
  'prompts/get': { name: 'it' },
  'resources/read': { uri: 'test://it' },
};

describe('requiredCapabilities', () => {
  const UI = { extensions: { 'example.com/ui': { mimeTypes: ['a', 'b'] } } };

  for (const [required, capabilities, missing] of [
    [['roots', 'sampling'], { roots: {} }, { sampling: {} }],
    [['elicitation'], {}, { elicitation: {} }],
    [['elicitation'], { elicitation: { url: {} } }, { elicitation: { form: {} } }],
    [['elicitation', 'elicitation.url'], { elicitation: {} }, { elicitation: { url: {} } }],
    [['elicitation', 'elicitation.url'], {}, { elicitation: { form: {}, url: {} } }],
    [['sampling.tools'], { sampling: {} }, { sampling: { tools: {} } }],
    [
      UI,
      { extensions: { 'example.com/ui': { mimeTypes: ['a'] } } },
      { extensions: { 'example.com/ui': { mimeTypes: ['b'] } } },
    ],
  ]) {
    it(`refuses with 400 and exactly ${JSON.stringify(missing)}, before anything runs or streams`, async () => {
      const ran = [];
      const note = () => ran.push(1);
      const { url } = await startHttp(
        everyKind({ requiredCapabilities: required, streaming: true, ask: note, handler: note }),
      );
      for (const [method, params] of Object.entries(REQUESTS)) {
        const { status, isStream, body } = await modern(url, method, params, { capabilities });
        expect([status, isStream, body.error.code]).to.deep.equal([400, false, -32021]);
        expect(body.error.data).to.deep.equal({ requiredCapabilities: missing });
      }
      expect(ran).to.deep.equal([]);
    });
  }

  it('is checked before the arguments, and again on every request', async () => {
    const input = z.object({ id: z.string() });
    const tools = [{ name: 'it', input, requiredCapabilities: ['elicitation'], ask: () => 1, handler: () => 'ran' }];
    const { url } = await startHttp({ tools });
    const call = (args, capabilities) => modern(url, 'tools/call', { name: 'it', arguments: args }, { capabilities });
    expect(textOf((await call({ id: '1' }, { elicitation: {} })).body.result)).to.equal('ran');
    expect((await call({}, {})).body.error.code).to.equal(-32021);
  });

  for (const way of WAYS.filter(({ version }) => version === '2025-11-25')) {
    it(`is enforced over ${nameWay(way)}, as an error result or -32603`, async () => {
      const config = everyKind({ requiredCapabilities: ['roots'], ask: () => 1, handler: () => 'ran' });
      const { call } = await startCaller(config, { ...way, capabilities: { sampling: {} } });
      const [tool, ...others] = await Promise.all(Object.entries(REQUESTS).map((request) => call(...request)));
      expect(tool.result.isError).to.equal(true);
      expect(others.map(({ error }) => error.code)).to.deep.equal([-32603, -32603]);
      for (const message of [textOf(tool.result), others[0].error.message]) expect(message).to.include('needs: roots');
    });
  }

  it('on a completion is an error at start-up', () => {
    const completion: any = { prompt: 'p', argument: 'a', handler: () => [], requiredCapabilities: ['roots'] };
    expect(() => defineCompletion(completion)).to.throw('requiredCapabilities');
    expect(() => makeServer({ completions: [completion] })).to.throw('requiredCapabilities');
  });
});

describe('a question that the caller did not declare', () => {
  const ask = (_args, ctx) => Promise.all([ctx.roots(), ctx.confirm('sure', 'Sure?')]).catch(() => 'swallowed');
  const tools = ['one', 'two'].map((name) => ({ name, ask, streaming: true, handler: () => 'ran' }));

  it('gets 400 and -32021, with one warning for each definition', async () => {
    const { url, logged } = await startHttp({ tools });
    for (const name of ['one', 'one', 'two']) {
      const { status, body } = await modern(url, 'tools/call', { name }, { capabilities: { roots: {} } });
      expect([status, body.error.code]).to.deep.equal([400, -32021]);
      expect(body.error.data).to.deep.equal({ requiredCapabilities: { elicitation: {} } });
    }
    const named = logged.map(({ level, message }) => [level, /"(\w+)".*requiredCapabilities/.exec(message)[1]]);
    expect(named).to.deep.equal([
      ['warn', 'one'],
      ['warn', 'two'],
    ]);
  });

  it('keeps its whole round from a session', async () => {
    const { callTool } = await startCaller({ tools }, { ...ERAS[0], capabilities: { roots: {} } });
    const { result, questions } = await callTool('one', () => ROOTS);
    expect([result.isError, questions]).to.deep.equal([true, []]);
  });

  for (const way of ERAS) {
    it(`is avoided with ctx.supports, over ${nameWay(way)}`, async () => {
      const careful = (_args, ctx) => ctx.supports('elicitation') && ctx.confirm('sure', 'Sure?');
      const config = { tools: [{ name: 'it', ask: careful, handler: (_args, ctx) => String(ctx.answers) }] };
      for (const [capabilities, answer] of [
        [{}, 'false'],
        [{ elicitation: { url: {} } }, 'false'],
        [{ elicitation: {} }, 'true'],
      ]) {
        const { callTool } = await startCaller(config, { ...way, capabilities });
        expect(textOf((await callTool('it', () => YES)).result)).to.equal(answer);
      }
    });
  }
});

describe('needsSession', () => {
  const config = everyKind({ needsSession: true, handler: (_args, ctx) => ctx.session.id });

  for (const transport of ['http', 'stdio']) {
    it(`hides a definition from modern callers over ${transport}`, async () => {
      const { call } = await startCaller(config, { transport, version: MODERN });
      for (const list of ['tools', 'prompts', 'resources']) {
        expect((await call(`${list}/list`)).result[list]).to.deep.equal([]);
      }
      for (const request of Object.entries(REQUESTS)) expect((await call(...request)).error.code).to.equal(-32602);
    });
  }

  it('serves it to a session', async () => {
    const session = await openSession((await startHttp(config)).url);
    expect((await session.request('tools/list')).body.result.tools).to.have.length(1);
    for (const [method, params] of Object.entries(REQUESTS)) {
      expect(textOf((await session.request(method, params)).body.result)).to.equal(session.id);
    }
  });

  it('is warned of once at start-up, if any caller could lack a session', () => {
    expect(makeServer(config).logged.map(({ message }) => message.split(' ')[0])).to.deep.equal(['needsSession']);
    expect(makeServer({ ...config, protocolVersions: ['2025-11-25'] }).logged).to.deep.equal([]);
  });
});
