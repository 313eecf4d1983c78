import { expect } from 'chai';
import { startPipe } from '../support/pipe.js';

const DEEP = { a: { b: { c: { d: {} } } } };

describe('the error for a bad message', () => {
  const CASES: [string, object, number?][] = [
    ['a request', { jsonrpc: '1.0', id: 1, method: 'ping' }, 1],
    ['a request that is too deep', { jsonrpc: '2.0', id: 1, method: 'ping', params: DEEP }, 1],
    ['a response', { jsonrpc: '2.0', id: 1, result: 5 }],
    ['a response without a version', { id: 1, error: {} }],
    ['a response that is too deep', { jsonrpc: '2.0', id: 1, result: DEEP }],
    ['such a response with its id last', { result: DEEP, jsonrpc: '2.0', id: 1 }],
  ];
  for (const [what, message, id] of CASES) {
    it(`${id ? 'has' : 'lacks'} the id of ${what}`, async () => {
      const { write, next } = await startPipe({ limits: { depth: 4 } });
      write(message);
      expect((await next(({ error }) => error)).id).to.equal(id);
    });
  }
});
