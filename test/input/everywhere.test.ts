import { expect } from 'chai';
import { PAIRINGS, connect, namePairing } from '../support/clients.js';
import { startHttp } from '../support/server.js';
import { EVERY_CAPABILITY, ROOTS, SAID, WAYS, accept, nameWay, startCaller, textOf } from './callers.js';
import { ASKERS } from './fixtures/askers.js';

const HANDLERS = {
  'roots/list': () => ROOTS,
  'sampling/createMessage': () => SAID,
  'elicitation/create': ({ params }) => (params.mode === 'url' ? { action: 'accept' } : accept({ name: 'Ada' })),
};

const LEARNT = {
  '2024-11-05': 'file:///project Paris',
  '2025-03-26': 'file:///project Paris',
  '2025-06-18': 'file:///project Paris Ada',
  '2025-11-25': 'file:///project Paris Ada accept',
  '2026-07-28': 'file:///project Paris Ada accept',
};

const FORMS = ['ask', 'explicit'];

describe('tools, resources and prompts ask in both forms', () => {
  for (const way of WAYS) {
    it(`over ${nameWay(way)}, each question once`, async () => {
      const { call, logged } = await startCaller(ASKERS, way);
      for (const name of FORMS) {
        for (const [method, params] of [
          ['tools/call', { name }],
          ['prompts/get', { name }],
          ['resources/read', { uri: `test://${name}` }],
        ]) {
          const { result, questions } = await call(method, params, (question) => HANDLERS[question.method](question));
          expect(textOf(result)).to.equal(LEARNT[way.version]);
          expect(questions).to.have.length(LEARNT[way.version].split(' ').length);
        }
      }
      expect(logged).to.deep.equal([]);
    });
  }

  // Each stdio pairing starts a process, and the revisions on stdio are all covered above.
  const isWorthRunning = ({ sdk, transport, version }) =>
    transport !== 'stdio' || version === (sdk === 'v1' ? '2025-11-25' : '2026-07-28');

  for (const pairing of PAIRINGS.filter(isWorthRunning)) {
    it(`with the official client ${namePairing(pairing)}`, async () => {
      const place =
        pairing.transport === 'stdio' ? { script: 'test/input/fixtures/stdio.ts' } : await startHttp(ASKERS);
      const options = { ...pairing, ...place, capabilities: EVERY_CAPABILITY, handlers: HANDLERS };
      const { client, callTool, errors } = await connect(options);
      for (const name of FORMS) {
        const results = [
          await callTool(name),
          await client.getPrompt({ name }),
          await client.readResource({ uri: `test://${name}` }),
        ];
        expect(results.map(textOf)).to.deep.equal(Array(3).fill(LEARNT[pairing.version]));
      }
      expect(errors).to.deep.equal([]);
    });
  }
});
