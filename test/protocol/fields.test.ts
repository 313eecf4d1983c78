// No revision's schema forbids unknown fields, so each reply is compared whole.
import { expect } from 'chai';
import { audio, embeddedResource, resourceLink, text } from 'plain-mcp';
import { VERSIONS, speak } from '../support/speak.js';
import { MODERN } from '../support/wire.js';

const [, MARCH, JUNE, NOVEMBER] = VERSIONS;

function frozen<T>(value: T): T {
  if (typeof value === 'object') Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

const icons = [{ src: 'https://example.com/a.png' }];
const _meta = { ui: { resourceUri: 'ui://a' }, other: { deep: 1 } };
const annotations = { priority: 1, lastModified: '2026-01-31T09:00:00Z' };
const described = { name: 'it', title: 'It', description: 'About it.', icons, _meta };
const options = { annotations, _meta };
const contents = { uri: 'a://b', text: 'a' };
const blocks = [
  text('a', options),
  audio('YWJj', 'audio/wav', options),
  resourceLink({ ...described, uri: 'a://b', annotations }),
  embeddedResource({ ...contents, _meta }, options),
];
const schema = { type: 'object', properties: { any: true, none: false } };

// Frozen and shared by every test, so a conversion that edited them would throw.
const CONFIG = frozen({
  title: 'Server',
  description: 'About the server.',
  websiteUrl: 'https://example.com',
  icons,
  extensions: { 'example.com/x': {} },
  tools: [
    {
      ...described,
      annotations: { readOnlyHint: true },
      input: schema,
      output: schema,
      task: true,
      handler: () => RESULTS.tool,
    },
    {
      name: 'titled',
      title: 'It',
      annotations: { title: 'Own' },
      streaming: true,
      handler: (_args, _ctx, notify) => notify.progress(1, 2, 'Half.'),
    },
  ],
  resources: [
    { ...described, uri: 'a://b', size: 1, annotations, handler: () => RESULTS.resource },
    {
      ...described,
      uriTemplate: 'a://b/{c}',
      annotations,
      list: () => [{ ...described, uri: 'a://b/1', annotations }],
      handler: () => '',
    },
  ],
  prompts: [
    {
      ...described,
      input: { type: 'object', properties: { a: { title: 'A', description: 'An a.' } } },
      handler: () => blocks,
    },
  ],
});
const RESULTS = frozen({
  tool: { content: blocks, structuredContent: { any: 1 }, _meta },
  resource: { contents: [{ ...contents, _meta }], _meta, ttlMs: 5 },
});

for (const version of VERSIONS) {
  const from = (first, fields) => (version >= first ? fields : {});
  const itemMeta = from(JUNE, { _meta });
  const ownAnnotations = { annotations: version >= JUNE ? annotations : { priority: 1 } };
  const listed = {
    name: 'it',
    description: 'About it.',
    ...from(JUNE, { title: 'It' }),
    ...from(NOVEMBER, { icons }),
    ...itemMeta,
  };
  const serverInfo = {
    name: 'test',
    version: '1.0.0',
    ...from(JUNE, { title: 'Server' }),
    ...from(NOVEMBER, { description: 'About the server.', websiteUrl: 'https://example.com', icons }),
  };
  const complete = (meta = {}) =>
    from(MODERN, { resultType: 'complete', _meta: { ...meta, 'io.modelcontextprotocol/serverInfo': serverInfo } });
  const cacheable = (ttlMs = 0, meta = {}) => ({
    ...complete(meta),
    ...from(MODERN, { ttlMs, cacheScope: 'private' }),
  });
  const sentBlocks = [
    { type: 'text', text: 'a' },
    version >= MARCH
      ? { type: 'audio', data: 'YWJj', mimeType: 'audio/wav' }
      : { type: 'resource', resource: { uri: 'audio://content', mimeType: 'audio/wav', blob: 'YWJj' } },
    version >= JUNE
      ? { type: 'resource_link', uri: 'a://b', ...listed }
      : { type: 'text', text: 'it: a://b\nAbout it.' },
    { type: 'resource', resource: { ...contents, ...itemMeta } },
  ].map((block) => ({ ...block, ...ownAnnotations, ...itemMeta }));
  const sentSchema = version === MODERN ? schema : { type: 'object', properties: { any: {}, none: { not: {} } } };

  const REPLIES = {
    'tools/list': {
      tools: [
        {
          ...listed,
          inputSchema: sentSchema,
          ...from(MARCH, { annotations: { readOnlyHint: true, title: 'It' } }),
          ...from(JUNE, { outputSchema: sentSchema }),
        },
        {
          name: 'titled',
          inputSchema: { type: 'object', properties: {} },
          ...from(MARCH, { annotations: { title: 'Own' } }),
          ...from(JUNE, { title: 'It' }),
        },
      ],
      ...cacheable(),
    },
    'resources/list': {
      resources: [
        { ...listed, ...ownAnnotations, uri: 'a://b', size: 1 },
        { ...listed, ...ownAnnotations, uri: 'a://b/1' },
      ],
      ...cacheable(),
    },
    'resources/templates/list': {
      resourceTemplates: [{ ...listed, ...ownAnnotations, uriTemplate: 'a://b/{c}' }],
      ...cacheable(),
    },
    'prompts/list': {
      prompts: [
        { ...listed, arguments: [{ name: 'a', description: 'An a.', required: false, ...from(JUNE, { title: 'A' }) }] },
      ],
      ...cacheable(),
    },
    'tools/call': {
      content: version >= JUNE ? sentBlocks : [...sentBlocks, { type: 'text', text: '{"any":1}' }],
      _meta,
      ...from(JUNE, { structuredContent: { any: 1 } }),
      ...complete(_meta),
    },
    'resources/read': { contents: [{ ...contents, ...itemMeta }], _meta, ...cacheable(5, _meta) },
    'prompts/get': { messages: sentBlocks.map((content) => ({ role: 'user', content })), ...complete() },
  };

  describe(`a client on ${version} sees only its own fields`, () => {
    for (const [method, expected] of Object.entries(REPLIES)) {
      it(`in ${method}`, async () => {
        const { request, pipe } = await speak(CONFIG, version);
        const params = { name: 'it', uri: 'a://b' };
        // Another revision goes first, to fill whatever is cached.
        await pipe.modern(method, params);
        expect(await request(method, params)).to.deep.equal(expected);
      });
    }

    if (version === MODERN) return;

    it('in the handshake', async () => {
      const { result } = (await speak(CONFIG, version)).pipe.messages[0];
      expect(result.serverInfo).to.deep.equal(serverInfo);
      expect(result.capabilities).to.have.keys(
        'tools',
        'resources',
        'prompts',
        'logging',
        ...(version >= MARCH ? ['completions'] : []),
      );
    });

    it('in progress', async () => {
      const { request, pipe } = await speak(CONFIG, version);
      await request('tools/call', { name: 'titled', _meta: { progressToken: '' } });
      expect(pipe.messages[1].params).to.deep.equal({
        progressToken: '',
        progress: 1,
        total: 2,
        ...from(MARCH, { message: 'Half.' }),
      });
    });

    it('and _meta.ui too, if it hosts MCP Apps', async () => {
      const capabilities = {
        extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } },
      };
      const { request, read } = await speak(CONFIG, version, { capabilities });
      const kept = version >= JUNE ? _meta : { ui: _meta.ui };
      expect((await request('tools/list')).tools[0]._meta).to.deep.equal(kept);
      expect((await read('a://b')).contents[0]._meta).to.deep.equal(kept);
    });
  });
}
