import { expect } from 'chai';
import { inputRequired } from 'plain-mcp';
import { z } from 'zod';
import { z as z3 } from 'zod3';
import { ERAS, ROOTS, YES, nameWay, startCaller, textOf } from './callers.js';

const INPUTS = {
  'a zod schema': z.object({ order: z.object({ total: z.number() }) }),
  'a zod schema that passes values through': z.object({ order: z.any() }),
  'a zod record of unknown values': z.record(z.string(), z.unknown()),
  'a loose zod object': z.looseObject({}),
  'a zod 3 object that passes keys through': z3.object({}).passthrough(),
  'a JSON Schema': { type: 'object', properties: { order: { type: 'object' } } },
};

const confirmTwice = (ctx) => ctx.confirm('a', 'Pay?').then(() => ctx.confirm('b', 'Really?'));

for (const way of ERAS) {
  describe(`an ask that changes its arguments, over ${nameWay(way)}`, () => {
    for (const [kind, input] of Object.entries(INPUTS)) {
      it(`changes them once for the handler, with ${kind}`, async () => {
        function ask({ order }, ctx) {
          order.total *= 100;
          return confirmTwice(ctx);
        }
        const tools = [{ name: 'pay', input, ask, handler: ({ order }) => `${order.total} cents` }];
        const { callTool } = await startCaller({ tools }, way);
        const { result, error } = await callTool('pay', () => YES, { order: { total: 3 } });
        expect(error?.message ?? textOf(result)).to.equal('300 cents');
      });
    }

    it('does so in prompts and templates too', async () => {
      function ask(args, ctx) {
        args.id += '!';
        return confirmTwice(ctx);
      }
      const common = { name: 'note', ask, handler: ({ id }) => id };
      const prompts = [{ ...common, input: z.object({ id: z.string() }) }];
      const { call } = await startCaller({ prompts, resources: [{ ...common, uriTemplate: 'note://{id}' }] }, way);
      const replies = [
        await call('prompts/get', { name: 'note', arguments: { id: '1' } }, () => YES),
        await call('resources/read', { uri: 'note://1' }, () => YES),
      ];
      expect(replies.map(({ result }) => textOf(result))).to.deep.equal(['1!', '1!']);
    });
  });

  describe(`a handler that changes its arguments before it returns inputRequired, over ${nameWay(way)}`, () => {
    const afterRoots = (ctx, answer) =>
      ctx.inputResponse('roots')
        ? answer
        : inputRequired({ inputRequests: { roots: inputRequired.roots() }, requestState: 1 });

    for (const [kind, input] of Object.entries(INPUTS)) {
      it(`gets them unchanged in the next round, with ${kind}`, async () => {
        const handler = ({ order }, ctx) => afterRoots(ctx, `${(order.total *= 100)} cents`);
        const { callTool } = await startCaller({ tools: [{ name: 'pay', input, handler }] }, way);
        const { result, error } = await callTool('pay', () => ROOTS, { order: { total: 3 } });
        expect(error?.message ?? textOf(result)).to.equal('300 cents');
      });
    }

    it("gets a template's variables unchanged too", async () => {
      const handler = (args, ctx) => afterRoots(ctx, (args.id += '!'));
      const { call } = await startCaller({ resources: [{ name: 'note', uriTemplate: 'note://{id}', handler }] }, way);
      expect(textOf((await call('resources/read', { uri: 'note://1' }, () => ROOTS)).result)).to.equal('1!');
    });
  });
}
