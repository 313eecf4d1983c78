import { expect } from 'chai';
import { parseArguments } from '../../../adapters/cli/arguments.js';

describe('a key=value argument', () => {
  const schema = {
    type: 'object',
    properties: { version: { enum: ['1', '2'] }, zip: { $ref: '#/$defs/zip' }, size: { enum: [1, 2] }, any: {} },
    $defs: { zip: { type: 'string' } },
  };

  it('stays text wherever that text is allowed, and is JSON elsewhere', () => {
    const args = parseArguments(undefined, ['version=2', 'zip=10115', 'size=2', 'any=2'], schema);
    expect(args).to.deep.equal({ version: '2', zip: '10115', size: 2, any: 2 });
  });
});
