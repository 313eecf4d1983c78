import { expect } from 'chai';
import { inputRequired } from 'plain-mcp';
import { z } from 'zod';
import { startHttp } from '../support/server.js';
import { gate, sleep, until } from '../support/wait.js';
import { ERAS, ROOTS, SAID, YES, accept, nameWay, round, startCaller, textOf } from './callers.js';

const NAME = { message: 'Who?', schema: z.object({ name: z.string() }) };

for (const way of ERAS) {
  describe(`ask, over ${nameWay(way)}`, () => {
    /** Calls a tool with this `ask`. `runs` has the answers that each run of its handler was given. */
    async function run(ask, answer: any = () => YES, config = {}) {
      const runs = [];
      const tools = [{ name: 'tool', ask, handler: (_args, ctx) => void runs.push(ctx.answers) }];
      const { callTool, logged } = await startCaller({ tools, ...config }, way);
      return { ...(await callTool('tool', answer)), runs, logged };
    }

    it('is replayed for each round, and then the handler runs once with its result', async () => {
      let replays = 0;
      const { runs } = await run(async (_args, ctx) => {
        replays++;
        return [await ctx.confirm('a', 'A?'), await ctx.confirm('b', 'B?')];
      });
      expect({ replays, runs }).to.deep.equal({ replays: 3, runs: [[true, true]] });
    });

    it('may ask nothing', async () => {
      const { runs, questions } = await run(() => 'known');
      expect({ runs, questions }).to.deep.equal({ runs: ['known'], questions: [] });
    });

    it('sends questions that are awaited together in one round', async () => {
      const ask = (_args, ctx) =>
        Promise.all([ctx.confirm('a', 'A?'), ctx.once('n', () => sleep(5, 7)).then((n) => ctx.confirm('b', `${n}?`))]);
      const { runs } = await run(ask, () => YES, { limits: { rounds: 1 } });
      expect(runs).to.deep.equal([[true, true]]);
    });

    it('stops at limits.rounds', async () => {
      let price = 0;
      const { result, runs, questions } = await run((_args, ctx) => ctx.confirm('pay', `Pay ${++price}?`));
      expect(textOf(result)).to.include('limits.rounds (10)');
      expect([questions.length, runs.length]).to.deep.equal([10, 0]);
    });

    it('asks a changed question again', async () => {
      const prices = [10, 99, 99];
      const { runs, questions } = await run(async (_args, ctx) => {
        const price = prices.shift();
        await ctx.confirm('pay', `Pay ${price}?`);
        return price;
      });
      expect(questions.map(({ params }) => params.message)).to.deep.equal(['Pay 10?', 'Pay 99?']);
      expect(runs).to.deep.equal([99]);
    });

    for (const [what, answer] of Object.entries({
      'a decline': { action: 'decline' },
      'a cancel': { action: 'cancel' },
      'an unticked box': accept({ confirm: false }),
      'an empty form': { action: 'accept' },
      'a truthy text': accept({ confirm: 'false' }),
      'a decline with a ticked box': { ...YES, action: 'decline' },
    })) {
      it(`ends the call when confirm gets ${what}`, async () => {
        const ask = (_args, ctx) => ctx.confirm('sure', 'Delete it?');
        const { result, runs } = await run(ask, () => answer);
        expect(result.isError).to.equal(true);
        expect(textOf(result)).to.include('did not confirm').and.include('Delete it?');
        expect(runs).to.deep.equal([]);
      });
    }

    for (const [what, ask] of Object.entries({
      'a catch': (_args, ctx) => ctx.confirm('sure', 'Sure?').catch(() => true),
      allSettled: (_args, ctx) => Promise.allSettled([ctx.confirm('sure', 'Sure?')]),
      'a race': (_args, ctx) => Promise.race([ctx.confirm('sure', 'Sure?'), Promise.resolve(true)]),
      'a forgotten await': (_args, ctx) => void ctx.confirm('sure', 'Sure?'),
    })) {
      it(`lets neither a question nor a refusal be skipped by ${what}`, async () => {
        const { result, runs, questions } = await run(ask, () => ({ action: 'decline' }));
        expect([questions.length, result.isError, runs]).to.deep.equal([1, true, []]);
      });
    }

    it('warns of a question that comes after ask has returned, but not of one that follows an open question', async () => {
      const lookUp = gate();
      const late = (ctx, key) => lookUp.opened.then(() => ctx.confirm(key, 'Sure?'));
      const waiting = await run(
        (_args, ctx) => Promise.all([ctx.confirm('a', 'A?'), late(ctx, 'b')]),
        () => ({}),
      );
      const forgetful = await run((_args, ctx) => void late(ctx, 'sure'));
      lookUp.open();
      const { message } = await until(() => forgetful.logged[0]);
      expect(message).to.include('Tool "tool"').and.include('after "ask" had returned');
      expect(waiting.logged).to.deep.equal([]);
    });

    it('gives a declined form to ask, without its content', async () => {
      const answer = () => ({ action: 'decline', content: { name: 5 } });
      expect((await run((_args, ctx) => ctx.elicit('who', NAME), answer)).runs).to.deep.equal([{ action: 'decline' }]);
    });

    it('parses a form: defaults, transforms, async checks, fractions, and no unknown keys', async () => {
      const schema = z.object({
        name: z.string().transform(async (name) => name.toUpperCase()),
        score: z.number(),
        age: z.int().default(30),
      });
      const answer = () => accept({ name: 'ada', score: 0.5, isAdmin: true });
      const { runs } = await run((_args, ctx) => ctx.elicit('who', { message: 'Who?', schema }), answer);
      expect(runs).to.deep.equal([accept({ name: 'ADA', score: 0.5, age: 30 })]);
    });

    for (const [what, question, answer, problem] of [
      ['content that breaks the form', (ctx) => ctx.elicit('q', NAME), accept({ name: 5 }), 'name'],
      ['an unknown action', (ctx) => ctx.elicit('q', NAME), { action: 'maybe' }, '"action"'],
      ['a form for a sample', (ctx) => ctx.sample('q', { messages: [], maxTokens: 1 }), YES, '"model"'],
      ['a sample for roots', (ctx) => ctx.roots('q'), SAID, '"roots"'],
    ] as any) {
      it(`refuses ${what} with -32602`, async () => {
        const { error, runs } = await run(
          (_args, ctx) => question(ctx).catch(() => 'swallowed'),
          () => answer,
        );
        expect([error.code, runs]).to.deep.equal([-32602, []]);
        expect(error.message).to.include('"q"').and.include(problem);
      });
    }

    it('computes a once in the first round only, and gives every round its own copy', async () => {
      let computed = 0;
      const { runs } = await run(async (_args, ctx) => {
        const [order, nothing] = await Promise.all([
          ctx.once('order', () => ({ number: ++computed, lines: [] })),
          ctx.once('nothing', () => void computed++),
        ]);
        order.lines.push('line');
        await ctx.confirm('a', `Order ${order.number}?`);
        return { order, nothing };
      });
      expect(runs).to.deep.equal([{ order: { number: 1, lines: ['line'] }, nothing: undefined }]);
      expect(computed).to.equal(2);
    });

    it('lets a once finish that runs beside a question', async () => {
      let computed = 0;
      const slow = () => sleep(20).then(() => ++computed);
      const { runs } = await run((_args, ctx) => Promise.all([ctx.once('n', slow), ctx.confirm('a', 'A?')]));
      expect({ runs, computed }).to.deep.equal({ runs: [[1, true]], computed: 1 });
    });

    it('stops at an open question that a library awaits only if it is a real promise', async () => {
      let passes = 0;
      const { runs } = await run(
        async (_args, ctx) => {
          await z
            .number()
            .refine(() => ctx.confirm('a', 'A?').finally(() => passes++))
            .parseAsync(1);
          passes++;
        },
        () => ({ action: 'decline' }),
      );
      expect([runs, passes]).to.deep.equal([[], 0]);
    });

    it('lets a once wait for a question that has its answer', async () => {
      const { runs } = await run(async (_args, ctx) => {
        const asked = ctx.confirm('a', 'A?');
        await asked;
        return ctx.once('n', () => asked);
      });
      expect(runs).to.deep.equal([true]);
    });

    it('asks one question once, however often it is awaited', async () => {
      const { runs, questions } = await run(
        async (_args, ctx) => [await ctx.roots(), await ctx.roots()],
        () => ROOTS,
      );
      expect([questions.length, runs]).to.deep.equal([1, [[ROOTS, ROOTS]]]);
    });

    it('takes any string as a key', async () => {
      let computed = 0;
      const { runs } = await run(async (_args, ctx) => {
        for (const key of ['__proto__', 'constructor', '']) {
          await ctx.confirm(key, `${await ctx.once(key, () => ++computed)}?`);
        }
        return computed;
      });
      expect(runs).to.deep.equal([3]);
    });

    for (const [problem, ask] of [
      ['share the key "a"', (ctx) => Promise.all([ctx.confirm('a', 'A?'), ctx.confirm('a', 'B?')])],
      ['takes its key first', (ctx) => ctx.elicit(NAME, NAME)],
      ['takes its key first', (ctx) => ctx.once(() => 1)],
      ['cannot carry the Map', (ctx) => ctx.once('map', () => new Map([[1, 2]]))],
      ['inside once()', (ctx) => ctx.once('n', () => ctx.confirm('a', 'A?'))],
      ['inside once()', (ctx) => ctx.once('n', () => sleep(1).then(() => ctx.confirm('a', 'A?'))).catch(() => 1)],
      ['once() waits for the question "a"', (ctx, asked = ctx.confirm('a', 'A?')) => ctx.once('n', () => asked)],
      [
        'once() waits for the question "who"',
        (ctx, name = ctx.elicit('who', NAME).then(({ content }) => content.name)) =>
          ctx.once('n', () => sleep(5).then(async () => `Dear ${await name}`)),
      ],
      ['returned inputRequired', () => inputRequired({ inputRequests: { a: inputRequired.elicit(NAME) } })],
      ['"maxTokens"', (ctx) => ctx.sample('a', { messages: [] })],
      ['absolute "url"', (ctx) => ctx.elicitUrl('a', { message: 'Go.', url: '/login' })],
      [
        'asked in a loop',
        async (ctx) => {
          while ((await ctx.elicit('who', NAME)).content.name !== 'Ada');
        },
      ],
    ] as any) {
      it(`logs a mistake in ask, and runs no handler: ${problem}`, async () => {
        const { result, runs, logged } = await run(
          (_args, ctx) => ask(ctx),
          () => accept({ name: 'Bob' }),
        );
        expect([result.isError, runs]).to.deep.equal([true, []]);
        expect(JSON.stringify(logged)).to.include(JSON.stringify(problem).slice(1, -1));
      });
    }
  });
}

describe('ask, for a modern client', () => {
  async function start() {
    const runs = [];
    const ask = async (_args, ctx) => [await ctx.confirm('a', 'A?'), await ctx.confirm('b', 'B?')];
    const { url } = await startHttp({ tools: [{ name: 'tool', ask, handler: () => void runs.push(1) }] });
    const send = async (params?) => (await round(url, 'tool', params)).result;
    return { runs, send, first: await send() };
  }

  it('ignores answers that come without its state', async () => {
    const { send, runs } = await start();
    expect((await send({ inputResponses: { a: YES, b: YES } })).inputRequests).to.have.keys('a');
    expect(runs).to.deep.equal([]);
  });

  it('ignores an answer to a question that it has not put yet', async () => {
    const { send, first } = await start();
    const second = await send({ requestState: first.requestState, inputResponses: { a: YES, b: YES, c: 1 } });
    expect(second.inputRequests).to.have.keys('b');
  });

  it('asks again for a missing answer', async () => {
    const { send, first } = await start();
    expect((await send({ requestState: first.requestState })).inputRequests).to.deep.equal(first.inputRequests);
  });
});
