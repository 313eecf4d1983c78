import { expect } from 'chai';
import { judge } from './gate.js';

const check = (id, status = 'SUCCESS') => ({ id, status, description: 'described' });
const RESUMED = ['priming-event', 'retry-field', 'disconnect-resume'].map((id) => check(`server-sse-${id}`));
const CLEAN = {
  ping: [check('ping'), check('note', 'INFO')],
  'server-session-lifecycle': [check('delete')],
  'json-schema-2020-12': [check('kept')],
  'server-sse-polling': RESUMED,
};

const problemsWith = (changes, { exitCode = 0, isResumable = true } = {}) =>
  judge('2025-11-25', { exitCode, scenarios: { ...CLEAN, ...changes } }, { isResumable }).problems;

describe('the conformance gate', () => {
  it('passes a clean run', () => expect(problemsWith({})).to.deep.equal([]));

  for (const [what, changes, problem] of [
    ['a warning', { ping: [check('ping'), check('pong', 'WARNING')] }, 'pong is WARNING'],
    ['a failure that is not scored', { 'json-schema-2020-12': [check('kept', 'FAILURE')] }, 'kept is FAILURE'],
    ['a skipped check', { 'server-session-lifecycle': [check('delete', 'SKIPPED')] }, 'delete is SKIPPED'],
    ['a scenario that did not run', { 'json-schema-2020-12': undefined }, 'did not run'],
    ['a scenario that checked nothing', { ping: [check('note', 'INFO')] }, 'checked nothing'],
    ['polling that never resumed', { 'server-sse-polling': RESUMED.slice(0, 2) }, 'disconnect-resume did not succeed'],
  ]) {
    it(`fails ${what as string}`, () => expect(problemsWith(changes).join()).to.include(problem));
  }

  it('fails when the suite does', () => expect(problemsWith({}, { exitCode: 1 })).to.have.length(1));

  it('asks for polling only of a resumable server', () => {
    expect(problemsWith({ 'server-sse-polling': [] }, { isResumable: false })).to.deep.equal([]);
  });
});
