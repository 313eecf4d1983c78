import { expect } from 'chai';
import fc from 'fast-check';
import { inputRequired } from 'plain-mcp';
import { z } from 'zod';
import { startHttp } from '../support/server.js';
import { sleep } from '../support/wait.js';
import { modern } from '../support/wire.js';
import { round, textOf } from './callers.js';

const [OLD, NEW] = ['the first secret, long enough to be strong', 'the second secret, long enough to be strong'];
const ARGS = { amount: 10, to: 'bob' };
const auth = { identify: (req) => ({ subject: req.headers['x-user'] }) };

// Sealed with node:crypto alone, as docs/asking.md describes, and good until 2200. State that is in flight during an
// upgrade must still open, so if this fails, the format needs a new version.
const SAMPLE =
  'v1.BwcHBwcHBwcHBwcHhVtbrxhAlPqKhyLWmOKiUqaIemFGNwfSbNB83Ig6YpqOtyXbVr6v7bh-7nPDwjKT25l-gzq5DSe77ygTCG2aKTSXRyl' +
  'r633f86oz5PJNw4jtfc4MFGaAqy4Hfvrhj1_ao9pBToh91pOvtMA17AWh49XWhXbwX2OTSS30EtzuYF-RPmYWmMCIPhcXbSEqiC6sinJfkjA3a' +
  '3ezaqdoAO_ItC1hrJf89BsTa4OcXq6dvrOeXdBvMx5rk2VGgDP5dt3mm6TaNlRgjbH--feLnW1detbHWcAMQ-t4qFSivcCaZu_7AM7YN5MklYa' +
  'zixin_vx25wt5yVmEr5mkIlWdWk2Ksz9mGnkWnhLKajj_zv-l7t2-XUXTpA';

/** `ran` notes all user code that a request reaches. */
async function start(config = {}, state: unknown = 'a private note') {
  const ran = [];
  const definition = {
    input: z.looseObject({}).refine(() => ran.push('schema')),
    visible: () => ran.push('visible'),
    handler(_args, ctx) {
      ran.push('handler');
      return ctx.requestState ?? inputRequired({ requestState: state });
    },
  };
  const { url } = await startHttp({
    auth,
    tools: ['pay', 'refund'].map((name) => ({ name, ...definition })),
    prompts: [{ name: 'pay', ...definition }],
    resources: [{ name: 'note', uriTemplate: 'note://{id}', handler: definition.handler }],
    ...config,
  });
  async function send({ method = 'tools/call', user = 'ada', ...params }: any = {}) {
    ran.length = 0;
    const target = method === 'resources/read' ? {} : { name: 'pay', arguments: ARGS };
    return (await modern(url, method, { ...target, ...params }, { headers: { 'x-user': user } })).body;
  }
  const seal = async (params?) => (await send(params)).result.requestState;
  async function expectRefused(params, problem = 'not valid') {
    const { error } = await send(params);
    expect([error?.code, ran]).to.deep.equal([-32602, []]);
    expect(error.message).to.include(problem);
  }
  const expectOpened = async (params) => expect(textOf((await send(params)).result)).to.equal(state);
  return { send, seal, expectRefused, expectOpened };
}

describe('sealed state', () => {
  it('hides its contents, and is never the same twice', async () => {
    const { seal } = await start();
    const sealed = await seal();
    expect(sealed).to.match(/^v1\.[\w-]+$/);
    expect(Buffer.from(sealed.slice(3), 'base64url').toString('latin1')).to.not.include('private');
    expect((await seal()).slice(0, 19)).to.not.equal(sealed.slice(0, 19));
  });

  it('opens for the same call, in whatever order its arguments are written', async () => {
    const { seal, expectOpened } = await start();
    const requestState = await seal({ arguments: { a: 1, b: [{ c: 2, d: 3 }] } });
    await expectOpened({ requestState, arguments: { b: [{ d: 3, c: 2 }], a: 1 } });
  });

  for (const [what, change] of Object.entries({
    caller: { user: 'eve' },
    definition: { name: 'refund' },
    method: { method: 'prompts/get' },
    'value of an argument': { arguments: { ...ARGS, amount: 99 } },
    'type of an argument': { arguments: { ...ARGS, amount: '10' } },
    'set of arguments': { arguments: { ...ARGS, urgent: true } },
  })) {
    it(`is refused for another ${what}, before any user code runs`, async () => {
      const { seal, expectRefused } = await start();
      await expectRefused({ requestState: await seal(), ...change });
    });
  }

  it('is bound to the URI of a read', async () => {
    const { seal, expectOpened, expectRefused } = await start();
    const read = { method: 'resources/read', uri: 'note://1' };
    const requestState = await seal(read);
    await expectOpened({ ...read, requestState });
    await expectRefused({ ...read, requestState, uri: 'note://2' });
  });

  it('is refused after any edit', async () => {
    const { seal, expectRefused } = await start();
    const sealed = await seal();
    const edit = fc.tuple(fc.nat(sealed.length), fc.nat(2), fc.string({ maxLength: 2 }));
    const edited = fc
      .sample(edit, { seed: 1, numRuns: 40 })
      .map(([at, cut, text]) => sealed.slice(0, at) + text + sealed.slice(at + cut));
    const others = ['', 'v1.', `${sealed}=`, `${sealed} `, sealed.replace('v1', 'v2'), sealed.slice(0, 30)];
    for (const requestState of [...edited, ...others]) {
      if (requestState !== sealed) await expectRefused({ requestState });
    }
  });

  it('expires after stateTtlMs', async () => {
    const { seal, expectRefused } = await start({ stateTtlMs: 1 });
    const requestState = await seal();
    await sleep(5);
    await expectRefused({ requestState }, 'expired');
  });

  it('from another process is refused with a message that names secret', async () => {
    await (await start()).expectRefused({ requestState: await (await start()).seal() }, 'shared "secret"');
  });

  it('from a server of another name is refused, though they share a secret', async () => {
    const requestState = await (await start({ secret: OLD, name: 'staging' })).seal();
    await (await start({ secret: OLD })).expectRefused({ requestState });
  });

  it('is sealed by the first secret and opened by all', async () => {
    const [before, during, after] = await Promise.all([OLD, [NEW, OLD], NEW].map((secret) => start({ secret })));
    const [older, newer] = [await before.seal(), await during.seal()];
    await during.expectOpened({ requestState: older });
    await after.expectOpened({ requestState: newer });
    await after.expectRefused({ requestState: older }, 'no longer listed');
  });

  it('is bounded by limits.stateBytes, going out and coming in', async () => {
    const { send, expectRefused } = await start({ limits: { stateBytes: 500 } }, 'x'.repeat(500));
    expect(textOf((await send()).result)).to.include('limits.stateBytes (500)');
    await expectRefused({ requestState: 'x'.repeat(501) }, 'limits.stateBytes (500)');
  });

  it('keeps its format', async () => {
    const ask = (_args, ctx) => Promise.all([ctx.once('order', () => 'a new order'), ctx.confirm('sure', 'Pay 10?')]);
    const tools = [{ name: 'pay', ask, handler: (_args, ctx) => [...ctx.answers, ctx.requestState] }];
    const { url } = await startHttp({ auth, secret: OLD, tools });
    const { result } = await round(
      url,
      'pay',
      { arguments: ARGS, requestState: SAMPLE },
      { headers: { 'x-user': 'ada' } },
    );
    expect(JSON.parse(textOf(result))).to.deep.equal(['order 7', true, 'kept']);
  });
});
