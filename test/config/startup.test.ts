import { expect } from 'chai';
import { ConfigError, createMcpServer, defineConfig, memoryBackplane } from 'plain-mcp';
import { makeServer } from '../support/server.js';

const MISTAKES: [object, string][] = [
  [{ version: undefined }, '"version" is missing. Set it to a non-empty string.'],
  [{ tool: [] }, 'unknown key "tool". Did you mean "tools"?'],
  [{ page_size: 5 }, 'unknown key "page_size". Did you mean "pageSize"?'],
  [{ pageSize: '5' }, '"pageSize" must be a whole number, 1 or more.'],
  [{ tools: { list() {} } }, '"tools" must be an array of definitions or a repository with the methods list, find.'],
  [{ protocolVersions: [] }, '"protocolVersions" must be an array of one or more of: 2024-11-05'],
  [{ protocolVersions: ['2025-01-01'] }, '"protocolVersions" must be'],
  [{ limits: { messageByte: 1 } }, 'unknown key "limits.messageByte". Did you mean "messageBytes"?'],
  [{ stdio: { workers: 0 } }, '"stdio.workers" must be a whole number, 1 or more.'],
  [{ allowedOrigins: ['*'] }, '"allowedOrigins" must be an array of exact origins'],
  [{ allowedOrigins: ['https://app.example/'] }, '"allowedOrigins" must be'],
  [{ auth: { verify() {} } }, '"auth.resource" is missing.'],
  [{ auth: { identify() {}, verify() {} } }, 'unknown key "auth.verify"'],
  [{ auth: { identify() {}, resource: 'https://example.com/mcp' } }, '"auth.authorizationServers" is missing.'],
  [{ logger: () => {} }, '"logger" must be a logger with the methods info, warn, error.'],
  [{ backplane: memoryBackplane() }, '"backplane" needs "secret".'],
];

describe('a bad config fails at start-up:', () => {
  for (const [keys, message] of MISTAKES) {
    it(message, () => {
      for (const start of [defineConfig, createMcpServer]) {
        expect(() => start({ name: 'test', version: '1', ...keys })).to.throw(ConfigError, `Config: ${message}`);
      }
    });
  }
});

const handler = () => '';
const bound = { name: 'mine', needsSession: true, handler };
const cached = { name: 'cached', uri: 'a://b', ttlMs: 5, handler };
const protocolVersions = ['2025-11-25'];

const WARNINGS: [string, object, RegExp?][] = [
  ['needsSession', { tools: [bound], prompts: [async () => bound] }, /needsSession hides "mine", "mine" from modern/],
  ['needsSession without sessions', { tools: [bound], protocolVersions, sessions: false }, /needsSession hides/],
  ['needsSession where everyone has one', { tools: [bound], protocolVersions }],
  [
    'cache hints with no modern revision',
    { resources: [cached], listCache: {}, protocolVersions },
    /"cached", listCache have no effect/,
  ],
  ['cache hints with one', { resources: [cached] }],
  ['a short secret', { secret: 'short' }, /secret shorter than 32/],
  ['cors without origins', { cors: true }, /cors has no effect without allowedOrigins/],
  ['keys set to undefined', { pageSize: undefined, heartbeatMs: undefined, limits: { depth: undefined } }],
];

describe('start-up', () => {
  for (const [what, config, warning] of WARNINGS) {
    it(`${warning ? 'warns once' : 'is silent'} about ${what}`, async () => {
      const { server, logged } = makeServer(config);
      await server.ready;
      expect(logged.map(({ level }) => level)).to.deep.equal(warning ? ['warn'] : []);
      if (warning) expect(logged[0].message).to.match(warning);
    });
  }
});
