import { expect } from 'chai';
import fc from 'fast-check';
import { DEFAULT_LIMITS } from '../../lib/config/limits.js';
import { countValues, countValuesInText } from '../../lib/protocol/json-limits.js';

const RUNS = { seed: 8259, numRuns: 1000 };
const stringUnit = fc.constantFrom(...'"\\[]{},:a\n\u017b\u017d'.split(''));
const json = fc.jsonValue({ stringUnit, depthSize: 'medium' });

const childrenOf = (value) => (typeof value === 'object' && value !== null ? Object.values(value) : undefined);
const sizeOf = (value) => (childrenOf(value) ?? []).reduce<number>((sum, child) => sum + sizeOf(child), 1);
const depthOf = (value) => (childrenOf(value) ? 1 + Math.max(0, ...childrenOf(value).map(depthOf)) : 0);

describe('the limits on JSON', () => {
  it('count the same in text and in parsed values, and refuse exactly what is past them', () => {
    const property = fc.property(json, fc.constantFrom(0, 2), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      const limits = { ...DEFAULT_LIMITS, values: sizeOf(value), depth: depthOf(value) };
      for (const count of [(within) => countValuesInText(text, within), (within) => countValues(value, within)]) {
        expect(count(limits)).to.equal(limits.values);
        if (limits.values > 1) expect(() => count({ ...limits, values: limits.values - 1 })).to.throw('limits.values');
        if (limits.depth > 0) expect(() => count({ ...limits, depth: limits.depth - 1 })).to.throw('limits.depth');
      }
    });
    fc.assert(property, RUNS);
  });

  it('come to an end on text that is not JSON', () => {
    const property = fc.property(fc.string({ unit: stringUnit, maxLength: 60 }), (text) => {
      expect(countValuesInText(text, DEFAULT_LIMITS)).to.be.within(1, text.length + 1);
    });
    fc.assert(property, RUNS);
  });
});
