import { Console } from 'node:console';
import { PassThrough } from 'node:stream';
import { expect } from 'chai';
import { z } from 'zod';
import { stderrLogger } from '../../lib/support/logger.js';
import { logSparingly } from '../../lib/support/sparing-log.js';
import { OAUTH, TRANSPORTS, bearer, startCallers } from '../support/callers.js';
import { afterTest } from '../support/cleanup.js';
import { startHttp } from '../support/server.js';
import { modern } from '../support/wire.js';

const input = z.object({ password: z.string() });
function failLikeAnHttpClient(args, ctx) {
  const config = { args, headers: ctx.transport.req?.headers };
  throw Object.assign(new Error('Upstream said 500.', { cause: config }), { config });
}
const tools = [
  { name: 'throws', input, handler: failLikeAnHttpClient },
  { name: 'badOutput', input, output: z.object({ id: z.number() }), handler: ({ password }) => ({ id: password }) },
];
const callThrows = (url) => modern(url, 'tools/call', { name: 'throws', arguments: { password: 'hunter2' } });
const discover = (url, token) => modern(url, 'server/discover', {}, { headers: { authorization: `Bearer ${token}` } });

describe('the log', () => {
  for (const transport of TRANSPORTS) {
    it(`has a fault's reference and stack, and no token or argument, on ${transport}`, async () => {
      const { as, logged } = await startCallers(transport, { tools });
      const alice = await as('alice');
      for (const { name } of tools) {
        const { result } = await alice.request('tools/call', { name, arguments: { password: 'hunter2' } });
        expect(logged.at(-1)).to.include({ level: 'error', method: 'tools/call', definition: name });
        expect(result.content[0].text).to.include(logged.at(-1).reference);
      }
      expect(logged[0].err.stack).to.include('failLikeAnHttpClient');
      expect(JSON.stringify(logged)).not.to.include('hunter2').and.not.include(bearer('alice').authorization.slice(7));
    });
  }

  it("is written as pino's is: by a method call, with the fields before the message", async () => {
    const logger = {
      calls: [],
      info() {},
      warn() {},
      error(...args) {
        this.calls.push(args);
      },
    };
    await callThrows((await startHttp({ tools, logger })).url);
    const [[fields, message]] = logger.calls;
    expect([fields.err.message, message]).to.deep.equal(['Upstream said 500.', 'A request failed unexpectedly.']);
  });

  it('can be a console', async () => {
    const output = new PassThrough();
    await callThrows((await startHttp({ tools, logger: new Console(output) })).url);
    expect(String(output.read())).to.include('Upstream said 500.').and.include('A request failed unexpectedly.');
  });

  it('is one JSON line on stderr by default, whatever the text', () => {
    const { write } = process.stderr;
    let written = '';
    process.stderr.write = (text) => Boolean((written += String(text)));
    stderrLogger.warn({ reason: 'a\n{"level":"forged"}' }, 'Careful.');
    process.stderr.write = write;
    expect(written.split('\n')).to.have.length(2);
    expect(JSON.parse(written)).to.include({ level: 'warn', message: 'Careful.' }).and.have.property('time');
  });

  it('says once why tokens are refused, with every part of the token taken out', async () => {
    const verify = (token) => {
      throw new Error(`Bad token ${token}.`, { cause: new Error(`Bad signature ${token.split('.')[1]}.`) });
    };
    const { url, logged } = await startHttp({ auth: { ...OAUTH, verify } });
    for (let index = 0; index < 5; index++) await discover(url, `first-part-${index}.second-part-${index}`);
    expect(logged).to.deep.equal([
      { level: 'warn', message: 'A token was refused.', reason: 'Bad token *. < Bad signature *.' },
    ]);
  });

  it('points out an expiry in seconds', async () => {
    const verify = () => ({ subject: 'alice', expiresAt: Date.now() / 1000 + 3600 });
    const { url, logged } = await startHttp({ auth: { ...OAUTH, verify } });
    expect((await discover(url, 'token')).status).to.equal(401);
    expect(logged[0].message).to.include('milliseconds');
  });

  it('takes at most 20 lines a minute of what clients can cause', () => {
    const { now } = Date;
    afterTest(() => (Date.now = now));
    let lines = 0;
    const count = () => void lines++;
    const owner = { logger: { info: count, warn: count, error: count } };
    const flood = () => Array.from({ length: 100 }, (_, index) => logSparingly(owner, 'warn', { index }, 'Refused.'));
    flood();
    expect(lines).to.equal(20);
    Date.now = () => now() + 61_000;
    flood();
    expect(lines).to.equal(40);
  });
});
