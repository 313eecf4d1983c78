import { expect } from 'chai';
import { ErrorCode, McpError } from 'plain-mcp';
import { callOf, echo, expectError, expectRefusal, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { until } from '../support/wait.js';
import { MODERN, modern, send } from '../support/wire.js';

const key = (name) => `io.modelcontextprotocol/${name}`;
const thrower = (name, error) => ({ name, handler: () => Promise.reject(error) });
const chatty = {
  name: 'chatty',
  streaming: true,
  async handler(_args, _ctx, notify) {
    await notify.log('debug', 'small');
    await notify.log('error', 'big');
    await notify.progress(1);
    return 'said';
  },
};
const tools = [
  echo,
  chatty,
  { name: 'samples', streaming: true, requiredCapabilities: ['sampling'], handler: () => '' },
  thrower('crashes', new Error('secret')),
  thrower('unavailable', new McpError(ErrorCode.Unavailable, 'The database is down.')),
];

describe('a modern HTTP request', () => {
  let url;
  beforeEach(async () => ({ url } = await startHttp({ tools, instructions: 'Be kind.' })));

  it('discovers the server', async () => {
    const { result } = (await modern(url, 'server/discover')).body;
    expect(result).to.deep.include({ resultType: 'complete', supportedVersions: [MODERN], instructions: 'Be kind.' });
    expect(result).to.include({ ttlMs: 0, cacheScope: 'private' }).and.not.have.property('serverInfo');
    expect(result.capabilities).to.include.keys('tools', 'logging').and.not.have.any.keys('prompts', 'resources');
    expect(result._meta[key('serverInfo')]).to.deep.equal({ name: 'test', version: '1.0.0' });
  });

  const version = (inBody, inHeader) => ({
    meta: { [key('protocolVersion')]: inBody },
    headers: { 'mcp-protocol-version': inHeader, 'mcp-method': 'wrong' },
  });
  // Each of the first rows also has the faults of those below it, which shows the order of the checks.
  for (const [name, method, options, status, code, cause] of [
    [
      'no capabilities',
      'nope',
      { ...version(MODERN, '1'), meta: { [key('clientCapabilities')]: undefined } },
      400,
      -32602,
      'clientCapabilities',
    ],
    ['a version that is not a string', 'nope', version(2026, '2026'), 400, -32602, 'protocolVersion'],
    ['no version header', 'nope', version(MODERN, undefined), 400, -32020, 'MCP-Protocol-Version header is missing'],
    ['an unknown version in its body only', 'nope', version('2099-01-01', MODERN), 400, -32020, 'MCP-Protocol-Version'],
    ['an unknown version in both', 'nope', version('2099-01-01', '2099-01-01'), 400, -32022, MODERN],
    ['an older version in both', 'nope', version('2025-11-25', '2025-11-25'), 400, -32022, MODERN],
    ['another method in its header', 'nope', version(MODERN, MODERN), 400, -32020, 'Mcp-Method'],
    ['an unknown method', 'nope', {}, 404, -32601, 'nope'],
    ['a method whose capability is not advertised', 'prompts/list', {}, 404, -32601, 'prompts/list'],
    ['the method initialize', 'initialize', {}, 404, -32601, 'initialize'],
    ['the method ping', 'ping', {}, 404, -32601, 'ping'],
    ['the method logging/setLevel', 'logging/setLevel', {}, 404, -32601, 'setLevel'],
    [
      'client info that is not an object',
      'tools/list',
      { meta: { [key('clientInfo')]: 'me' } },
      400,
      -32602,
      'clientInfo',
    ],
    ['an unknown log level', 'tools/list', { meta: { [key('logLevel')]: 'loud' } }, 200, -32602, 'logLevel'],
    ['bad params', 'tools/call', {}, 200, -32602, 'params.name'],
    [
      'an Accept header without JSON',
      'tools/list',
      { headers: { accept: 'text/event-stream' } },
      406,
      -32600,
      'application/json',
    ],
  ] as any) {
    it(`gets ${status} and ${code} for ${name}, with its id`, async () => {
      const reply = await modern(url, method, {}, { ...options, id: '' });
      expectRefusal(reply, status, code, cause);
      expect(reply.body.id).to.equal('');
    });
  }

  it('is refused if it is a response', async () => {
    const body = { jsonrpc: '2.0', id: 1, result: {} };
    expectRefusal(await send(url, { body, headers: { 'mcp-protocol-version': MODERN } }), 400, -32600, 'responses');
  });

  it('keeps the status of a refusal, even for a streaming definition', async () => {
    expectRefusal(await modern(url, 'tools/call', callOf('samples')), 400, -32021, 'sampling');
  });

  it('gets 200 and an error result when its tool crashes', async () => {
    const reply = await modern(url, 'tools/call', callOf('crashes'));
    expect(reply.status).to.equal(200);
    expect(reply.body.result.isError).to.equal(true);
    expect(reply.text).not.to.include('secret');
  });

  it('never gets 503, which balancers retry, once its handler has run', async () => {
    expectRefusal(await modern(url, 'tools/call', callOf('unavailable')), 200, ErrorCode.Unavailable, 'database');
  });

  it('is answered in the form that its definition chose, or with 406', async () => {
    const call = (name, accept) => modern(url, 'tools/call', callOf(name, { text: 'hi' }), { headers: { accept } });
    expect(textOf((await call('echo', '*/*')).body)).to.equal('hi');
    const streamed = await call('chatty', '*/*');
    await streamed.done;
    expect(streamed.isStream).to.equal(true);
    expect(streamed.messages.map(textOf)).to.deep.equal(['said']);
    expectRefusal(await call('echo', 'text/event-stream'), 406, -32600, 'application/json');
    expectRefusal(await call('chatty', 'application/json'), 406, -32600, 'text/event-stream');
  });

  it('gets logs and progress only as it asked itself', async () => {
    async function notified(meta) {
      const reply = await modern(url, 'tools/call', callOf('chatty'), { meta });
      await reply.done;
      return reply.messages.slice(0, -1).map(({ params }) => params.data ?? params.progressToken);
    }
    expect(await notified({ [key('logLevel')]: 'debug', progressToken: 0 })).to.deep.equal(['small', 'big', 0]);
    expect(await notified({ [key('logLevel')]: 'warning' })).to.deep.equal(['big']);
    expect(await notified({})).to.deep.equal([]);
  });

  it('cannot start an event of its own with line breaks in its text', async () => {
    const token = '\n\nevent: message\ndata: {}\n\n';
    const reply = await modern(url, 'tools/call', callOf('chatty'), { id: token, meta: { progressToken: token } });
    await reply.done;
    expect(reply.messages.map((message) => message.id ?? message.params.progressToken)).to.deep.equal([token, token]);
  });
});

describe('cancelling a modern HTTP call', () => {
  it('is not done by a notification, since ids are unique only for each sender', async () => {
    const { tool, started } = holder();
    const { url } = await startHttp({ tools: [tool] });
    const calling = modern(url, 'tools/call', callOf('hold'), { id: 1 });
    const call = await started();
    const body = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
    expect((await send(url, { body, headers: { 'mcp-protocol-version': MODERN } })).status).to.equal(202);
    expect(call.signal.aborted).to.equal(false);
    call.finish();
    expect(textOf((await calling).body)).to.equal('done');
  });

  it('is what closing its stream does, and only to that call', async () => {
    const { tool, started } = holder({ streaming: true });
    const { url, logged } = await startHttp({ tools: [tool], heartbeatMs: 10 });
    const leaving = await modern(url, 'tools/call', callOf('hold', { tag: 'leaves' }), { id: 1 });
    const staying = await modern(url, 'tools/call', callOf('hold', { tag: 'stays' }), { id: 1 });
    const [first, second] = [await started(1), await started(2)];
    leaving.abort();
    await until(() => first.signal.aborted);
    second.finish();
    expect(textOf(await staying.final())).to.equal('stays');
    await staying.done;
    expect(second.signal.aborted).to.equal(false);
    expect(logged).to.deep.equal([]);
  });

  it('is not what a failure after the first event is: that ends the stream with its error', async () => {
    const fails = {
      name: 'fails',
      streaming: true,
      handler: (_args, _ctx, notify) => notify.progress(1).then(() => Promise.reject(new McpError(-1, 'late'))),
    };
    const { url } = await startHttp({ tools: [fails] });
    const reply = await modern(url, 'tools/call', callOf('fails'), { meta: { progressToken: 1 } });
    await reply.done;
    expectError(reply.messages[1], -1, 'late');
  });
});
