import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { makeProject } from '../support/project.js';
import { rejection } from '../support/wait.js';

describe('the desktop sample', () => {
  it('keeps a journal for a client that was set up with plain-mcp connect', async () => {
    const { cli, launch, path, write } = await makeProject('desktop');
    const entry = JSON.parse((await cli(['connect', 'claude'])).stdout).mcpServers.journal;
    const { client, callTool } = await launch(entry, { env: { JOURNAL_FOLDER: path('pages') } });
    expect((await client.listResources()).resources).to.deep.equal([]);

    await callTool('write_entry', { text: 'Planted beans.', day: '2020-05-01' });
    expect((await callTool('write_entry', { text: 'Rain.' })).content[0].text).to.match(/^Added to \d{4}-\d\d-\d\d\.$/);
    expect(readFileSync(path('pages/2020-05-01.md'), 'utf8')).to.equal('- Planted beans.\n');

    const { structuredContent } = await callTool('search_journal', { text: 'BEANS' });
    expect(structuredContent).to.deep.equal({ matches: [{ day: '2020-05-01', line: '- Planted beans.' }] });
    expect((await client.readResource({ uri: 'journal://2020-05-01' })).contents[0].text).to.equal(
      '- Planted beans.\n',
    );
    const { messages } = await client.getPrompt({ name: 'reflect', arguments: { day: '2020-05-01' } });
    expect(messages[0].content.text).to.include('Planted beans.');

    write('private.md', 'Not a page.');
    await rejection(client.readResource({ uri: 'journal://..%2Fprivate' }));
  });

  it('passes plain-mcp check', async () => {
    const { cli } = await makeProject('desktop');
    expect(await cli(['check'])).to.deep.equal({ code: 0, stdout: 'No problems.\n', stderr: '' });
  });
});
