import { expect } from 'chai';
import { build } from 'esbuild';
import express from 'express';
import { mcpRouter } from 'plain-mcp/express';
import { onEveryRevision, textOf } from 'plain-mcp/testing';
import config from '../../samples/chart-app/mcp.config.js';
import { openPage } from '../support/browser.js';
import { listen, makeServer } from '../support/server.js';

const CLIENT_OPTIONS = {
  '2024-11-05': { supportedProtocolVersions: ['2024-11-05'] },
  '2025-11-25': {},
  '2026-07-28': { versionNegotiation: { mode: { pin: '2026-07-28' } } },
};

describe('the chart app sample', () => {
  it('gives its figures as text to clients without apps', () =>
    onEveryRevision(config, async (client) => {
      const result = await client.callTool('project_savings', { monthly: 100, percent: 12, years: 1 });
      expect(JSON.parse(textOf(result))).to.deep.equal({ balances: [{ year: 1, balance: 1268 }] });
    }));

  it('draws in the official host bridge, and calls the tool again from its slider', async function () {
    const page = await openPage(this);
    const app = express().get('/', (_req, res) => res.send('<!doctype html><body>'));
    const origin = await listen(app);
    app.use('/mcp', mcpRouter(makeServer({ ...config, allowedOrigins: [origin] }).server));
    const { outputFiles } = await build({
      entryPoints: ['test/samples/fixtures/app-host.js'],
      bundle: true,
      write: false,
    });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));

    for (const [version, clientOptions] of Object.entries(CLIENT_OPTIONS)) {
      await page.goto(origin);
      await page.addScriptTag({ content: outputFiles[0].text });
      const call = { name: 'project_savings', args: { monthly: 100, percent: 0, years: 4 }, clientOptions };
      const shown = await page.evaluate((given) => globalThis.showTool(given), call);
      expect(shown).to.deep.equal({ mimeType: 'text/html;profile=mcp-app', version });

      const chart = page.frameLocator('iframe');
      await chart.getByText('4,800 after year 4').waitFor();
      const heights = await chart.getByRole('listitem').evaluateAll((bars) => bars.map((bar) => bar.clientHeight));
      expect(heights).to.deep.equal([50, 100, 150, 200]);

      await chart.getByRole('slider').fill('20');
      await chart.getByText('24,000 after year 20').waitFor();
      expect(await chart.getByRole('listitem').count()).to.equal(20);
    }
    expect(errors).to.deep.equal([]);
  });
});
