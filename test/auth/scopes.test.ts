import { expect } from 'chai';
import { ErrorCode } from 'plain-mcp';
import { mcpRouter } from 'plain-mcp/express';
import { METADATA_URL, OAUTH, TRANSPORTS, bearer, startCallers } from '../support/callers.js';
import { startPipe } from '../support/pipe.js';
import { makeServer, startHttp } from '../support/server.js';
import { modern, openSession } from '../support/wire.js';

const scopes = ['notes:write', 'notes:delete'];
const handler = () => 'done';
const definitions = {
  tools: [{ name: 'purge', scopes, streaming: true, handler }],
  prompts: [{ name: 'purge', scopes, handler }],
  resources: [{ name: 'bin', uriTemplate: 'bin://{id}', scopes, handler, list: () => [{ uri: 'bin://7' }] }],
};
const argument = { name: 'id', value: '' };
const USES = [
  ['tools/call', { name: 'purge' }],
  ['prompts/get', { name: 'purge' }],
  ['resources/read', { uri: 'bin://7' }],
  ['completion/complete', { ref: { type: 'ref/prompt', name: 'purge' }, argument }],
  ['completion/complete', { ref: { type: 'ref/resource', uri: 'bin://{id}' }, argument }],
] as const;

const purge = (url, held) => modern(url, 'tools/call', { name: 'purge' }, { headers: bearer('alice', held) });
const stepUp = (scope) => `Bearer error="insufficient_scope", scope="${scope}", resource_metadata="${METADATA_URL}"`;

describe('scopes', () => {
  for (const transport of TRANSPORTS) {
    it(`must all be held for every use of a definition on ${transport}`, async () => {
      const { as } = await startCallers(transport, definitions);
      const [some, every] = [await as('alice', ['notes:write']), await as('alice', scopes)];
      for (const [method, params] of USES) {
        const { error } = await some.request(method, params);
        expect(error, method).to.deep.include({ code: ErrorCode.Forbidden, data: { requiredScopes: scopes } });
        expect(await every.request(method, params), method).to.have.property('result');
      }
    });

    it(`leave a definition listed, but not a template's resources, on ${transport}`, async () => {
      const { as } = await startCallers(transport, definitions);
      const [every, none] = [await as('alice', scopes), await as('alice')];
      expect((await every.request('resources/list')).result.resources).to.have.length(1);
      expect((await none.request('resources/list')).result.resources).to.deep.equal([]);
      expect((await none.request('tools/list')).result.tools).to.have.length(1);
    });
  }

  it('are asked for in one 403, with those already held, even by a streaming tool', async () => {
    const { url } = await startHttp({ ...definitions, auth: { ...OAUTH, requiredScopes: ['mcp'] } });
    const held = ['mcp', 'profile', 'offline_access'];
    const session = await openSession(url, { headers: bearer('alice', held) });
    for (const reply of [await purge(url, held), await session.request('tools/call', { name: 'purge' })]) {
      expect(reply.status).to.equal(403);
      expect(reply.headers['www-authenticate']).to.equal(stepUp('mcp profile notes:write notes:delete'));
    }
    const headers = bearer('alice', ['mcp', ...scopes]);
    expect((await session.request('tools/call', { name: 'purge' }, { headers })).status).to.equal(200);
  });

  it('stay out of the challenge when a token has malformed ones', async () => {
    const { url } = await startHttp({ ...definitions, auth: OAUTH });
    const reply = await purge(url, ['a", error="x', 'b\r\nSet-Cookie: c', 'é', 'back\\', '', 'fine']);
    expect(reply.headers['www-authenticate']).to.equal(stepUp('fine notes:write notes:delete'));
  });

  it('are required of every request by requiredScopes', async () => {
    const { url } = await startHttp({ auth: { ...OAUTH, requiredScopes: ['mcp'] } });
    const { handshake } = await openSession(url, { headers: bearer('alice', ['other']) });
    expect([handshake.status, handshake.headers['www-authenticate']]).to.deep.equal([403, stepUp('other mcp')]);
  });

  it('count for those they imply, through chains and loops, and not the other way', async () => {
    const impliedScopes = { admin: ['notes', 'mcp'], notes: [...scopes, 'owner'], owner: ['notes'] };
    const { url } = await startHttp({ ...definitions, auth: { ...OAUTH, impliedScopes, requiredScopes: ['mcp'] } });
    expect((await purge(url, ['admin'])).status).to.equal(200);
    expect((await purge(url, ['mcp', 'owner'])).status).to.equal(200);
    expect((await purge(url, ['owner'])).status).to.equal(403);
    expect((await purge(url, ['mcp', 'constructor', '__proto__'])).status).to.equal(403);
  });

  it('are closed on stdio without auth', async () => {
    const { error } = await (await startPipe(definitions)).modern('tools/call', { name: 'purge' });
    expect(error.code).to.equal(ErrorCode.Forbidden);
  });

  it('are a start-up error on a router without auth, and closed when added later', async () => {
    expect(() => mcpRouter(makeServer(definitions).server)).to.throw(/"purge" has "scopes".*"auth"/);
    const { url, server } = await startHttp({ tools: [] });
    server.tools.add(definitions.tools[0]);
    expect((await purge(url, scopes)).status).to.equal(403);
  });
});
