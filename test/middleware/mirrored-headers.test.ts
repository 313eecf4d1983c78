import { expect } from 'chai';
import { callOf, expectRefusal } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { modern, openSession } from '../support/wire.js';

const base64 = (text) => `=?base64?${Buffer.from(text).toString('base64')}?=`;
const mirrored = (type, header) => ({ type, 'x-mcp-header': header });
const config = {
  tools: [
    {
      name: 'query',
      annotations: { readOnlyHint: true },
      input: {
        type: 'object',
        properties: {
          region: mirrored('string', 'Region'),
          shard: mirrored('integer', 'Shard'),
          isDry: mirrored('boolean', 'Dry'),
          scope: { type: 'object', properties: { team: mirrored('string', 'Team') } },
        },
      },
      handler: () => 'ran',
    },
  ],
  prompts: [{ name: 'greet', handler: () => 'hello' }],
  resources: [{ name: 'note', uri: 'note://café', handler: () => 'text' }],
};

function expectVerdict(reply, faultyHeader) {
  if (faultyHeader) expectRefusal(reply, 400, -32020, faultyHeader);
  else expect(reply.body, reply.text).to.have.property('result').that.does.not.have.property('isError');
}

describe('the headers that mirror a modern request', () => {
  let url;
  beforeEach(async () => ({ url } = await startHttp(config)));

  const note = { uri: 'note://café' };
  for (const [name, method, params, headers, faulty] of [
    ['a missing method', 'tools/list', {}, { 'mcp-method': undefined }, 'Mcp-Method'],
    ['a method in another case', 'tools/list', {}, { 'mcp-method': 'Tools/List' }, 'Mcp-Method'],
    ['a missing name', 'tools/call', callOf('query'), { 'mcp-name': undefined }, 'Mcp-Name'],
    ['another name', 'prompts/get', { name: 'greet' }, { 'mcp-name': 'Greet' }, 'Mcp-Name'],
    ['a name in base64', 'prompts/get', { name: 'greet' }, { 'mcp-name': base64('greet') }],
    ['a URI in base64', 'resources/read', note, { 'mcp-name': base64(note.uri) }],
    ['a URI that is not ASCII', 'resources/read', note, { 'mcp-name': note.uri }, 'Mcp-Name'],
    ['a name where none is needed', 'tools/list', {}, { 'mcp-name': 'anything' }],
  ] as any) {
    it(`${faulty ? 'refuse' : 'allow'} ${name}`, async () => {
      expectVerdict(await modern(url, method, params, { headers }), faulty);
    });
  }

  for (const [name, args, header, value, isAllowed] of [
    ['a string', { region: 'eu' }, 'Region', 'eu', true],
    ['an empty string', { region: '' }, 'Region', '', true],
    ['another string', { region: 'eu' }, 'Region', 'EU', false],
    ['an argument without its header', { region: 'eu' }, 'Region', undefined, false],
    ['a header without its argument', {}, 'Region', 'eu', false],
    ['null without a header', { region: null }, 'Region', undefined, true],
    ['null spelled out', { region: null }, 'Region', 'null', false],
    ['an integer', { shard: -42 }, 'Shard', '-42', true],
    ['an integer with a zero fraction', { shard: 42 }, 'Shard', '42.0', true],
    ['an integer in hexadecimal', { shard: 42 }, 'Shard', '0x2a', false],
    ['nothing for zero', { shard: 0 }, 'Shard', '', false],
    ['a boolean', { isDry: false }, 'Dry', 'false', true],
    ['a boolean in another case', { isDry: true }, 'Dry', 'True', false],
    ['a nested argument', { scope: { team: 'a' } }, 'Team', 'a', true],
    ['another nested argument', { scope: { team: 'a' } }, 'Team', 'b', false],
    ['base64 of any text', { region: ' Zürich\n' }, 'Region', base64(' Zürich\n'), true],
    ['base64 without its padding', { region: 'eu' }, 'Region', '=?base64?ZXU?=', false],
    ['base64 with a stray character', { region: 'eu' }, 'Region', '=?base64?ZX!U=?=', false],
    ['base64 that is not UTF-8', { region: '\uFFFD' }, 'Region', '=?base64?/w==?=', false],
    ['markers in upper case as base64', { region: 'eu' }, 'Region', '=?BASE64?ZXU=?=', false],
    ['one marker as plain text', { region: '=?base64?ZXU=' }, 'Region', '=?base64?ZXU=', true],
    ['a header that the tool does not declare', {}, 'Other', 'x', true],
  ] as any) {
    it(`${isAllowed ? 'allow' : 'refuse'} ${name} in Mcp-Param`, async () => {
      const headers = { [`MCP-PARAM-${header}`]: value };
      expectVerdict(
        await modern(url, 'tools/call', callOf('query', args), { headers }),
        !isAllowed && `Mcp-Param-${header}`,
      );
    });
  }

  it('are not checked on a session', async () => {
    const headers = { 'mcp-method': 'other', 'mcp-name': 'other', 'mcp-param-region': 'us' };
    expectVerdict(
      await (await openSession(url)).request('tools/call', callOf('query', { region: 'eu' }), { headers }),
      false,
    );
  });
});
