import { randomUUID } from 'node:crypto';
import { ROLE_HEADER } from '../workloads/catalogue.js';
import { bridgeWithParsedBody } from './bridge.js';

/** Streamable HTTP as both SDKs document it: a server and a transport for each session. */
export async function serveSessions(Transport, createServer, setup) {
  const sessions = new Map();

  async function openSession(request, parsedBody) {
    const server = createServer(request.headers.get(ROLE_HEADER));
    const transport = new Transport({
      sessionIdGenerator: randomUUID,
      // JSON replies are faster, but cannot carry progress or questions.
      enableJsonResponse: !setup.streams,
      onsessioninitialized: (id) => void sessions.set(id, { server, transport }),
    });
    await server.connect(transport);
    return transport.handleRequest(request, { parsedBody });
  }

  function respond(request, parsedBody) {
    const session = sessions.get(request.headers.get('mcp-session-id'));
    return session ? session.transport.handleRequest(request, { parsedBody }) : openSession(request, parsedBody);
  }

  return {
    handler: await bridgeWithParsedBody(respond, setup),
    changeTools: () => sessions.forEach(({ server }) => server.sendToolListChanged()),
    close: () => Promise.all([...sessions.values()].map(({ server }) => server.close())),
  };
}
