import { expect } from 'chai';
import { defineTool } from 'plain-mcp';
import { z } from 'zod';
import { startHttp } from '../support/server.js';
import { modern } from '../support/wire.js';

const mirrored = (schema, name: unknown = 'Region') => schema.meta({ 'x-mcp-header': name });
const tool = (fields) => defineTool({ name: 'tool', input: z.object(fields), handler: (args) => args });

describe('x-mcp-header', () => {
  const REFUSED: [string, object, string][] = [
    ['an empty name', { a: mirrored(z.string(), '') }, 'must be a header name'],
    ['a name with a space', { a: mirrored(z.string(), 'My Region') }, 'must be a header name'],
    ['a name that is no string', { a: mirrored(z.string(), {}) }, 'must be a header name'],
    ['a repeated name', { b: mirrored(z.string()), a: mirrored(z.string(), 'REGION') }, 'repeats the name'],
    ['a number', { a: mirrored(z.number()) }, 'string, boolean or integer'],
    ['an object', { a: mirrored(z.object({})) }, 'string, boolean or integer'],
    ['a field in an array', { a: z.array(z.object({ b: mirrored(z.string()) })) }, 'through objects alone'],
    ['a field in a union', { a: z.union([mirrored(z.string()), z.object({})]) }, 'through objects alone'],
  ];
  for (const [what, fields, problem] of REFUSED) {
    it(`is refused at registration on ${what}`, () => {
      expect(() => tool(fields)).to.throw(new RegExp(`^Tool "tool": in "input", the x-mcp-header on "a.*${problem}`));
    });
  }

  it('is refused behind a reference in a plain JSON Schema', () => {
    const $defs = { a: { type: 'string', 'x-mcp-header': 'A' } };
    const input = { type: 'object', properties: { a: { $ref: '#/$defs/a' } }, $defs };
    expect(() => defineTool({ name: 'tool', input, handler: () => '' })).to.throw('through objects alone');
  });

  it('is checked on nested and optional fields, also on one that repair brings out', async () => {
    const where = z.object({ region: mirrored(z.string()) });
    const { url } = await startHttp({ tools: [tool({ where, size: mirrored(z.int().optional(), 'Size') })] });
    const call = (sent, headers?) => modern(url, 'tools/call', { name: 'tool', arguments: sent }, { headers });

    const { body } = await call({ where: { region: 'eu' } }, { 'mcp-param-region': 'eu' });
    expect(body.result.content[0].text).to.equal('{"where":{"region":"eu"}}');
    for (const sent of [{ where: { region: 'eu' } }, { where: '{"region":"eu"}' }]) {
      const { status, body } = await call(sent);
      expect([status, body.error.code]).to.deep.equal([400, -32020]);
    }
  });
});
