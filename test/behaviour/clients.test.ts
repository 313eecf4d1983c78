// One suite, run by both official clients on every transport and revision.
import { expect } from 'chai';
import { serve } from 'plain-mcp/express';
import { PAIRINGS, connect, namePairing } from '../support/clients.js';
import { rejection, until } from '../support/wait.js';
import { MODERN } from '../support/wire.js';
import { config } from './fixture.js';

const script = 'test/behaviour/stdio-server.ts';
const BASE64 = 'AP8B';

describe('the official clients', () => {
  let served;
  before(async () => (served = await serve(config, { port: 0 })));
  after(() => served.close({ graceMs: 0 }));

  for (const pairing of PAIRINGS) describe(namePairing(pairing), () => behaves(pairing, () => served.url));
});

function behaves(pairing, urlOf) {
  const { version } = pairing;
  let client, callTool, notifications, transport, disconnect;
  const received = [];

  before(async () => {
    const cleanup = (close) => (disconnect = close);
    ({ client, callTool, notifications, transport } = await connect({ ...pairing, url: urlOf(), script, cleanup }));
    const { onmessage } = transport;
    transport.onmessage = (message, extra) => (received.push(message), onmessage(message, extra));
  });
  after(() => disconnect());

  /** 2.x follows cursors by itself, and 1.x leaves that to its caller. */
  async function listAll(method, field) {
    const entries = [];
    let cursor;
    do {
      const page = await client[method](cursor && { cursor });
      entries.push(...page[field]);
      cursor = page.nextCursor;
    } while (cursor);
    return entries.map(({ name }) => name);
  }
  const read = async (uri) => (await client.readResource({ uri })).contents;

  it('lists everything, across pages', async () => {
    expect(await listAll('listTools', 'tools')).to.deep.equal(config.tools.map(({ name }) => name));
    expect(received.filter(({ result }) => result?.tools)).to.have.length(3);
    expect(await listAll('listResources', 'resources')).to.deep.equal(['about', 'logo', 'note://1', 'note://2']);
    expect(await listAll('listResourceTemplates', 'resourceTemplates')).to.deep.equal(['note', 'wait']);
    expect(await listAll('listPrompts', 'prompts')).to.deep.equal(['visit']);
  });

  it('calls tools side by side', async () => {
    const results = await Promise.all([1, 2, '3'].map((a) => callTool('add', { a })));
    expect(results.map(({ content }) => content[0].text)).to.deep.equal(['2', '3', '4']);
  });

  it('gets every kind of content', async () => {
    expect((await callTool('blocks')).content).to.deep.equal([
      { type: 'text', text: 'Blåbær 🫐\n' },
      { type: 'image', data: BASE64, mimeType: 'image/png' },
      { type: 'resource', resource: { uri: 'file:///a.bin', blob: BASE64 } },
      version >= '2025-03-26'
        ? { type: 'audio', data: BASE64, mimeType: 'audio/wav' }
        : { type: 'resource', resource: { uri: 'audio://content', blob: BASE64, mimeType: 'audio/wav' } },
      version >= '2025-06-18'
        ? { type: 'resource_link', uri: 'note://1', name: 'first' }
        : { type: 'text', text: 'first: note://1' },
    ]);
  });

  it('gets structured output that passes its own check against the listed schema', async () => {
    const OUTPUTS = { list: [1, 2], pair: ['a', 1], record: { at: '1970-01-01T00:00:00.000Z', point: ['x', 1.5] } };
    for (const [name, value] of Object.entries(OUTPUTS)) {
      // 1.x checks against the schemas of the last page that it read.
      let page = await client.listTools();
      while (!page.tools.some((tool) => tool.name === name)) page = await client.listTools({ cursor: page.nextCursor });
      const { content, structuredContent } = await callTool(name);
      const structured = version === MODERN || name === 'record' ? value : { result: value };
      expect(structuredContent).to.deep.equal(version >= '2025-06-18' ? structured : undefined);
      expect(JSON.parse(content[0].text)).to.deep.equal(value);
    }
  });

  it('gets each kind of failure in its own form', async () => {
    expect(await callTool('fail', { how: 'tool' })).to.deep.include({
      isError: true,
      content: [{ type: 'text', text: 'Try later.' }],
    });
    expect((await callTool('fail', { how: 'crash' })).content[0].text).to.match(/^Internal error \(reference/);
    expect((await rejection(callTool('fail', { how: 'protocol' }))).code).to.equal(4001);
    expect((await rejection(callTool('missing'))).code).to.equal(-32602);
    const fraction = callTool('add', { a: 1.5 });
    if (version >= '2025-11-25') expect((await fraction).isError).to.equal(true);
    else expect((await rejection(fraction)).code).to.equal(-32602);
  });

  it('gets rising progress, and logs from the level that it set, before the result', async () => {
    const meta = version === MODERN ? { 'io.modelcontextprotocol/logLevel': 'warning' } : undefined;
    if (!meta) await client.setLoggingLevel('warning');
    const progress = [];
    received.length = 0;
    await callTool('count', {}, { meta, onprogress: (event) => progress.push(event.progress) });
    expect(received.map(({ params }) => params?.progress ?? params?.level ?? 'result')).to.deep.equal([
      1,
      2,
      3,
      'warning',
      'error',
      'result',
    ]);
    // Both clients drop progress that they read in one chunk with the result.
    expect(progress).to.deep.equal([1, 2, 3].slice(0, progress.length));
    expect(notifications.map(({ params }) => params.data)).to.deep.equal([{ level: 'warning' }, { level: 'error' }]);
  });

  it('cancels a call', async () => {
    const key = Object.values(pairing).join('-');
    const reaches = (state) => until(async () => (await read(`wait://${key}`))[0].text === state);
    const controller = new AbortController();
    const outcome = rejection(callTool('wait', { key }, { signal: controller.signal }));
    await reaches('waiting');
    controller.abort(new Error('No longer wanted.'));
    expect((await outcome).message).to.include('No longer wanted.');
    await reaches('aborted');
  });

  it('reads text, bytes and templates', async () => {
    expect(await read('app://about')).to.deep.equal([
      { uri: 'app://about', mimeType: 'text/markdown', text: '# About' },
    ]);
    expect(await read('app://logo')).to.deep.equal([{ uri: 'app://logo', mimeType: 'image/png', blob: BASE64 }]);
    expect(JSON.parse((await read('note://å%20b?lang=nb'))[0].text)).to.deep.equal({ id: 'å b', lang: 'nb' });
    expect((await rejection(read('note://gone'))).message).to.include('not found');
    expect(received.at(-1).error.code).to.equal(version === MODERN ? -32602 : -32002);
  });

  it('gets prompts', async () => {
    expect((await client.getPrompt({ name: 'visit', arguments: { city: 'Oslo', days: '2' } })).messages).to.deep.equal([
      { role: 'user', content: { type: 'text', text: 'Plan 3 nights in Oslo.' } },
      { role: 'assistant', content: { type: 'image', data: BASE64, mimeType: 'image/png' } },
    ]);
    expect((await rejection(client.getPrompt({ name: 'visit' }))).code).to.equal(-32602);
  });

  it('completes arguments and variables', async () => {
    const complete = async (ref, name, value) =>
      (await client.complete({ ref, argument: { name, value }, context: { arguments: { city: 'Oslo' } } })).completion
        .values;
    const prompt = { type: 'ref/prompt', name: 'visit' };
    expect(await complete(prompt, 'city', 'b')).to.deep.equal(['Bergen']);
    expect(await complete(prompt, 'street', 'St')).to.deep.equal([version >= '2025-06-18' ? 'Storgata' : 'Anywhere']);
    expect(await complete({ type: 'ref/resource', uri: 'note://{id}{?lang}' }, 'id', '1')).to.deep.equal(['10']);
  });
}
