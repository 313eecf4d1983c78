import { expect } from 'chai';
import { ConfigError, createMcpServer, defineCompletion, definePrompt, defineResource, defineTool } from 'plain-mcp';
import { z } from 'zod';

const handler = () => '';
const input = z.object({ id: z.string() });
const DEFINE = { tools: defineTool, resources: defineResource, prompts: definePrompt, completions: defineCompletion };

const MISTAKES: Record<string, [object, string][]> = {
  tools: [
    [{ name: undefined }, 'Tool: "name" is missing. Set it to a non-empty string.'],
    [{ handler: undefined }, 'Tool "it": "handler" is missing. Set it to a function.'],
    [{ descripton: '' }, 'Tool "it": unknown key "descripton". Did you mean "description"?'],
    [{ inputSchema: input }, 'Tool "it": unknown key "inputSchema". Did you mean "input"?'],
    [{ colour: 1 }, 'Tool "it": unknown key "colour". Remove it, or use one of: name, title'],
    [{ annotations: { readonlyHint: true } }, 'unknown key "annotations.readonlyHint". Did you mean "readOnlyHint"?'],
    [
      { handler: (_args, _ctx, _notify) => '' },
      'a third parameter, which only streaming gives. Add "streaming: true".',
    ],
    [{ scopes: 'admin' }, 'Tool "it": "scopes" must be an array of scopes'],
    [
      { requiredCapabilities: ['root'] },
      '"requiredCapabilities" must be a capabilities object, or an array from: roots',
    ],
    [{ timeoutMs: 2 ** 31 }, '"timeoutMs" must be a whole number from 1 to 2147483647'],
    [{ icons: ['a.png'] }, '"icons" must be an array of { src } objects'],
  ],
  resources: [
    [{}, 'Resource "it": give either "uri" or "uriTemplate".'],
    [{ uri: 'a://b', uriTemplate: 'a://{b}' }, 'give either "uri" or "uriTemplate"'],
    [{ uri: 'a://{b}' }, 'For one with {variables}, use "uriTemplate"'],
    [{ uri: 'readme' }, '"uri" must be a URI with a scheme'],
    [{ uriTemplate: 'a://:b' }, '"uriTemplate" must be a template with variables'],
    [{ uriTemplate: 'a://{b' }, 'Resource "it": in "uriTemplate", a brace has no partner.'],
    [{ uriTemplate: 'a://{b c}' }, '{b c} is not an RFC 6570 expression'],
    [{ uriTemplate: 'a://{b}/{b}' }, 'a variable appears twice. Rename one.'],
    [{ uriTemplate: 'a://{?b}/{c}' }, 'query variables must come last'],
    [{ uriTemplate: 'a://{b}', input }, '"input" requires "id", which is not a variable. The variables are: b.'],
    [{ uriTemplate: 'a://{b}', complete: { c: () => [] } }, '"complete.c" matches no argument. The arguments are: b.'],
    [{ uri: 'a://b', list: () => [] }, '"list" is for templates'],
    [{ uri: 'a://b', ttlMs: -1 }, '"ttlMs" must be a whole number, 0 or more'],
    [{ uri: 'a://b', cacheScope: 'shared' }, '"cacheScope" must be "public" or "private"'],
    [{ uri: 'a://b', annotations: { priority: 5 } }, '"annotations.priority" must be a number from 0 to 1'],
    [{ uri: 'a://b', annotations: { lastModified: 'today' } }, '"annotations.lastModified" must be an ISO 8601'],
  ],
  prompts: [
    [{ input, complete: { key: () => [] } }, 'Prompt "it": "complete.key" matches no argument. The arguments are: id.'],
    [{ input, complete: { id: ['a'] } }, '"complete" must be an object of functions'],
    [{ arguments: [] }, 'Prompt "it": unknown key "arguments". Did you mean "input"?'],
  ],
  completions: [
    [{ argument: 'id' }, 'give either "prompt" or "uriTemplate"'],
    [
      { prompt: 'p', argument: 'id', streaming: true },
      'id of prompt p: a completion never asks or streams. Remove "streaming".',
    ],
  ],
};

const start = (config) => () => createMcpServer({ name: 'test', version: '1', ...config });

describe('a bad definition fails at start-up, from its define function and as a bare object:', () => {
  for (const [list, mistakes] of Object.entries(MISTAKES)) {
    for (const [keys, message] of mistakes) {
      it(message, () => {
        const definition = { ...(list !== 'completions' && { name: 'it' }), handler, ...keys };
        expect(() => DEFINE[list](definition)).to.throw(ConfigError, message);
        expect(start({ [list]: [definition] })).to.throw(ConfigError, message);
      });
    }
  }
});

describe('a list fails at start-up', () => {
  it('with two definitions of one name', () => {
    const tool = { name: 'it', handler };
    expect(start({ tools: [tool, { ...tool }] })).to.throw('Tool "it" is defined twice. Rename or remove one.');
  });

  it('with a definition of another kind', () => {
    const tools = [definePrompt({ name: 'review', handler })];
    expect(start({ tools })).to.throw('review is in "tools", but was defined for "prompts". Move it there.');
  });

  it('with a hole', () => {
    expect(start({ prompts: [undefined] })).to.throw('Prompt: expected an object, got undefined.');
  });
});
