import { expect } from 'chai';
import { PROTOCOL_VERSIONS } from 'plain-mcp';
import { onEveryRevision } from 'plain-mcp/testing';
import { makeServer } from '../../support/server.js';
import { rejection } from '../../support/wait.js';

const config = { name: 'a', version: '1', tools: [] };

async function versionsRun(source, options?) {
  const versions = [];
  await onEveryRevision(source, (client) => versions.push(client.protocolVersion), options);
  return versions;
}

describe('onEveryRevision', () => {
  it('runs on all five, on those the server offers, or on those since one', async () => {
    const protocolVersions = ['2025-03-26', '2026-07-28'];
    expect(await versionsRun(config))
      .to.deep.equal(PROTOCOL_VERSIONS)
      .and.have.length(5);
    expect(await versionsRun({ ...config, protocolVersions })).to.deep.equal(protocolVersions);
    expect(await versionsRun(makeServer({ protocolVersions }).server)).to.deep.equal(protocolVersions);
    expect(await versionsRun(config, { since: '2025-11-25' })).to.deep.equal(['2025-11-25', '2026-07-28']);
  });

  it('never passes by running nothing', async () => {
    const failure = await rejection(
      versionsRun({ ...config, protocolVersions: ['2024-11-05'] }, { since: '2025-06-18' }),
    );
    expect(failure.message).to.include('no revision from 2025-06-18');
  });

  it('gives each run a server of its own', async () => {
    await onEveryRevision(config, async (client) => {
      expect(await client.listTools()).to.deep.equal([]);
      client.server.tools.add({ name: 'a', handler() {} });
    });
  });

  it('names the revision that failed, and keeps the diff', async () => {
    const failure = await rejection(
      onEveryRevision(config, (client) => expect(client.protocolVersion).to.equal('2024-11-05')),
    );
    expect(failure.message).to.match(/^On 2025-03-26: expected/);
    expect(failure).to.include({ actual: '2025-03-26', expected: '2024-11-05' });
  });
});
