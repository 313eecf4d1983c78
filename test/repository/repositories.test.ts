import { expect } from 'chai';
import { InMemoryToolRepository, group } from 'plain-mcp';
import { z } from 'zod';
import { afterTest } from '../support/cleanup.js';
import { makeServer } from '../support/server.js';
import { speak } from '../support/speak.js';
import { gate, rejection } from '../support/wait.js';

const tool = (name, keys = {}) => ({ name, handler: () => name, ...keys });
const isToolChange = ({ method }) => method === 'notifications/tools/list_changed';

describe('the in-memory repositories', () => {
  it('show adds and removes at once, and tell clients', async () => {
    const { server, pipe, pages, call } = await speak({ tools: [tool('a')] });
    expect(await pages('tools/list')).to.deep.equal([['a']]);
    server.tools.add(tool('b'));
    expect([server.tools.remove('a'), server.tools.remove('a')]).to.deep.equal([true, false]);
    expect(await pages('tools/list')).to.deep.equal([['b']]);
    expect((await call('a')).error.message).to.equal('Unknown tool: "a".');
    await pipe.next(isToolChange);
  });

  it('match a template only while it is there', async () => {
    const { server, read } = await speak({ resources: [] });
    expect(await read('a://1')).to.have.property('error');
    server.resources.add(tool('a', { uriTemplate: 'a://{id}' }));
    expect(await read('a://1')).to.have.property('contents');
    server.resources.remove('a://{id}');
    expect(await read('a://1')).to.have.property('error');
  });

  it('are not shared by two servers made from one config', async () => {
    const config = { tools: [tool('a')] };
    const [first, second] = [await speak(config), await speak(config)];
    first.server.tools.remove('a');
    expect([await first.pages('tools/list'), await second.pages('tools/list')]).to.deep.equal([[[]], [['a']]]);
  });

  it('can be extended with a list that is never cached', async () => {
    let calls = 0;
    class Counting extends InMemoryToolRepository {
      override list() {
        return { items: [tool(`call${++calls}`)] };
      }
    }
    const { pages } = await speak({ tools: new Counting() });
    expect([await pages('tools/list'), await pages('tools/list')]).to.deep.equal([[['call1']], [['call2']]]);
  });
});

describe('a custom repository', () => {
  /** Like a table that is read with `WHERE name > ? ORDER BY name LIMIT ?`. */
  function table(names, toDefinition: (name) => object = tool) {
    return {
      async list({ cursor = '', limit = Infinity }) {
        const rows = names.filter((name) => name > cursor).slice(0, limit);
        return {
          items: rows.map((name) => toDefinition(name)),
          nextCursor: rows.length === limit ? rows.at(-1) : null,
        };
      },
      find: async (name) => (names.includes(name) ? toDefinition(name) : null),
    };
  }

  it('is paged with its own cursors, and its gaps are filled', async () => {
    const tools = table('abcde'.split(''), (name) => tool(name, { visible: () => !'bc'.includes(name) }));
    const { pages, call } = await speak({ tools, pageSize: 2 });
    expect(await pages('tools/list')).to.deep.equal([['a', 'd'], ['e']]);
    expect((await call('b')).error.message).to.equal('Unknown tool: "b".');
  });

  it('has its definitions validated and run by the server', async () => {
    const input = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
    const { call } = await speak({
      tools: table(['a'], (name) => ({ name, input: { ...input }, handler: ({ n }) => n + 1 })),
    });
    expect((await call('a', { n: '1' })).content[0].text).to.equal('2');
    expect((await call('a', {})).content[0].text).to.include('n: is required');
    expect((await call('b')).error.code).to.equal(-32602);
  });

  it('knows the caller', async () => {
    const prompts = { list: (_page, ctx) => [tool(ctx.locals.tenant)], find: (_name, ctx) => tool(ctx.locals.tenant) };
    const { pages, prompt } = await speak({ prompts }, undefined, { locals: { tenant: 'acme' } });
    expect(await pages('prompts/list')).to.deep.equal([['acme']]);
    expect((await prompt('acme')).messages[0].content.text).to.equal('acme');
  });

  it('may list resources and templates together', async () => {
    const note = {
      name: 'note',
      uriTemplate: 'note://{id}',
      list: () => [{ uri: 'note://1' }],
      handler: ({ id }) => id,
    };
    const resources = { list: async () => [note, tool('about', { uri: 'about://us' })], find: async () => note };
    const { pages, read } = await speak({ resources });
    expect(await pages('resources/list', 'uri')).to.deep.equal([['about://us', 'note://1']]);
    expect(await pages('resources/templates/list')).to.deep.equal([['note']]);
    expect((await read('note://7')).contents[0].text).to.equal('7');
    expect((await read('other://7')).error.code).to.equal(-32002);
  });

  it('loses only a bad definition from its list, and the log says why', async () => {
    const tools = table('abc'.split(''), (name) => tool(name, name === 'b' ? { input: z.string() } : {}));
    const { pages, logged } = await speak({ tools });
    expect(await pages('tools/list')).to.deep.equal([['a', 'c']]);
    expect(logged[0].err.message).to.include('Tool "b": "input" must describe an object');
  });

  const FAULTS: [string, () => unknown, string][] = [
    ['rejects', () => Promise.reject(new Error('No database.')), 'No database.'],
    ['gives no page', () => ({ rows: [] }), 'an array or { items, nextCursor }'],
    ['never moves on', () => ({ items: [tool('a', { visible: () => false })], nextCursor: 'a' }), 'would never end'],
  ];
  for (const [what, list, cause] of FAULTS) {
    it(`that ${what} fails the request, with the cause in the log`, async () => {
      const { request, logged } = await speak({ tools: { list, find() {} }, pageSize: 1 });
      expect((await request('tools/list')).error.code).to.equal(-32603);
      expect(logged[0].err.message).to.include(cause);
    });
  }

  it('publishes to the change feed until the server closes', async () => {
    let feed;
    const connect = (changes) => ((feed = changes), () => (feed = undefined));
    const { server, pipe } = await speak({ tools: { ...table([]), connect } });
    feed.listChanged('tools');
    await pipe.next(isToolChange);
    await server.close();
    expect(feed).to.equal(undefined);
  });
});

describe('providers', () => {
  it('may be nested and async, and the server is ready once they are', async () => {
    const { open, opened } = gate();
    const late = async () => (await opened, [tool('c'), () => tool('d')]);
    const { server } = makeServer({ tools: [tool('a'), [() => [tool('b')]], late] });
    open();
    await server.ready;
    expect(server.tools.list().items.map(({ name }) => name)).to.deep.equal('abcd'.split(''));
  });

  it('fail start-up when they reject or give a bad definition', async () => {
    const failing = (provider) => rejection(makeServer({ tools: [provider] }).server.ready);
    expect((await failing(() => Promise.reject(new Error('No database.')))).message).to.equal('No database.');
    expect((await failing(async () => ({ name: 'a' }))).message).to.include('Tool "a": "handler" is missing');
  });

  it('leave no rejection unhandled when another mistake stops start-up first', async () => {
    const unhandled = [];
    const record = (error) => unhandled.push(error);
    process.on('unhandledRejection', record);
    afterTest(() => process.off('unhandledRejection', record));
    const rejecting = () => Promise.reject(new Error('Late.'));
    const throwing = () => {
      throw new Error('Early.');
    };
    expect(() => makeServer({ tools: [rejecting], prompts: [{}] })).to.throw('"name" is missing');
    expect(() => makeServer({ tools: [rejecting, throwing] })).to.throw('Early.');
    await new Promise(setImmediate);
    expect(unhandled).to.deep.equal([]);
  });
});

describe('a group', () => {
  it('prefixes names and adds scopes, through nested groups and providers, without changing the originals', async () => {
    const ban = Object.freeze(tool('ban', { scopes: ['users'] }));
    const tools = group({ prefix: 'admin_', scopes: ['admin'] }, [
      async () => tool('log'),
      group({ prefix: 'user_' }, [ban]),
    ]);
    const { pages, call } = await speak({ tools }, undefined, { auth: { subject: 'ada', scopes: ['admin'] } });
    expect(await pages('tools/list')).to.deep.equal([['admin_log', 'admin_user_ban']]);
    expect((await call('admin_log')).content[0].text).to.equal('log');
    expect((await call('admin_user_ban')).error.data.requiredScopes).to.deep.equal(['admin', 'users']);
  });

  it('leaves URIs as they are', async () => {
    const { request } = await speak({ resources: [group({ prefix: 'x_' }, [tool('a', { uri: 'a://b' })])] });
    expect((await request('resources/list')).resources).to.deep.equal([{ name: 'x_a', uri: 'a://b' }]);
  });

  it('hides no mistake', () => {
    expect(() => group({ scope: ['a'] } as any, [])).to.throw('group: unknown key "scope". Did you mean "scopes"?');
    expect(() => makeServer({ tools: group({}, [tool('a', { scopes: 'admin' })]) })).to.throw('"scopes" must be');
    expect(() => makeServer({ tools: group({}, [undefined]) })).to.throw('expected an object');
  });
});
