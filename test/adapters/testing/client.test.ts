import { once } from 'node:events';
import { expect } from 'chai';
import { McpError, PROTOCOL_VERSIONS, defineTool } from 'plain-mcp';
import { testClient, textOf } from 'plain-mcp/testing';
import { z } from 'zod';
import { afterTest } from '../../support/cleanup.js';
import { makeServer } from '../../support/server.js';
import { gate, rejection } from '../../support/wait.js';

const named = (name) => ({ name, handler: () => name });
const asking = (ask) => ({
  tools: [{ name: 'ask', ask: (_args, ctx) => ask(ctx), handler: (_args, ctx) => ctx.answers }],
});

for (const protocolVersion of PROTOCOL_VERSIONS) {
  describe(`testClient on ${protocolVersion}`, () => {
    async function open(config, options = {}) {
      const client: any = await testClient(makeServer(config).server, { protocolVersion, ...options });
      afterTest(client.close);
      return client;
    }

    it('is the caller that it was told to be', async () => {
      const handler = (_args, ctx) => [
        ctx.protocolVersion,
        ctx.auth,
        ctx.locals,
        ctx.supports('roots'),
        ctx.session?.id ?? 'none',
      ];
      const options = { auth: { subject: 'ops' }, locals: { tenant: 7 }, capabilities: { roots: {} } };
      const client = await open({ tools: [{ name: 'me', handler }] }, options);
      const expected = [
        protocolVersion,
        { subject: 'ops', scopes: [] },
        { tenant: 7 },
        true,
        client.sessionId ?? 'none',
      ];
      expect(JSON.parse(textOf(await client.callTool('me')))).to.deep.equal(expected);
    });

    it("gets what that revision's clients get", async () => {
      const output = z.object({ at: z.date() });
      const client = await open({ tools: [defineTool({ name: 'now', output, handler: () => ({ at: new Date(0) }) })] });
      const expected = protocolVersion < '2025-06-18' ? undefined : { at: '1970-01-01T00:00:00.000Z' };
      expect((await client.callTool('now')).structuredContent).to.deep.equal(expected);
    });

    it('reads every page, resources, prompts and completions', async () => {
      const input = z.object({ tone: z.enum(['kind', 'keen', 'blunt']) });
      const client = await open({
        pageSize: 2,
        tools: ['a', 'b', 'c'].map(named),
        prompts: [{ name: 'p', input, handler: ({ tone }) => `Be ${tone}.` }],
        resources: [
          { ...named('fixed'), uri: 'r://fixed' },
          { ...named('any'), uriTemplate: 'r://{id}', complete: { id: () => ['7'] } },
        ],
      });
      const lists = [client.listTools(), client.listPrompts(), client.listResources(), client.listResourceTemplates()];
      expect((await Promise.all(lists)).flat().map(({ name }) => name)).to.deep.equal([
        'a',
        'b',
        'c',
        'p',
        'fixed',
        'any',
      ]);
      expect(textOf(await client.getPrompt('p', { tone: 'kind' }))).to.equal('Be kind.');
      expect(textOf(await client.readResource('r://7'))).to.equal('any');
      expect(await client.complete({ prompt: 'p' }, 'tone', 'k')).to.have.members(['kind', 'keen']);
      expect(await client.complete({ uriTemplate: 'r://{id}' }, 'id')).to.deep.equal(['7']);
    });

    it('throws protocol errors, and is held to scopes', async () => {
      const client = await open({ tools: [{ ...named('ban'), scopes: ['admin'] }] });
      expect(await rejection(client.callTool('nothing')))
        .to.be.instanceOf(McpError)
        .and.include({ code: -32602 });
      expect((await rejection(client.callTool('ban'))).message).to.include('admin');
    });

    it('has recorded progress, and logs from its level up, when the call returns', async () => {
      function handler(_args, _ctx, notify) {
        void notify.progress(1, 2);
        void notify.log('debug', 'quiet');
        void notify.log('error', 'loud');
      }
      const client = await open({ tools: [{ name: 'work', streaming: true, handler }] }, { logLevel: 'info' });
      await client.callTool('work');
      expect(client.progress).to.deep.equal([{ progress: 1, total: 2 }]);
      expect(client.logs.map(({ level, data }) => [level, data])).to.deep.equal([['error', 'loud']]);
    });

    it('gives each change once, and fails when none comes', async () => {
      const client = await open({ tools: [], resources: [{ ...named('r'), uri: 'r://1' }] });
      await client.subscribe('r://1');
      client.server.resources.resourceUpdated('r://1');
      expect(await client.nextChange()).to.deep.equal({
        method: 'notifications/resources/updated',
        params: { uri: 'r://1' },
      });
      client.server.tools.add(named('new'));
      expect((await client.nextChange()).method).to.equal('notifications/tools/list_changed');
      expect((await rejection(client.nextChange(20))).message).to.include('within 20 ms');
      expect(await rejection(client.subscribe('r://missing'))).to.be.instanceOf(Error);
    });

    for (const [title, end] of Object.entries({
      aborts: (_client, abort) => abort(),
      closes: (client) => client.close(),
    })) {
      it(`stops a call, and rejects with an error, when the test ${title}`, async () => {
        const [started, stopped, controller] = [gate(), gate(), new AbortController()];
        const handler = (_args, { signal }) => (started.open(), once(signal, 'abort').then(stopped.open));
        const client = await open({ tools: [{ name: 'wait', handler }] });
        const outcome = rejection(client.callTool('wait', {}, { signal: controller.signal }));
        await started.opened;
        await end(client, () => controller.abort());
        await stopped.opened;
        expect(await outcome).to.be.instanceOf(Error);
      });
    }

    it('refuses requests once it is closed', async () => {
      const client = await open({ tools: [named('a')] });
      await client.close();
      expect((await rejection(client.callTool('a'))).message).to.equal('The test client is closed.');
    });

    it('answers as the model and with roots, and records the questions', async () => {
      const sample = (ctx) => ctx.sample('say', { messages: [{ role: 'user', content: 'Hi' }], maxTokens: 5 });
      const config = asking(async (ctx) => [(await sample(ctx)).content.text, await ctx.roots('where')]);
      const client = await open(config, { answers: { say: 'Hello', where: () => ['file:///a'] } });
      expect(JSON.parse(textOf(await client.callTool('ask')))).to.deep.equal([
        'Hello',
        { roots: [{ uri: 'file:///a' }] },
      ]);
      expect(client.questions.map(({ key }) => key)).to.deep.equal(['say', 'where']);
    });

    it('fails a call whose question has no answer, naming the key', async () => {
      const client = await open(
        asking((ctx) => ctx.roots('where')),
        { answers: {} },
      );
      expect((await rejection(client.callTool('ask'))).message).to.include('"where"');
    });

    if (protocolVersion < '2025-06-18') return;

    it('confirms and declines', async () => {
      const config = asking((ctx) => ctx.confirm('sure', 'Sure?'));
      expect(textOf(await (await open(config, { answers: { sure: true } })).callTool('ask'))).to.equal('true');
      expect((await (await open(config, { answers: () => false })).callTool('ask')).isError).to.equal(true);
    });

    it('fills in a form, also one with a field named "action"', async () => {
      const schema = z.object({ action: z.enum(['accept', 'decline']) });
      const config = asking((ctx) => ctx.elicit('form', { message: 'Invite', schema }));
      const client = await open(config, { answers: { form: { action: 'decline' } } });
      expect(JSON.parse(textOf(await client.callTool('ask')))).to.deep.equal({
        action: 'accept',
        content: { action: 'decline' },
      });
    });
  });
}

describe('testClient', () => {
  const config = { name: 'a', version: '1', tools: [named('a')] };

  it('speaks the newest revision on offer, and refuses one that is not', async () => {
    const older = { ...config, protocolVersions: ['2025-06-18', '2025-03-26'] as const };
    const client = await testClient(older);
    afterTest(client.close);
    expect(client.protocolVersion).to.equal('2025-06-18');
    expect(await rejection(testClient(older, { protocolVersion: '2026-07-28' }))).to.be.instanceOf(McpError);
  });

  it('names a misspelt option', async () => {
    expect((await rejection(testClient(config, { answer: {} } as any))).message).to.include('Did you mean "answers"?');
  });

  it('closes a server that it made, and leaves open one that it was given', async () => {
    const { server } = makeServer(config);
    await (await testClient(server)).close();
    const second = await testClient(server);
    expect(textOf(await second.callTool('a'))).to.equal('a');

    const own = await testClient(config);
    await own[Symbol.asyncDispose]();
    expect((await rejection(testClient(own.server))).message).to.match(/shut/);
  });
});
