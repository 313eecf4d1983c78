import { expect } from 'chai';
import { runStdio } from 'plain-mcp/stdio';
import { BAD_MESSAGES } from '../../support/bad-messages.js';
import { startPipe } from '../../support/pipe.js';
import { callOf, echo, expectError, holder, textOf } from '../../support/probes.js';
import { makeServer } from '../../support/server.js';
import { rejection } from '../../support/wait.js';
import { CLIENT_INFO, MODERN, envelope, rpc } from '../../support/wire.js';

const version = '2025-06-18';
const handshake = { protocolVersion: version, capabilities: {}, clientInfo: CLIENT_INFO };
const revision = { name: 'revision', handler: (_args, ctx) => ctx.protocolVersion };
const cancellation = (requestId) => ({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });

describe('both eras on stdio', () => {
  it('run side by side, and a probe does not lock the process', async () => {
    const pipe = await startPipe({ tools: [revision] });
    expect((await pipe.modern('server/discover')).result.supportedVersions).to.deep.equal([MODERN]);
    expect((await pipe.request('initialize', handshake)).result.protocolVersion).to.equal(version);
    expectError(await pipe.request('tools/list'), -32600, 'notifications/initialized');
    pipe.write({ jsonrpc: '2.0', method: 'notifications/initialized' });
    const replies = await Promise.all([
      pipe.modern('tools/call', callOf('revision')),
      pipe.request('tools/call', callOf('revision')),
    ]);
    expect(replies.map(textOf)).to.deep.equal([MODERN, version]);
    expect(replies.map(({ result }) => result.resultType)).to.deep.equal(['complete', undefined]);
    expectError(await pipe.request('initialize', handshake), -32600, 'already');
  });

  it('answer only ping without an envelope or a session', async () => {
    const pipe = await startPipe({ tools: [echo] });
    expect((await pipe.request('ping')).result).to.deep.equal({});
    expectError(await pipe.request('tools/list'), -32602, 'initialize');
  });

  it('give a bad envelope the codes that it has on HTTP', async () => {
    const pipe = await startPipe();
    const withMeta = (key, value) =>
      pipe.modern('server/discover', {}, { meta: { [`io.modelcontextprotocol/${key}`]: value } });
    expectError(await withMeta('protocolVersion', '2099-01-01'), -32022, MODERN);
    expectError(await withMeta('clientCapabilities', undefined), -32602, 'clientCapabilities');
    expectError(await pipe.modern('ping'), -32601, 'ping');
  });

  it('are each refused in a way that names the other, when only one is offered', async () => {
    const modernOnly = await startPipe({ protocolVersions: [MODERN] });
    expectError(await modernOnly.request('initialize', handshake), -32022, MODERN);
    const olderOnly = await startPipe({ protocolVersions: [version] });
    expectError(await olderOnly.modern('server/discover'), -32600, 'initialize');
  });

  it('share one table of ids for cancellation, after which nothing more is sent', async () => {
    const { tool, calls, started } = holder({ streaming: true });
    const pipe = await startPipe({ tools: [tool] }, { version });
    pipe.write(rpc('tools/call', callOf('hold', {}, { _meta: envelope({}, { progressToken: 1 }) }), 0));
    pipe.write(rpc('tools/call', callOf('hold', {}, { _meta: { progressToken: 2 } }), ''));
    const kept = pipe.request('tools/call', callOf('hold'), '0');
    await started(3);
    pipe.write(cancellation(0));
    pipe.write(cancellation(''));
    await pipe.request('ping', {}, 'ping');
    expect(calls.map(({ signal }) => signal.aborted)).to.deep.equal([true, true, false]);
    for (const call of calls) await call.notify.progress(1).then(call.finish);
    await kept;
    expect(pipe.messages.slice(1).map(({ id }) => id)).to.deep.equal(['ping', '0']);
  });

  it('keep their order in one burst, even when the handshake has to wait', async () => {
    const interceptors = [async (_call, next) => next()];
    const pipe = await startPipe({ tools: [revision], interceptors });
    const burst = [
      rpc('initialize', handshake),
      { jsonrpc: '2.0', method: 'notifications/initialized' },
      rpc('tools/call', callOf('revision'), 'call'),
    ];
    pipe.input.end(burst.map((message) => JSON.stringify(message)).join('\n'));
    await pipe.closed;
    expect(textOf(await pipe.next(({ id }) => id === 'call'))).to.equal(version);
  });
});

describe('a line on stdin', () => {
  for (const [name, [line, code, cause, id]] of Object.entries(BAD_MESSAGES)) {
    it(`gets ${code} for ${name}, and the server carries on`, async () => {
      const pipe = await startPipe();
      pipe.input.write(line);
      pipe.input.write('\n');
      await pipe.request('ping');
      expect(pipe.messages).to.have.length(2);
      expectError(pipe.messages[0], code, cause);
      expect(pipe.messages[0].id).to.equal(id);
    });
  }

  it('may have a byte order mark and CRLF, and may be blank', async () => {
    const pipe = await startPipe();
    pipe.input.write(`\uFEFF${JSON.stringify(rpc('ping', {}, 'first'))}\r\n\r\n\n${' '.repeat(40)}\t\r\n`);
    await pipe.request('ping', {}, 'second');
    expect(pipe.messages).to.deep.equal(['first', 'second'].map((id) => ({ jsonrpc: '2.0', id, result: {} })));
  });

  it('gets no answer if it is a notification or a response', async () => {
    const pipe = await startPipe();
    pipe.write({ jsonrpc: '2.0', method: 'unheard/of' });
    pipe.write({ jsonrpc: '2.0', id: 5, result: {} });
    pipe.write({ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'no' } });
    await pipe.request('ping');
    expect(pipe.messages).to.have.length(1);
  });
});

describe('a line on stdout', () => {
  it('holds nothing else that a reader could take for a line break', async () => {
    const text = 'a\nb\rc\u2028d\u2029'.repeat(1000);
    const pipe = await startPipe({ tools: [{ ...echo, description: text }] });
    let written = '';
    pipe.output.on('data', (chunk) => (written += chunk));
    expect(textOf(await pipe.modern('tools/call', callOf('echo', { text })))).to.equal(text);
    // The second list comes from the cache, as bytes.
    for (let count = 0; count < 2; count++) {
      expect((await pipe.modern('tools/list')).result.tools[0].description).to.equal(text);
    }
    expect(written.match(/[\n\r\u2028\u2029]/g)).to.deep.equal(['\n', '\n', '\n']);
  });
});

describe('runStdio', () => {
  it('hands its locals and auth to handlers', async () => {
    const who = { name: 'who', handler: (_args, { locals, auth, transport }) => [locals, auth, transport] };
    const pipe = await startPipe({ tools: [who] }, { locals: { db: 1 }, auth: { subject: 'ann' } });
    const seen = JSON.parse(textOf(await pipe.modern('tools/call', callOf('who'))));
    expect(seen).to.deep.equal([{ db: 1 }, { subject: 'ann', scopes: [] }, { kind: 'stdio' }]);
  });

  it('names a mistaken option', async () => {
    expect((await rejection(runStdio(makeServer().server, { local: {} } as never))).message).to.include('locals');
  });

  it('never expires its session', async () => {
    const pipe = await startPipe({ tools: [revision], sessionIdleTimeoutMs: 1 }, { version });
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect(textOf(await pipe.request('tools/call', callOf('revision')))).to.equal(version);
  });
});
