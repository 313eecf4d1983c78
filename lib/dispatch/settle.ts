import { META_KEY } from '../protocol/envelope.js';
import { serverInfoFor } from '../config/settings.js';
import { Serialized, errorReply, resultReply, serialize, type Reply, type Result } from '../protocol/outgoing.js';
import { isThenable, type MaybePromise } from '../support/async.js';
import type { JsonObject } from '../support/objects.js';
import type { Call } from './call.js';
import { answerFailure, toMcpError } from './failures.js';

/** Runs `work` and gives the call its one reply. The promise, if the work is not done at once, never rejects. */
export function settle(call: Call, work: (call: Call) => MaybePromise<Result>): Promise<void> | undefined {
  try {
    const outcome = work(call);
    if (isThenable(outcome)) {
      return (outcome as Promise<Result>).then(
        (result) => succeed(call, result),
        (error: unknown) => fail(call, error),
      );
    }
    succeed(call, outcome);
  } catch (error) {
    fail(call, error);
  }
  return undefined;
}

function succeed(call: Call, result: Result): void {
  if (call.isOver) return;
  try {
    call.reply(replyWith(call, result));
  } catch (error) {
    fail(call, error);
  }
}

function fail(call: Call, error: unknown): void {
  if (call.isOver) return;
  try {
    call.reply(replyWith(call, answerFailure(call, error)));
  } catch (refusal) {
    call.reply(errorReply(call.request.id, toMcpError(call.core, refusal)));
  }
}

function replyWith({ request, revision, core: { settings } }: Call, result: Result): Reply {
  if (!revision.isModern) return resultReply(request.id, serialize(result), '');
  const members: JsonObject = result instanceof Serialized ? {} : result;
  const { _meta, resultType } = members;
  const typeMember = resultType === undefined ? ',"resultType":"complete"' : '';
  if (_meta === undefined) {
    return resultReply(request.id, serialize(result), `${typeMember},${settings.serverInfoMember}`);
  }
  const merged = { ...(_meta as JsonObject), [META_KEY.serverInfo]: serverInfoFor(settings, revision) };
  return resultReply(request.id, serialize({ ...members, _meta: merged }), typeMember);
}
