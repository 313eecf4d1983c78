import { AsyncLocalStorage } from 'node:async_hooks';
import { expect } from 'chai';
import express5 from 'express';
import express4 from 'express4';
import { callOf, textOf } from '../support/probes.js';
import { startHttp } from '../support/server.js';
import { modernText, openSocket } from '../support/socket.js';
import { gate, sleep, until } from '../support/wait.js';
import { modern, openSession, openSse } from '../support/wire.js';

const as = (user) => ({ headers: { 'x-user': user } });

for (const [name, express] of Object.entries<any>({ 'Express 4': express4, 'Express 5': express5 })) {
  describe(`a request's AsyncLocalStorage on ${name}`, () => {
    const users = new AsyncLocalStorage();
    const who = { name: 'who', handler: () => `user ${users.getStore()}.` };
    after(() => users.disable());

    async function start(config) {
      const arrived = [];
      const app = express().use((req, _res, next) => {
        users.run(req.headers['x-user'], next);
        arrived.push(req);
      });
      return { ...(await startHttp(config, { app })), arrived };
    }

    for (const [setting, config] of Object.entries({
      'by default': {},
      'after a login that waits': { auth: { identify: () => sleep(1, { subject: 'anyone' }) } },
    })) {
      it(`reaches the handler on every transport, ${setting}`, async () => {
        const { url } = await start({ tools: [who], ...config });
        const [session, sse] = [await openSession(url, as('opener')), await openSse(url, as('opener'))];
        const params = callOf('who', { padding: 'x'.repeat(200_000) });
        const replies = [
          (await modern(url, 'tools/call', params, as('ann'))).body,
          (await session.request('tools/call', params, as('bob'))).body,
          await sse.request('tools/call', params, as('cy')),
        ];
        expect(replies.map(textOf)).to.deep.equal(['user ann.', 'user bob.', 'user cy.']);
      });
    }

    it('is its own, not that of the request ahead of it on a pipelined connection', async () => {
      const { open, opened } = gate();
      const { url, arrived } = await start({ tools: [{ ...who, handler: () => opened.then(who.handler) }] });
      const callAs = (user) => modernText(url, 'tools/call', callOf('who')).replace('\r\n', `\r\nx-user: ${user}\r\n`);
      const client = openSocket(url, callAs('ann') + callAs('bob')).read();
      await until(() => arrived.length === 2);
      open();
      const answers = () => client.received.match(/user \w+/g) ?? [];
      await until(() => answers().length === 2);
      expect(answers()).to.deep.equal(['user ann', 'user bob']);
    });
  });
}
