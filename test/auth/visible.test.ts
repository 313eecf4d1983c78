import { expect } from 'chai';
import { OAUTH, TRANSPORTS, startCallers } from '../support/callers.js';
import { until } from '../support/wait.js';

const handler = () => 'text';
const visible = async (ctx) => ctx.auth.subject === 'admin';
const open = {
  tools: [{ name: 'open', handler }],
  prompts: [{ name: 'open', handler }],
  resources: [{ name: 'open', uri: 'open://1', handler }],
};
// Each has a further check that would answer differently, if it came before `visible`.
const secret = { name: 'secret', visible, scopes: ['root'], handler };
const withHidden = {
  tools: [...open.tools, secret],
  prompts: [...open.prompts, secret],
  resources: [
    ...open.resources,
    { ...secret, uri: 'secret://1' },
    { ...secret, uriTemplate: 'vault://{id}', list: () => [{ uri: 'vault://1' }], complete: { id: () => ['1'] } },
  ],
};
const argument = { name: 'id', value: '' };
const LISTS = ['tools/list', 'prompts/list', 'resources/list', 'resources/templates/list'];
const USES = [
  ...LISTS.map((method) => [method, {}]),
  ['tools/call', { name: 'secret' }],
  ['prompts/get', { name: 'secret' }],
  ['resources/read', { uri: 'secret://1' }],
  ['resources/read', { uri: 'vault://1' }],
  ['completion/complete', { ref: { type: 'ref/prompt', name: 'secret' }, argument }],
  ['completion/complete', { ref: { type: 'ref/resource', uri: 'vault://{id}' }, argument }],
];
const heard = (messages) => messages.filter(({ method }) => /updated|list_changed/.test(method));

describe('visible', () => {
  const { verify, ...discovery } = OAUTH;
  const identify = (req) => verify(req.headers.authorization.slice('Bearer '.length));
  for (const [label, transport, auth] of [
    ...TRANSPORTS.map((name) => [name, name, OAUTH]),
    ['identify', 'modern-http', { identify }],
    ['identify with a resource', 'modern-http', { identify, ...discovery }],
  ] as any) {
    it(`answers for a hidden definition exactly as for a missing one, with ${label}`, async () => {
      const hiding = await startCallers(transport, { ...withHidden, auth });
      const lacking = await startCallers(transport, { ...open, auth });
      const callers = [await hiding.as('admin', ['root']), await hiding.as('bob'), await lacking.as('bob')];
      const subscribes = transport === 'modern-http' ? [] : [['resources/subscribe', { uri: 'secret://1' }]];
      for (const [index, [method, params]] of [...USES, ...subscribes].entries()) {
        // The admin goes first, so that any cache holds what the others must not get.
        const replies = [];
        for (const { request } of callers) replies.push(JSON.stringify(await request(method, params, `id-${index}`)));
        const [shown, hidden, missing] = replies;
        expect(hidden).to.equal(missing);
        expect(shown).to.include('"result"').and.not.equal(hidden);
      }
    });
  }

  for (const transport of TRANSPORTS) {
    it(`keeps news of hidden definitions from a caller on ${transport}`, async () => {
      const { as, server } = await startCallers(transport, withHidden);
      const uris = ['secret://1', 'vault://1', 'open://1'];
      const [admin, bob] = [await (await as('admin', ['root'])).watch(uris), await (await as('bob')).watch(uris)];
      server.tools.add({ ...secret, name: 'new' });
      server.prompts.remove('secret');
      server.resources.resourceUpdated('secret://1');
      server.resources.resourceUpdated('vault://1');
      await until(() => heard(admin).length === 4);

      server.resources.resourceUpdated('open://1');
      await until(() => heard(bob).length > 0);
      expect(heard(bob).map(({ params }) => params?.uri)).to.deep.equal(['open://1']);
    });

    it(`is asked again for each update, on ${transport}`, async () => {
      let isShown = true;
      const resources = [...open.resources, { name: 'r', uri: 'r://1', visible: () => isShown, handler }];
      const { as, server } = await startCallers(transport, { resources });
      const messages = await (await as('bob')).watch(['r://1', 'open://1']);
      server.resources.resourceUpdated('r://1');
      await until(() => heard(messages).length === 1);
      isShown = false;
      server.resources.resourceUpdated('r://1');
      server.resources.resourceUpdated('open://1');
      await until(() => heard(messages).length > 1);
      expect(heard(messages).map(({ params }) => params.uri)).to.deep.equal(['r://1', 'open://1']);
    });
  }

  it('acknowledges no subscription to what the caller could not read', async () => {
    const { as } = await startCallers('modern-http', withHidden);
    for (const subject of ['bob', 'admin']) {
      const [{ params }] = await (await as(subject)).watch(['secret://1', 'missing://1', 'open://1']);
      expect(params.notifications.resourceSubscriptions).to.deep.equal(['open://1']);
    }
  });

  it('makes lists and reads private, whatever the hints say', async () => {
    const hints = { ttlMs: 60_000, cacheScope: 'public' };
    const resources = [
      { name: 'a', uri: 'r://open', handler, ...hints },
      { name: 'b', uri: 'r://visible', handler, ...hints, visible },
      { name: 'c', uri: 'r://scoped', handler, ...hints, scopes: ['root'] },
    ];
    const config = { ...withHidden, resources, prompts: open.prompts, listCache: hints };
    const admin = await (await startCallers('modern-http', config)).as('admin', ['root']);
    const scopeOf = async (method, uri?) => (await admin.request(method, { uri })).result.cacheScope;
    expect(await scopeOf('prompts/list')).to.equal('public');
    expect(await scopeOf('resources/read', 'r://open')).to.equal('public');
    for (const method of ['tools/list', 'resources/list']) expect(await scopeOf(method), method).to.equal('private');
    for (const uri of ['r://visible', 'r://scoped']) expect(await scopeOf('resources/read', uri)).to.equal('private');
  });

  it('gives each of many callers at once their own list', async () => {
    const names = Array.from({ length: 12 }, (_, index) => `user${index}`);
    const tools = names.map((name) => ({ name, handler, visible: async (ctx) => ctx.auth.subject === name }));
    const { as } = await startCallers('modern-http', { tools });
    const listOf = async (name) => (await (await as(name)).request('tools/list')).result.tools.map((tool) => tool.name);
    const twice = [...names, ...names];
    expect(await Promise.all(twice.map(listOf))).to.deep.equal(twice.map((name) => [name]));
  });

  it('hides the definition when it throws, and logs that once', async () => {
    const tools = [{ name: 'shaky', handler, visible: () => Promise.reject(new Error('No database.')) }];
    const { as, logged } = await startCallers('modern-http', { tools });
    const bob = await as('bob');
    expect((await bob.request('tools/list')).result.tools).to.deep.equal([]);
    expect((await bob.request('tools/call', { name: 'shaky' })).error.message).to.match(/^Unknown tool/);
    expect(logged.map(({ definition, err }) => [definition, err.message])).to.deep.equal([['shaky', 'No database.']]);
  });
});
