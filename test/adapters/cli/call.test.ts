import { expect } from 'chai';
import { configModule, makeProject } from '../../support/project.js';

const SHOP = configModule(
  `tools: [
    { name: 'echo', description: 'Says it back.\\nAt length.', handler: (args) => args,
      input: z.object({ id: z.string(), count: z.int().optional(), tags: z.array(z.enum(['a', 'b'])).optional() }) },
    { name: 'pack', streaming: true, async handler(_args, _ctx, notify) {
      await notify.progress(1, 2, 'Folding');
      await notify.log('info', 'Nearly there');
      return 'Packed.';
    } },
    { name: 'remove', ask: (_args, ctx) => ctx.confirm('sure', 'Remove it?'), handler: () => 'Removed.' },
    { name: 'order', handler: (_args, ctx) => ctx.answers, ask: (_args, ctx) => Promise.all([
      ctx.elicit('form', { message: 'Your order', schema: z.object({
        size: z.enum(['small', 'large']), count: z.int().min(1), note: z.string().optional(), gift: z.boolean().default(false),
      }) }).then(({ content }) => content),
      ctx.sample('slogan', { messages: [{ role: 'user', content: 'A slogan?' }], maxTokens: 9 }).then(({ content }) => content.text),
    ]) },
    { name: 'whoami', scopes: ['read', 'write'], handler: (_args, ctx) => ctx.auth.subject },
  ],
  resources: [{ name: 'item', uriTemplate: 'item://{id}', handler: ({ id }) => 'Item ' + id }],
  prompts: [{ name: 'review', input: z.object({ id: z.string() }), handler: ({ id }) => 'Review ' + id }]`,
  "console.log('A banner'); setInterval(() => {}, 1000);",
);

describe('on a config with one kind of definition,', () => {
  const cases = [
    ['tools', "{ name: 'only', handler: () => 'Here.' }", 'only', 'Tools\n  only()\n'],
    ['prompts', "{ name: 'only', handler: () => 'Here.' }", 'only', 'Prompts\n  only()\n'],
    ['resources', "{ name: 'only', uri: 'a://b', handler: () => 'Here.' }", 'a://b', 'Resources\n  a://b\n'],
  ];
  for (const [kind, definition, name, listing] of cases) {
    it(`list and call work with only ${kind}`, async () => {
      const { cli } = await makeProject({ 'mcp.config.js': configModule(`${kind}: [${definition}]`) });
      expect(await cli(['list'])).to.deep.equal({ code: 0, stdout: listing, stderr: '' });
      expect((await cli(['call', name])).stdout).to.include('Here.');
      expect((await cli(['call', 'other'])).stderr).to.include('There is no tool or prompt named "other".');
    });
  }
});

describe('on a config that prints a banner and leaves a timer running,', () => {
  let cli;
  before(async () => ({ cli } = await makeProject({ 'mcp.config.js': SHOP })));

  describe('plain-mcp list', () => {
    it('shows signatures and summaries', async () => {
      const { code, stdout } = await cli(['list']);
      expect(stdout).to.include(
        'Tools\n  echo(id: string, count?: integer, tags?: ("a" | "b")[])\n      Says it back.\n  order()',
      );
      expect(stdout).to.include('Resources\n  item://{id}\n\nPrompts\n  review(id)\n');
      expect(code).to.equal(0);
    });

    it('prints nothing but JSON with --json', async () => {
      const { stdout, stderr } = await cli(['list', '--json']);
      expect(JSON.parse(stdout).tools[0].inputSchema.required).to.deep.equal(['id']);
      expect(stderr).to.equal('A banner\n');
    });
  });

  describe('plain-mcp call', () => {
    const cases: [string, string, string][] = [
      ['reads values by their schema', 'echo id=007 count=2 tags=["a"]', '{"id":"007","count":2,"tags":["a"]}'],
      ['lays pairs over --args', 'echo mcp.config.js --args {"id":"a","count":1} id=x=y', '{"id":"x=y","count":1}'],
      ['gets a prompt', 'review id=7', 'user: Review 7'],
      ['reads a resource', 'item://7', 'Item 7'],
      ['calls as someone', 'whoami --as ops --scope read --scope write', 'ops'],
    ];
    for (const [title, args, output] of cases) {
      it(title, async () => {
        expect(await cli(['call', ...args.split(' ')])).to.include({ code: 0, stdout: `${output}\n` });
      });
    }

    const failures: [string, string, RegExp][] = [
      ['a misspelt name', 'remov', /Did you mean "remove"\?/],
      ['a missing argument', 'echo', /\bid\b/],
      ['an argument without a key', 'echo id=1 7', /Write the argument "7" as key=value/],
      ['--args that are no object', 'echo --args {id}', /--args must be a JSON object/],
      ['a missing scope', 'whoami', /needs these scopes: read, write/],
    ];
    for (const [title, args, message] of failures) {
      it(`fails for ${title}`, async () => {
        const { code, stdout, stderr } = await cli(['call', ...args.split(' ')]);
        expect(stderr)
          .to.match(message)
          .and.not.match(/^\s+at /m);
        expect({ code, stdout }).to.deep.equal({ code: 1, stdout: '' });
      });
    }

    it('shows progress and logs apart from the result', async () => {
      const { stdout, stderr } = await cli(['call', 'pack', '--json']);
      expect(JSON.parse(stdout).content).to.deep.equal([{ type: 'text', text: 'Packed.' }]);
      expect(stderr).to.equal('A banner\n[1/2] Folding\ninfo: Nearly there\n');
    });

    it('prints a protocol error as JSON with --json', async () => {
      const { code, stdout } = await cli(['call', 'nothing://here', '--json']);
      expect([code, JSON.parse(stdout).error.code]).to.deep.equal([1, -32602]);
    });

    for (const [input, code, stdout] of [
      ['y\n', 0, 'Removed.\n'],
      ['n\n', 1, ''],
      ['\n', 1, ''],
      ['', 1, ''],
    ]) {
      it(`${code ? 'stops' : 'goes on'} when a confirmation gets ${JSON.stringify(input)}`, async () => {
        const outcome = await cli(['call', 'remove'], { input });
        expect(outcome).to.include({ code, stdout });
        expect(outcome.stderr).to.include('Remove it?');
      });
    }

    for (const protocol of ['2025-11-25', '2026-07-28']) {
      it(`asks questions one by one, and again after a bad answer, on ${protocol}`, async () => {
        const input = ['huge', 'large', '0', '3', '', '', 'Buy more', ''].join('\n');
        const { stdout, stderr } = await cli(['call', 'order', '--protocol', protocol], { input });
        expect(stderr).to.include('Choose one of: small, large.').and.include('Give a whole number from 1.');
        expect(JSON.parse(stdout)).to.deep.equal([{ size: 'large', count: 3, gift: false }, 'Buy more']);
      });
    }
  });
});
