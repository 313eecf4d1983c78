import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { APPS_EXTENSION, ConfigError, appMeta, defineApp, defineTool } from 'plain-mcp';
import { onEveryRevision, textOf } from 'plain-mcp/testing';

const mimeType = 'text/html;profile=mcp-app';
const capabilities = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [mimeType] } } };
const ui = { csp: { connectDomains: ['https://api.example.com'] }, prefersBorder: false };
const base = { name: 'chart', uri: 'ui://chart', html: '<html></html>' } as const;

function configOf(options = {}) {
  const app = defineApp({ ...base, ...options });
  const handler = (_args, ctx) => ctx.supports({ extensions: APPS_EXTENSION });
  const tool = defineTool({ name: 'show', _meta: appMeta(app, { visibility: ['app'] }), handler });
  return { name: 'a', version: '1', tools: [tool], resources: [app] };
}

describe('an MCP App', () => {
  it('is tied to its tool and served with its policy, on every revision', () =>
    onEveryRevision(
      configOf(ui),
      async (client) => {
        expect((await client.listTools())[0]._meta).to.deep.equal({
          ui: { resourceUri: base.uri, visibility: ['app'] },
        });
        const { contents } = await client.readResource(base.uri);
        expect(contents).to.deep.equal([{ uri: base.uri, mimeType, text: base.html, _meta: { ui } }]);
        expect(textOf(await client.callTool('show'))).to.equal('true');
      },
      { capabilities },
    ));

  it('leaves its tool working for a client without apps', () =>
    onEveryRevision(configOf(), async (client) => expect(textOf(await client.callTool('show'))).to.equal('false')));

  it('takes its page from a file or a function', async () => {
    const file = pathToFileURL('samples/chart-app/chart.html');
    for (const [html, text] of [
      [file, readFileSync(file, 'utf8')],
      [async (ctx) => `<p>${ctx.transport.kind}`, '<p>test'],
    ]) {
      await onEveryRevision(configOf({ html }), async (client) =>
        expect(textOf(await client.readResource(base.uri))).to.equal(text),
      );
    }
  });

  const mistakes: [string, () => unknown, RegExp][] = [
    ['another scheme', () => configOf({ uri: 'https://example.com' }), /App "chart": "uri" must be .*ui:\/\//],
    ['a path as its HTML', () => configOf({ html: './chart.html' }), /new URL/],
    ['a web address as its HTML', () => configOf({ html: new URL('https://example.com') }), /"html" must be/],
    ['a misspelt policy', () => configOf({ csp: { connectDomain: [] } }), /Did you mean "connectDomains"/],
    ['a tool tied to no app', () => appMeta('ui://chart' as any), /what defineApp returned/],
    ['an unknown audience', () => appMeta(defineApp(base), { visibility: ['user'] } as any), /"model", "app"/],
  ];
  for (const [title, make, message] of mistakes) {
    it(`refuses ${title}`, () => expect(make).to.throw(ConfigError, message));
  }
});
