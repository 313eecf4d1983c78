import { expect } from 'chai';
import { ErrorCode, McpError, ToolError } from 'plain-mcp';
import { VERSIONS, speak } from '../support/speak.js';
import { MODERN } from '../support/wire.js';

/** The replies of a tool, a resource, a prompt and a completer that all throw `thrown`. */
async function throwing(thrown, version, config = {}) {
  const handler = async () => Promise.reject(thrown);
  const { call, read, prompt, request, logged } = await speak(
    {
      tools: [{ name: 'it', handler }],
      resources: [{ name: 'it', uri: 'a://b', handler }],
      prompts: [{ name: 'it', handler }],
      completions: [{ prompt: 'it', argument: 'a', handler }],
      ...config,
    },
    version,
  );
  const completion = { ref: { type: 'ref/prompt', name: 'it' }, argument: { name: 'a', value: '' } };
  const tool = await call('it');
  const others = [await read('a://b'), await prompt('it'), await request('completion/complete', completion)];
  return { tool, errors: others.map(({ error }) => error), logged };
}

for (const version of VERSIONS) {
  describe(`errors on ${version}:`, () => {
    it('a ToolError shows its message, and is not logged', async () => {
      const { tool, errors, logged } = await throwing(new ToolError('No such note.'), version);
      expect(tool).to.deep.include({ isError: true, content: [{ type: 'text', text: 'No such note.' }] });
      expect(errors).to.deep.equal(Array(3).fill({ code: -32603, message: 'No such note.' }));
      expect(logged).to.deep.equal([]);
    });

    it('an McpError is a JSON-RPC error', async () => {
      const { tool, errors } = await throwing(new McpError(4001, 'Locked.', { by: 'a' }), version);
      expect([tool.error, ...errors]).to.deep.equal(
        Array(4).fill({ code: 4001, message: 'Locked.', data: { by: 'a' } }),
      );
    });

    it('any other throw is logged with its stack, and the client gets only the reference', async () => {
      const { tool, errors, logged } = await throwing(new Error('password=1'), version);
      expect(tool.isError).to.equal(true);
      expect(errors.map(({ code }) => code)).to.deep.equal([-32603, -32603, -32603]);
      expect([tool.content[0].text, ...errors.map(({ message }) => message)]).to.deep.equal(
        logged.map(({ reference }) => `Internal error (reference ${reference})`),
      );
      expect(logged[0].err.stack).to.include('password=1').and.include('errors.test.ts');
    });

    it("a missing resource has the revision's code, also when a handler says so", async () => {
      const code = version === MODERN ? -32602 : -32002;
      const { errors } = await throwing(new McpError(ErrorCode.ResourceNotFound, 'Gone.'), version);
      expect(errors[0].code).to.equal(code);
      expect((await (await speak({ resources: [] }, version)).read('a://b')).error.code).to.equal(code);
    });
  });
}

describe('errors', () => {
  it('show their message with exposeErrors', async () => {
    const { tool, errors } = await throwing(new Error('Disk full.'), MODERN, { exposeErrors: true });
    for (const message of [tool.content[0].text, errors[0].message]) {
      expect(message).to.match(/^Disk full\. \(reference/);
    }
  });

  for (const thrown of [undefined, 'text', { code: -32602, message: 'secret' }]) {
    it(`may be a thrown ${typeof thrown}`, async () => {
      const { tool } = await throwing(thrown, MODERN);
      expect(tool.content[0].text).to.match(/^Internal error/);
    });
  }

  it('include a timeout, which aborts the signal', async () => {
    let signal;
    const handler = (_args, ctx) => new Promise(() => (signal = ctx.signal));
    const { call } = await speak({ timeoutMs: 60_000, tools: [{ name: 'slow', timeoutMs: 5, handler }] });
    const reply = await call('slow');
    expect(reply.isError).to.equal(true);
    expect(reply.content[0].text).to.include('timeoutMs (5)');
    expect(signal.reason.name).to.equal('TimeoutError');
  });
});
