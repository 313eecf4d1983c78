import { UriTemplate as OfficialTemplate } from '@modelcontextprotocol/client';
import { expect } from 'chai';
import fc from 'fast-check';
import { UriTemplate } from '../../lib/define/uri-template.js';
import { speak } from '../support/speak.js';

const CASES: [string, string, object | undefined][] = [
  ['note://{id}{?lang}', 'note://7', { id: '7' }],
  ['note://{id}{?lang}', 'note://7?lang=nb', { id: '7', lang: 'nb' }],
  ['note://{id}{?lang}', 'note://a%2520b?lang=%2541', { id: 'a%20b', lang: '%41' }],
  ['note://{id}{?lang}', 'note://7?id=8&admin=1&lang=a&lang=b', { id: '7', lang: 'a' }],
  ['note://{id}{?a,b}{&c*}', 'note://7?c=1&b=&c=2', { id: '7', b: '', c: ['1', '2'] }],
  ['note://{id}', 'note://7?id=8&admin=1', undefined],
  ['note://{id}', 'note://a,b', { id: 'a,b' }],
  ['note://{id}', 'note://a/b', undefined],
  ['note://{id}', 'note://', undefined],
  ['note://{id}', 'note://%E0%A4%A', undefined],
  ['note://{id}', 'notes://7', undefined],
  ['note://x/café/{id}', 'note://x/caf%C3%A9/%C3%B8%25C3%25B8', { id: 'ø%C3%B8' }],
  ['note://x/caf%c3%a9/{id}', 'note://x/café/7', { id: '7' }],
  ['note://{ids*}', 'note://a,b%2Cc', { ids: ['a', 'b,c'] }],
  ['map://{x,y}', 'map://1,2', { x: '1', y: '2' }],
  ['file:///{+path}', 'file:///a/b%20c.txt', { path: 'a/b c.txt' }],
  ['file:///{+path}/raw', 'file:///a/raw/b/raw', { path: 'a/raw/b' }],
  ['file:///{+path}{#part}', 'file:///a/b#top', { path: 'a/b', part: 'top' }],
  ['doc://{name}.json', 'doc://a.b.json', { name: 'a.b' }],
  ['doc://{name}{.type}', 'doc://a.b.json', { name: 'a.b', type: 'json' }],
  ['doc://{name}{.type}', 'doc://a', { name: 'a' }],
  ['doc://{name}{;a,b}', 'doc://x;b=1', { name: 'x', b: '1' }],
  ['tree://root{/parts*}', 'tree://root/a/b%2Fc', { parts: ['a', 'b/c'] }],
  ['tree://root{/a,b}', 'tree://root/x', { a: 'x' }],
  ['find://all?q={q}', 'find://all?q=a&admin=1', undefined],
  ['find://all?q={q}{&page}', 'find://all?q=a&admin=1&page=2', { q: 'a', page: '2' }],
];

const RUNS = { seed: 6570, numRuns: 500 };
const anyCharacter = fc.string({ unit: 'binary', minLength: 1, maxLength: 1 });
const value = fc.string({ minLength: 1, unit: fc.oneof(fc.constantFrom(...'/?#&=,;.%+ a'.split('')), anyCharacter) });
const list = fc.array(value, { minLength: 1, maxLength: 3 });
const encode = encodeURIComponent;

describe('a URI template', () => {
  for (const [template, uri, variables] of CASES) {
    it(`${template} reads ${uri} as ${JSON.stringify(variables)}`, () => {
      expect(new UriTemplate(template).match(uri)).to.deep.equal(variables);
    });
  }

  it('gives back the values that the official client expanded', () => {
    const text = 'repo://{owner}/{name}/issues{?q,page}';
    const variables = fc.record(
      { owner: value, name: value, q: value, page: value },
      { requiredKeys: ['owner', 'name'], noNullPrototype: true },
    );
    const property = fc.property(variables, (given) => {
      expect(new UriTemplate(text).match(new OfficialTemplate(text).expand(given))).to.deep.equal(given);
    });
    fc.assert(property, RUNS);
  });

  it('gives back the values of lists, paths, parameters and fragments', () => {
    const template = new UriTemplate('x://{a,b}/{+c}/end{/d*}{;e}{#f}');
    const property = fc.property(value, value, list, list, value, value, (a, b, c, d, e, f) => {
      const path = (parts) => parts.map(encode).join('/');
      const uri = `x://${encode(a)},${encode(b)}/${path(c)}/end/${path(d)};e=${encode(e)}#${encode(f)}`;
      expect(template.match(uri)).to.deep.equal({ a, b, c: c.join('/'), d, e, f });
    });
    fc.assert(property, RUNS);
  });

  it('matches exactly the URIs that a backtracking pattern does', () => {
    const PATTERNS = { '{N}': '[^/]+', '{+N}': '.+', '{/N}': '(/[^/]+)?', '{.N}': '(\\.[^/.]+)?', '/': '/', a: 'a' };
    const parts = fc.array(fc.constantFrom(...Object.keys(PATTERNS)), { maxLength: 5 });
    const uris = fc.string({ unit: fc.constantFrom('a', '/', '.'), maxLength: 8 });
    const property = fc.property(parts, uris, (chosen, uri) => {
      const template = new UriTemplate(chosen.map((part, index) => part.replace('N', `v${index}`)).join(''));
      const pattern = new RegExp(`^${chosen.map((part) => PATTERNS[part]).join('')}$`);
      expect(template.match(uri) !== undefined).to.equal(pattern.test(uri));
    });
    fc.assert(property, { ...RUNS, numRuns: 3000 });
  });

  it('settles long URIs on which backtracking would never end', () => {
    const template = new UriTemplate('x://{+a}-{+b}-{c}-{d}{.e}{/f*}-{+g}!');
    for (const unit of ['-', '-.', '/-', 'a-']) {
      expect(template.match(`x://${unit.repeat(20_000)}`)).to.equal(undefined);
      expect(template.match(`x://${unit.repeat(20_000)}-a-a-a-a!`)).to.include.keys('a', 'g');
    }
  });
});

describe('reading a resource', () => {
  const template = (uriTemplate) => ({ name: uriTemplate, uriTemplate, handler: () => uriTemplate });

  it('picks a fixed URI first, then the most specific template, in whatever order they were given', async () => {
    const resources = [
      ...['db://{+rest}', 'db://{table}', 'db://users/{id}', 'db://users/{id}.csv', 'db://{table}/all/{id}'].map(
        template,
      ),
      { name: 'me', uri: 'db://users/me', handler: () => 'me' },
    ];
    const uris = ['db://a/b', 'db://a', 'db://users/7', 'db://users/7.csv', 'db://a/all/7', 'db://users/me'];
    for (const given of [resources, resources.toReversed()]) {
      const { read } = await speak({ resources: given });
      for (const [index, uri] of uris.entries()) {
        expect((await read(uri)).contents[0].text).to.equal(resources[index].name);
      }
    }
  });

  it('refuses a URI past limits.uriLength', async () => {
    const { read } = await speak({ resources: [template('db://{+rest}')] });
    expect((await read(`db://${'a'.repeat(8192)}`)).error.message).to.include('limits.uriLength (8192)');
  });
});

describe('a template with letters beyond ASCII', () => {
  it('is found whether or not the client encodes them', async () => {
    const { read } = await speak({
      resources: [{ name: 'a', uriTemplate: 'doc://x/文档/{id}', handler: ({ id }) => id }],
    });
    for (const uri of ['doc://x/文档/7', encodeURI('doc://x/文档/7')]) {
      expect((await read(uri)).contents).to.deep.equal([{ uri, mimeType: 'text/plain', text: '7' }]);
    }
  });
});
