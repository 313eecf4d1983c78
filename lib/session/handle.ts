// What user code can do with a session: through `ctx.session` in a call, or through the server outside one.
import type { Core } from '../core.js';
import type { SessionHandle } from '../define/context.js';
import type { Call } from '../dispatch/call.js';
import { logMessage } from '../dispatch/notifier.js';
import { checkResponse } from '../input/responses.js';
import { ToolError } from '../protocol/errors.js';
import type { RootsResult } from '../protocol/types.js';
import { ignore, recover } from '../support/async.js';
import type { ClientRequestOptions } from './client-requests.js';
import type { Session } from './session.js';

export async function listRoots(core: Core, session: Session, options: ClientRequestOptions): Promise<RootsResult> {
  if (!session.client?.capabilities.roots) throw new ToolError('The client did not declare the roots capability.');
  const answer = await core.clientRequests.send(session, 'roots/list', options);
  return checkResponse('roots/list', answer, 'roots/list') as RootsResult;
}

export function sessionHandle(call: Call, session: Session): SessionHandle {
  const { core } = call;
  return {
    id: session.id,
    listRoots: (timeoutMs) => listRoots(core, session, { timeoutMs, call }),
    ping: (timeoutMs) => core.clientRequests.send(session, 'ping', { timeoutMs, call }).then(ignore),
    async log(level, data) {
      const json = logMessage(level, data, session.logLevel);
      if (json) {
        await (call.isOver ? recover<unknown>(() => core.streams.deliver(session, json), ignore) : call.send(json));
      }
    },
  };
}
