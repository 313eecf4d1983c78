// One way to talk over every transport, so that each limit is proved on all of them.
import { startPipe } from '../support/pipe.js';
import { startHttp } from '../support/server.js';
import { modern, openSession, openSse, rpc } from '../support/wire.js';

/** Each gives `request(method, params)`, which resolves to the JSON-RPC response with its HTTP `status`, if it has one. */
export const CLIENTS = {
  async 'modern HTTP'(config) {
    const { url } = await startHttp(config);
    return (method, params) => modern(url, method, params).then(withStatus);
  },
  async 'a session'(config) {
    const session = await openSession((await startHttp(config)).url);
    return (method, params) => session.request(method, params).then(withStatus);
  },
  async 'HTTP+SSE'(config) {
    const { post, stream } = await openSse((await startHttp(config)).url, { version: '2025-11-25' });
    return async (method, params) => {
      const body = rpc(method, params);
      const posted = await post(body);
      return posted.status === 202 ? stream.next(({ id }) => id === body.id) : withStatus(posted);
    };
  },
  stdio: async (config) => (await startPipe(config)).modern,
};

async function withStatus(reply) {
  return { ...(await reply.final()), status: reply.status };
}
