import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { YES, textOf } from '../input/callers.js';
import { connect } from '../support/clients.js';
import { MODERN } from '../support/wire.js';

const FOLDER = 'samples/streamable-http';

describe('the Streamable HTTP sample', () => {
  let child;
  let url;

  before(async () => {
    child = spawn(process.execPath, ['--import', 'tsx', `${FOLDER}/server.ts`], {
      env: { ...process.env, PORT: '0' },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    [url] = /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(String(await once(child.stdout, 'data')));
  });

  after(async () => {
    if (child.kill()) await once(child, 'close');
  });

  it('has a client that prints the session which both READMEs show', async () => {
    const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', `${FOLDER}/client.ts`, url]);
    for (const readme of ['README.md', 'README.zh-CN.md']) {
      const [, shown] = /^```text\n(.*?)^```/ms.exec(readFileSync(`${FOLDER}/${readme}`, 'utf8'));
      const printed = stdout.split('\n');
      // The READMEs cut long lines short with an ellipsis.
      const expected = shown.split('\n').map((line) => line.replace(/…$/, ''));
      expect(printed.map((line, index) => line.slice(0, expected[index]?.length))).to.deep.equal(expected);
    }
  });

  for (const [sdk, version] of [
    ['v1', '2025-11-25'],
    ['v2', MODERN],
  ]) {
    it(`serves the official client ${sdk} on ${version}`, async () => {
      const handlers = { 'elicitation/create': () => YES };
      const { client, callTool } = await connect({ sdk, version, url, capabilities: { elicitation: {} }, handlers });
      const index = async () => JSON.parse(textOf(await client.readResource({ uri: 'notes://index' })));
      const [title, uri] = ['to do', 'note://to%20do'];

      await callTool('save_note', { title, text: 'Water the plants.' });
      expect(await index()).to.include(uri);
      expect(textOf(await client.readResource({ uri }))).to.equal('Water the plants.');
      expect(textOf(await client.getPrompt({ name: 'summarize_note', arguments: { title } }))).to.include('Water');
      expect(textOf(await callTool('delete_note', { title }))).to.equal('Deleted "to do".');
      expect(await index()).to.not.include(uri);
      expect((await callTool('delete_note', { title })).isError).to.equal(true);
    });
  }
});
