import { expect } from 'chai';
import { connect } from '../support/clients.js';
import { makeProject } from '../support/project.js';

describe('the minimal sample', () => {
  it('adds numbers for clients of both eras', async () => {
    const url = await (await makeProject('minimal')).start(['server.js']).url();
    for (const version of ['2025-06-18', '2026-07-28']) {
      const { callTool } = await connect({ url, version });
      expect((await callTool('add', { a: 2, b: 3 })).content).to.deep.equal([{ type: 'text', text: '5' }]);
    }
  });
});
