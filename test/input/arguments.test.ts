import { expect } from 'chai';
import { inputRequired } from 'plain-mcp';
import { z } from 'zod';
import { ERAS, YES, nameWay, startCaller, textOf } from './callers.js';

const INPUTS = {
  'a zod schema': z.object({ order: z.object({ total: z.number() }) }),
  'a zod schema that passes values through': z.object({ order: z.any() }),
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

    it('is no different from a handler that changes them before it returns inputRequired', async () => {
      function handler({ order }, ctx) {
        order.total *= 100;
        if (ctx.inputResponse('roots')) return `${order.total} cents`;
        return inputRequired({ inputRequests: { roots: inputRequired.roots() } });
      }
      const { callTool } = await startCaller({ tools: [{ name: 'pay', input: INPUTS['a zod schema'], handler }] }, way);
      const { result } = await callTool('pay', () => ({ roots: [] }), { order: { total: 3 } });
      expect(textOf(result)).to.equal('300 cents');
    });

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
}
