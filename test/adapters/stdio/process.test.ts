import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { afterTest } from '../../support/cleanup.js';
import { callOf, expectError, textOf } from '../../support/probes.js';
import { runFile } from '../../support/run-file.js';
import { envelope, rpc } from '../../support/wire.js';

const start = (...args) => runFile(new URL('noisy-server.ts', import.meta.url), args);
const line = (name) => `${JSON.stringify(rpc('tools/call', callOf(name, {}, { _meta: envelope() })))}\n`;
const messagesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((text) => JSON.parse(text));

describe('a stdio server in its own process', () => {
  it('keeps stdout for the protocol, and at the end of input writes every reply and exits despite a timer', async () => {
    const server = start();
    server.child.stdin.end(`\uFEFF${line('big')}${line('print')}`.replaceAll('\n', '\r\n'));
    expect(await server.exited).to.equal(0);
    expect(messagesOf(server).map(textOf)).to.deep.equal(['é'.repeat(2_000_000), 'printed']);
    expect(server.stderr).to.include('a banner\n').and.include('from console.log\nfrom stdout.write\n');
  });

  it('exits after graceMs when a call never ends', async () => {
    const server = start('impatient');
    server.child.stdin.end(line('stuck'));
    expect(await server.exited).to.equal(0);
    expectError(messagesOf(server)[0], -32603, 'shut down');
  });

  it('finishes its calls and exits when nobody reads stdout or stderr any more', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'plain-mcp-'));
    afterTest(() => rmSync(folder, { recursive: true }));
    const { child, exited } = start(join(folder, 'work'));
    child.stdout.destroy();
    child.stderr.destroy();
    child.stdin.write(line('save') + line('big'));
    expect(await exited).to.equal(0);
    expect(readFileSync(join(folder, 'work'), 'utf8')).to.equal('saved');
  });

  it('lets go of stdin when the app closes the server', async () => {
    const server = start();
    server.child.stdin.write(line('quit'));
    expect(await server.exited).to.equal(0);
    expect(messagesOf(server).map(textOf)).to.deep.equal(['bye']);
  });
});
