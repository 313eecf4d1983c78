import { expect } from 'chai';
import { audio, embeddedResource, inputRequired, text } from 'plain-mcp';
import { EVERY_CAPABILITY, SAID, startCaller, textOf } from './callers.js';

/** Puts one question to a client of `version`, and gives its params, or the text of the refusal. */
async function put(request, version, capabilities: object = EVERY_CAPABILITY) {
  const handler = (_args, ctx) => ctx.inputResponse('q') ?? inputRequired({ inputRequests: { q: request } });
  const { callTool } = await startCaller(
    { tools: [{ name: 'tool', handler }] },
    { transport: 'stdio', version, capabilities },
  );
  const answer = ({ method }) => (method === 'elicitation/create' ? { action: 'accept' } : SAID);
  const { questions, result, error } = await callTool('tool', answer);
  return questions[0]?.params ?? error?.message ?? textOf(result);
}

describe('a URL question', () => {
  const page = { message: 'Sign in.', url: 'https://example.com/login' };

  it('has a fresh elicitationId on 2025-11-25, or the one that it was given', async () => {
    const request = inputRequired.elicitUrl(page);
    const [first, second] = [await put(request, '2025-11-25'), await put(request, '2025-11-25')];
    expect(first.elicitationId).to.be.a('string').and.not.equal(second.elicitationId);
    const raw = { ...request, params: { ...request.params, elicitationId: 'mine' } };
    expect(await put(raw, '2025-11-25')).to.deep.equal({ mode: 'url', ...page, elicitationId: 'mine' });
    expect(await put(raw, '2026-07-28')).to.deep.equal({ mode: 'url', ...page });
  });

  it('never becomes a form', async () => {
    expect(await put(inputRequired.elicitUrl(page), '2025-06-18')).to.include('elicitation.url');
    expect(await put(inputRequired.elicitUrl(page), '2025-11-25', { elicitation: {} })).to.include('elicitation.url');
  });
});

describe('a sampling request', () => {
  const sample = (content, more = {}) =>
    inputRequired.sample({ messages: [{ role: 'user', content }], maxTokens: 5, ...more });
  const sound = audio('AAAA', 'audio/wav');
  const toolUse = { type: 'tool_use', id: '1', name: 'add', input: {} };
  const tools = [{ name: 'add', inputSchema: { type: 'object' } }];

  it('takes a string, or a list of one, as one text block', async () => {
    const params = { messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }], maxTokens: 5 };
    for (const content of ['Hi', [text('Hi')]]) expect(await put(sample(content), '2024-11-05')).to.deep.equal(params);
  });

  for (const [what, request, without, from, problem] of [
    ['audio', sample(sound), '2024-11-05', '2025-03-26', 'audio content'],
    ['several blocks', sample([text('a'), text('b')]), '2025-06-18', '2025-11-25', 'one content block'],
    ['tool blocks', sample(toolUse), '2025-06-18', '2025-11-25', 'tool_use content'],
    ['tools', sample('Hi', { tools }), '2025-06-18', '2025-11-25', 'sampling.tools'],
  ] as any) {
    it(`carries ${what} from ${from}, and is refused before`, async () => {
      expect(await put(request, without)).to.include(problem);
      expect(await put(request, from)).to.have.property('messages');
    });
  }

  it('offers tools only to a client with sampling.tools', async () => {
    expect(await put(sample('Hi', { tools }), '2026-07-28', { sampling: {} })).to.include('sampling.tools');
  });

  it('cannot embed a resource', async () => {
    const resource = embeddedResource({ uri: 'test://a', text: 'a' });
    expect(await put(sample(resource), '2026-07-28')).to.include('cannot send resource content');
  });

  it('keeps includeContext, from 2025-11-25, only for a client with sampling.context', async () => {
    const request = sample('Hi', { includeContext: 'thisServer' });
    expect(await put(request, '2025-06-18')).to.have.property('includeContext');
    expect(await put(request, '2025-11-25')).to.have.keys('messages', 'maxTokens');
    expect(await put(request, '2025-11-25', { sampling: { context: {} } })).to.have.property('includeContext');
  });
});
