import { expect } from 'chai';
import { configModule, makeProject, toolModule } from '../../support/project.js';

const tool = (name, input = 'undefined', more = '') => `{ name: '${name}', input: ${input}, handler() {}, ${more} }`;
const plain = (properties) => `{ type: 'object', properties: ${properties} }`;

async function check(files, ...args) {
  const { cli } = await makeProject(typeof files === 'string' ? { 'mcp.config.js': configModule(files) } : files);
  const { code, stdout } = await cli(['check', '--json', ...args]);
  const { problems } = JSON.parse(stdout);
  expect(code).to.equal(problems.length > 0 ? 1 : 0);
  return problems;
}

describe('plain-mcp check', () => {
  it('passes schemas that every client takes', async () => {
    const input = `z.object({ a: z.string().nullable(), b: z.array(z.object({ c: z.int() })), d: z.enum(['x']),
      e: z.record(z.string(), z.unknown()), f: z.date(), g: z.union([z.string(), z.number()]), h: z.literal(1) })`;
    const union = "z.discriminatedUnion('k', [z.object({ k: z.literal('a') }), z.object({ k: z.literal('b') })])";
    expect(await check(`tools: [${tool('fine-1_A', input)}, ${tool('union', union)}]`)).to.deep.equal([]);
  });

  it('fails on a folder in which it finds no definition', async () => {
    const problems = await check({ 'mcp/a.js': "export default { name: 'a', handler() {} };" });
    expect(problems).to.have.length(1);
    expect(problems[0]).to.include({ file: 'mcp', problem: 'It holds no definitions.' });
  });

  it('names the tool, the field and the fix for what some clients refuse', async () => {
    const cases: [string, string, string, RegExp][] = [
      ['a.b', undefined, undefined, /"a_b"/],
      ['x'.repeat(65), undefined, undefined, /"x{64}"/],
      ['no_items', plain("{ tags: { type: ['array', 'null'] } }"), 'tags', /"items"/],
      ['any_items', 'z.object({ rows: z.array(z.array(z.any())) })', 'rows[]', /"items"/],
      ['tuple', 'z.object({ at: z.object({ point: z.tuple([z.number(), z.number()]) }) })', 'at.point', /named fields/],
      ['untyped', 'z.object({ list: z.array(z.object({ value: z.unknown() })) })', 'list[].value', /"type"/],
      ['boolean_schema', plain('{ value: true }'), 'value', /"type"/],
      [
        'root_union',
        "{ type: 'object', oneOf: [{ required: ['a'] }, { required: ['b'] }] }",
        undefined,
        /"properties"/,
      ],
    ];
    const problems = await check(
      `tools: [${cases.map(([name, input]) => tool(name, input, 'visible: () => false')).join()}]`,
    );
    expect(problems).to.have.length(cases.length);
    for (const [name, , field, fix] of cases) {
      const problem = problems.find((candidate) => candidate.tool === name);
      expect(problem.field, name).to.equal(field);
      expect(problem.fix).to.match(fix);
    }
  });

  it("looks into a repository of the user's own, and reports for reading", async () => {
    const tools = `{ list: () => [${tool('find', 'z.object({ where: z.any() })')}], find() {} }`;
    const { cli } = await makeProject({ 'mcp.config.js': configModule(`tools: ${tools}`) });
    expect((await cli(['check'])).stdout).to.match(/^Tool "find", field "where": .*\n {2}Fix: .*\n1 problem\.\n$/);
  });

  it('finds an app that is not served', async () => {
    const meta = "_meta: appMeta(defineApp({ name: 'a', uri: 'ui://a', html: '<p>' }))";
    const [{ problem }] = await check(`tools: [${tool('a', undefined, meta)}]`);
    expect(problem).to.equal('Its app ui://a is not served.');
  });

  it('finds what fails at start-up', async () => {
    const [{ problem }] = await check(`tools: [${tool('big', 'z.object({ size: z.bigint() })')}]`);
    expect(problem).to.match(/fails to start: Tool "big".*"size"/);
  });

  it('finds scopes without auth, unless the server is for stdio', async () => {
    const keys = `tools: [${tool('a', undefined, "scopes: ['admin']")}]`;
    expect((await check(keys))[0].problem).to.match(/over HTTP.*"auth"/);
    expect(await check(keys, '--stdio')).to.deep.equal([]);
  });

  it("finds a module that the config's own loadDefinitions skipped", async () => {
    const problems = await check({
      'mcp.config.js': configModule(
        "...(await loadDefinitions('mcp'))",
        "import { loadDefinitions } from 'plain-mcp/load';",
      ),
      'mcp/a.js': toolModule('a', undefined, "descripton: 'A'"),
    });
    expect(problems).to.have.length(1);
    expect(problems[0].file).to.equal('mcp/a.js');
    expect(problems[0].problem).to.include('Did you mean "description"?');
  });
});
