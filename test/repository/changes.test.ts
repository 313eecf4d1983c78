import { expect } from 'chai';
import { makeServer } from '../support/server.js';
import { until } from '../support/wait.js';

describe('the change feed', () => {
  it('logs a subscriber that throws or rejects, and goes on to the next', async () => {
    const { server, logged } = makeServer();
    const heard = [];
    server.changes.subscribe(() => JSON.parse('{'));
    server.changes.subscribe(() => Promise.reject(new Error('down')));
    server.changes.subscribe((change) => heard.push(change.kind));
    server.changes.listChanged('tools');
    await until(() => logged.length === 2);
    expect(logged.map(({ message }) => message)).to.deep.equal(Array(2).fill('A change subscriber failed.'));
    expect(heard).to.deep.equal(['list']);
  });
});
