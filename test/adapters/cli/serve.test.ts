import { expect } from 'chai';
import { connect } from '../../support/clients.js';
import { configModule, makeProject } from '../../support/project.js';
import { until } from '../../support/wait.js';

const FILES = {
  'mcp.config.js': configModule(
    "tools: [{ name: 'whoami', handler: (_args, ctx) => ctx.auth?.subject ?? 'nobody' }]",
    "console.log('A banner');",
  ),
};

describe('plain-mcp serve', () => {
  it('serves at the path given, says when its port is taken, and ends cleanly on SIGTERM', async () => {
    const { serve, cli } = await makeProject(FILES);
    const server = serve('--path', '/api/mcp');
    const url = new URL(await server.url());
    expect(url).to.include({ hostname: '127.0.0.1', pathname: '/api/mcp' });
    const { callTool } = await connect({ url, version: '2026-07-28' });
    expect((await callTool('whoami')).content[0].text).to.equal('nobody');

    const second = await cli(['serve', '--port', url.port]);
    expect(second.stderr).to.match(/^error: .*Choose another with --port\.\n$/);
    expect([second.code, (await server.stop()).code]).to.deep.equal([1, 0]);
  });
});

describe('plain-mcp stdio', () => {
  it('keeps what is printed at import off stdout', async () => {
    const { bin, path, launch } = await makeProject(FILES);
    const { callTool, errors, stderr } = await launch({ args: [bin, 'stdio', path('mcp.config.js'), '--as', 'ops'] });
    expect((await callTool('whoami')).content[0].text).to.equal('ops');
    await until(() => stderr() === 'A banner\n');
    expect(errors).to.deep.equal([]);
  });

  it('exits when stdin ends, even while it watches', async () => {
    const { cli } = await makeProject(FILES);
    expect(await cli(['stdio', '--watch'])).to.include({ code: 0, stdout: '' });
  });
});

describe('plain-mcp connect', () => {
  const url = 'https://example.com/mcp';
  const clients: [string, string, object, object][] = [
    ['claude', 'mcpServers', {}, { type: 'http', url }],
    ['cursor', 'mcpServers', {}, { url }],
    ['vscode', 'servers', { type: 'stdio' }, { type: 'http', url }],
  ];
  for (const [client, key, stdioKeys, httpEntry] of clients) {
    it(`prints entries for ${client}, and the one for stdio starts the server from any folder`, async () => {
      const { cli, launch } = await makeProject(FILES);
      const { command, args, ...rest } = JSON.parse((await cli(['connect', client])).stdout)[key].shop;
      expect(rest).to.deep.equal(stdioKeys);
      const { callTool } = await launch({ command, args }, { env: { PATH: '' } });
      expect((await callTool('whoami')).content[0].text).to.equal('nobody');
      expect(JSON.parse((await cli(['connect', client, '--url', url])).stdout)).to.deep.equal({
        [key]: { shop: httpEntry },
      });
    });
  }
});
