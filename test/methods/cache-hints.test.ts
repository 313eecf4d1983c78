import { expect } from 'chai';
import { speak } from '../support/speak.js';
import { MODERN } from '../support/wire.js';

const uri = 'a://b';
const PUBLIC = { ttlMs: 60, cacheScope: 'public' };
const returning = (hints) => ({ handler: () => ({ contents: [{ uri, text: '' }], ...hints }) });
const hintsOf = ({ ttlMs, cacheScope }) => [ttlMs, cacheScope];

describe('the cache hints of a read', () => {
  const CASES: [string, object, unknown[], object?][] = [
    ['are 0 and private by default', {}, [0, 'private']],
    ['come from the definition', PUBLIC, [60, 'public']],
    [
      'come from the result before the definition',
      { ...PUBLIC, ...returning({ ttlMs: 0, cacheScope: 'private' }) },
      [0, 'private'],
    ],
    ['mix the two', { cacheScope: 'public', ...returning({ ttlMs: 5 }) }, [5, 'public']],
    ['are whole', returning({ ttlMs: 5.9 }), [5, 'private']],
    ['are never negative', returning({ ttlMs: -5 }), [0, 'private']],
    ['are private behind scopes', { ...PUBLIC, scopes: ['read'] }, [60, 'private']],
    ['are private behind visible', { ...PUBLIC, visible: () => true }, [60, 'private']],
    ['forbid caching what depends on answers', PUBLIC, [0, 'private'], { inputResponses: {} }],
  ];
  for (const [what, keys, expected, params] of CASES) {
    it(what, async () => {
      const resources = [{ name: 'it', uri, handler: () => '', ...keys }];
      const { request } = await speak({ resources }, MODERN, { auth: { subject: 'ada', scopes: ['read'] } });
      expect(hintsOf(await request('resources/read', { uri, ...params }))).to.deep.equal(expected);
    });
  }
});

describe('the cache hints of a list', () => {
  const tool = (name, keys = {}) => ({ name, handler: () => '', ...keys });
  const CASES: [string, unknown, string][] = [
    ['come from listCache', [tool('a'), tool('b')], 'public'],
    [
      'are private on every page when one entry depends on the caller',
      [tool('a'), tool('b', { visible: () => true })],
      'private',
    ],
    [
      'are private for a custom repository',
      { list: ({ cursor }) => (cursor ? [] : { items: [], nextCursor: 'a' }), find() {} },
      'private',
    ],
  ];
  for (const [what, tools, scope] of CASES) {
    it(what, async () => {
      const { request } = await speak({ tools, listCache: PUBLIC, pageSize: 1 }, MODERN);
      const first = await request('tools/list');
      const second = await request('tools/list', { cursor: first.nextCursor });
      expect([first, second].map(hintsOf)).to.deep.equal([
        [60, scope],
        [60, scope],
      ]);
    });
  }
});
