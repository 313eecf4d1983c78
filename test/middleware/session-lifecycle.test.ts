import { expect } from 'chai';
import { callOf, echo, expectRefusal, holder, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { CLIENT_INFO, MODERN, SESSION_VERSIONS, openSession, rpc, send } from '../support/wire.js';

const handshake = (more = {}) =>
  rpc('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT_INFO, ...more });
const naming = (version) => ({ headers: { 'mcp-protocol-version': version } });
const revision = { name: 'revision', handler: (_args, ctx) => ctx.protocolVersion };
const start = (more = {}) => startHttp({ tools: [echo, revision], ...more });

describe('initialize on Streamable HTTP', () => {
  it('echoes a supported revision, and opens a session with an unguessable id', async () => {
    const { url } = await start();
    const ids = new Set();
    for (const version of SESSION_VERSIONS) {
      const session = await openSession(url, { version });
      expect(session.handshake.body.result.protocolVersion).to.equal(version);
      expect(session.id).to.match(/^[\w-]{22,}$/);
      ids.add(session.id);
    }
    expect(ids.size).to.equal(SESSION_VERSIONS.length);
  });

  it('offers the newest session revision for any other', async () => {
    const { url } = await start();
    for (const protocolVersion of ['2024-10-07', '2099-01-01', MODERN, '']) {
      expect((await send(url, { body: handshake({ protocolVersion }) })).body.result.protocolVersion).to.equal(
        '2025-11-25',
      );
    }
  });

  it('opens no session when it is refused', async () => {
    const { url } = await start();
    for (const [options, status, code, cause] of [
      [{ body: handshake(), ...naming('1999-01-01') }, 400, -32600, '1999-01-01'],
      [{ body: handshake({ protocolVersion: 1 }) }, 200, -32602, 'protocolVersion'],
      [{ body: handshake({ capabilities: undefined }) }, 200, -32602, 'capabilities'],
      [{ body: handshake({ clientInfo: 'me' }) }, 200, -32602, 'clientInfo'],
    ] as any) {
      const reply = await send(url, options);
      expectRefusal(reply, status, code, cause);
      expect(reply.headers).not.to.have.property('mcp-session-id');
    }
  });

  it('is refused a second time, and the session stays as it was', async () => {
    const session = await openSession((await start()).url, { version: '2025-03-26' });
    expectRefusal(await session.post(handshake()), 400, -32600, 'initialized already');
    expect(textOf((await session.request('tools/call', callOf('revision'))).body)).to.equal('2025-03-26');
  });
});

describe('the lifecycle of a session', () => {
  it('allows only ping before notifications/initialized', async () => {
    const session = await openSession((await start()).url, { initialized: false });
    expectRefusal(await session.request('tools/list'), 200, -32600, 'notifications/initialized');
    expect((await session.request('ping')).body.result).to.deep.equal({});
    expect(await session.notify('initialized')).to.include({ status: 202, text: '' });
    expect((await session.request('tools/list')).body.result.tools).to.have.length(2);
  });

  for (const version of SESSION_VERSIONS) {
    const isNeeded = version >= '2025-06-18';
    it(`${isNeeded ? 'needs' : 'does without'} the version header on ${version}`, async () => {
      const session = await openSession((await start()).url, { version });
      const options = naming(undefined);
      const replies = [
        await session.request('ping', {}, options),
        await session.get(options),
        await session.delete(options),
      ];
      if (isNeeded) for (const reply of replies) expectRefusal(reply, 400, -32600, 'MCP-Protocol-Version');
      else expect(replies.map(({ status }) => status)).to.deep.equal([200, 200, 204]);
    });
  }

  it('needs neither with strictLifecycle: false', async () => {
    const session = await openSession((await start({ strictLifecycle: false })).url, { initialized: false });
    expect(textOf((await session.request('tools/call', callOf('revision'), naming(undefined))).body)).to.equal(
      '2025-11-25',
    );
  });

  it('keeps its revision when the header names another', async () => {
    const session = await openSession((await start()).url, { version: '2025-06-18' });
    expect(textOf((await session.request('tools/call', callOf('revision'), naming('2024-11-05'))).body)).to.equal(
      '2025-06-18',
    );
  });

  it('outlives an unsupported version header, on DELETE too', async () => {
    const session = await openSession((await start()).url);
    const options = naming('1999-01-01');
    for (const reply of [
      await session.request('ping', {}, options),
      await session.get(options),
      await session.delete(options),
    ]) {
      expectRefusal(reply, 400, -32600, '1999-01-01');
    }
    expect((await session.request('ping')).status).to.equal(200);
  });

  it('takes any notification or response with an empty 202', async () => {
    const session = await openSession((await start()).url);
    for (const reply of [
      await session.notify('unheard_of'),
      await session.notify('cancelled', { requestId: 99 }),
      await session.respond(99, {}),
      await session.post({ jsonrpc: '2.0', id: 99, error: { code: 1, message: 'no' } }),
    ]) {
      expect(reply).to.include({ status: 202, text: '' });
    }
  });

  it('answers an unknown method with 200, because 404 would mean that it has ended', async () => {
    const session = await openSession((await start()).url);
    for (const method of ['nope', 'server/discover', 'subscriptions/listen', 'prompts/list', 'constructor']) {
      expectRefusal(await session.request(method), 200, -32601, method);
    }
  });

  it('ends on DELETE, with its stream and its calls', async () => {
    const { tool, started } = holder();
    const ended = [];
    const session = await openSession((await start({ tools: [tool], onSessionEnded: (id) => ended.push(id) })).url);
    const stream = await session.get();
    const calling = session.request('tools/call', callOf('hold'));
    const call = await started();
    expect((await session.delete()).status).to.equal(204);
    await stream.done;
    expect(call.signal.aborted).to.equal(true);
    for (const reply of [await calling, await session.request('ping'), await session.get(), await session.delete()]) {
      expectRefusal(reply, 404, -32600, 'initialize');
    }
    expect(ended).to.deep.equal([session.id]);
  });
});
