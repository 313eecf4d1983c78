import { expect } from 'chai';
import { McpError } from 'plain-mcp';
import { connect } from '../support/clients.js';
import { startHttp } from '../support/server.js';

describe('an McpError whose code is not a whole number', () => {
  for (const args of [['Not allowed.'], ['NOT_FOUND', 'No such note.'], [undefined, 'No such note.']]) {
    it(`is logged, and the client gets a reply that it can read: ${JSON.stringify(args)}`, async () => {
      function handler() {
        throw Reflect.construct(McpError, args);
      }
      const { url, logged } = await startHttp({ tools: [{ name: 'note', handler }] });
      const { callTool } = await connect({ url, sdk: 'v1' });
      expect((await callTool('note')).isError).to.equal(true);
      expect(logged[0].err.message).to.include('McpError takes a whole number');
    });
  }
});
