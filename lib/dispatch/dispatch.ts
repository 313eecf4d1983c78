import { checkLifecycle } from '../methods/lifecycle.js';
import { findMethod, type Method } from '../methods/table.js';
import { McpError, ErrorCode } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import { andThen, recover, type MaybePromise } from '../support/async.js';
import type { Call } from './call.js';
import { answerFailure } from './failures.js';
import { intercept } from './interceptors.js';
import { settle } from './settle.js';

/** Runs one request to its reply. Gives a promise, which never rejects, if that takes a wait. */
export function dispatch(call: Call): Promise<void> | undefined {
  const { core, connection, channel, request } = call;
  const running = settle(call, start);
  if (!running) return undefined;

  // Only a call that outlives this turn can be cancelled or has to be counted.
  if (request.method !== 'subscriptions/listen') core.load.hold(call, running);
  if (connection && request.method !== 'initialize') core.sessions.track(connection, call);
  channel.watch?.(call);
  return running;
}

function start(call: Call): MaybePromise<Result> {
  const { core, connection, channel, request } = call;
  const method = findMethod(call);
  if (call.session) checkLifecycle(call.session, call);
  if (!method.passesDrain) core.assertOpen();
  if (connection?.calls?.has(request.id)) {
    throw new McpError(ErrorCode.InvalidRequest, 'A request with this id is still running. Give each its own id.');
  }
  if (method.isControl) return run(call, method);
  core.load.admit(request.weight);
  return channel.takeTurn ? andThen(channel.takeTurn(), () => run(call, method)) : run(call, method);
}

function run(call: Call, method: Method): MaybePromise<Result> {
  if (call.abortReason) throw call.abortReason;
  const { interceptors } = call.core.settings;
  if (!interceptors) return method.run(call);
  const runMethod = (): MaybePromise<Result> => method.run(call);
  return intercept(call, interceptors, () => recover(runMethod, (error) => answerFailure(call, error)));
}
