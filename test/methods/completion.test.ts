import { expect } from 'chai';
import { z } from 'zod';
import { inEachLibrary } from '../support/libraries.js';
import { VERSIONS, speak } from '../support/speak.js';

const handler = () => '';
const PROMPT = { type: 'ref/prompt', name: 'it' };
const input = z.object({ city: z.string(), street: z.string() });
const prompts = (keys) => [{ name: 'it', input, handler, ...keys }];

async function completer(config, version?) {
  const { request } = await speak(config, version);
  return async (name, value, more = {}) => {
    const { completion, error } = await request('completion/complete', {
      ref: PROMPT,
      argument: { name, value },
      ...more,
    });
    return completion ?? error;
  };
}

describe('completion', () => {
  for (const version of VERSIONS) {
    it(`on ${version} has the arguments that the revision can send, frozen`, async () => {
      const street = async (value, ctx) => [
        value,
        JSON.stringify(ctx.arguments),
        String(Object.isFrozen(ctx.arguments)),
      ];
      const complete = await completer({ prompts: prompts({ complete: { street } }) }, version);
      const { values } = await complete('street', 'M', { context: { arguments: { city: 'Oslo' } } });
      expect(values).to.deep.equal(['M', version >= '2025-06-18' ? '{"city":"Oslo"}' : '{}', 'true']);
    });
  }

  for (const [library, search] of inEachLibrary('search')) {
    it(`of an enum needs no code, with ${library}`, async () => {
      const complete = await completer({ prompts: prompts({ input: search }) });
      expect(await complete('order', 'N')).to.deep.equal({ values: ['new'], total: 1, hasMore: false });
    });

    it(`of a boolean needs no code, with ${library}`, async () => {
      const complete = await completer({ prompts: prompts({ input: search }) });
      expect((await complete('dryRun', '')).values).to.have.members(['true', 'false']);
    });
  }

  it('gives at most 100 values, and says how many there are', async () => {
    const city = () => Array.from({ length: 101 }, (_, index) => `c${index}`);
    const complete = await completer({ prompts: prompts({ complete: { city } }) });
    expect(await complete('city', '')).to.deep.equal({ values: city().slice(0, 100), total: 101, hasMore: true });
  });

  it('gives nothing for an argument that has no completer', async () => {
    const complete = await completer({ prompts: prompts({ complete: {} }) });
    for (const name of ['city', 'constructor']) expect((await complete(name, '')).values).to.deep.equal([]);
  });

  it('finds a template by its text or by a URI that it matches', async () => {
    const resources = [{ name: 'it', uriTemplate: 'map://{city}', complete: { city: () => ['Oslo'] }, handler }];
    const complete = await completer({ resources });
    for (const uri of ['map://{city}', 'map://O']) {
      expect((await complete('city', '', { ref: { type: 'ref/resource', uri } })).values).to.deep.equal(['Oslo']);
    }
  });

  it("prefers a list or repository of completions to the definition's own", async () => {
    const apart = { prompt: 'it', argument: 'city', handler: () => ['apart'] };
    const repository = {
      find: async ({ prompt, argument }) => (prompt === 'it' && argument === 'city' ? apart : null),
    };
    for (const completions of [[apart], repository]) {
      const own = () => ['own'];
      const complete = await completer({ completions, prompts: prompts({ complete: { city: own, street: own } }) });
      expect([(await complete('city', '')).values, (await complete('street', '')).values]).to.deep.equal([
        ['apart'],
        ['own'],
      ]);
    }
  });

  it('refuses bad requests, naming the cause', async () => {
    const complete = await completer({ prompts: prompts({}) });
    const CASES: [object, string][] = [
      [{ ref: { ...PROMPT, name: 'other' } }, 'Unknown prompt: "other"'],
      [{ ref: { type: 'ref/resource', uri: 'a://b' } }, 'Unknown resource template'],
      [{ ref: { type: 'ref/tool' } }, 'params.ref.type'],
      [{ argument: { name: 'city' } }, 'params.argument.value'],
      [{ context: { arguments: { city: 1 } } }, 'params.context.arguments'],
    ];
    for (const [params, cause] of CASES) {
      const { code, message } = await complete('city', '', params);
      expect(code).to.equal(-32602);
      expect(message).to.include(cause);
    }
  });
});
