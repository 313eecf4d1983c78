import type { Context } from '../define/context.js';
import type { Definition } from '../define/types.js';
import { deserialize, type Result } from '../protocol/outgoing.js';
import { deferred, ignore, type Awaitable, type MaybePromise } from '../support/async.js';
import { isObject, valueAt, type JsonObject } from '../support/objects.js';
import type { Call } from './call.js';
import { answerFailure } from './failures.js';

/** A request, as an interceptor sees it. */
export interface InterceptedCall {
  /** The JSON-RPC method, such as `'tools/call'`. */
  readonly method: string;
  /** The tool or prompt's name, or the resource's URI, that the method acts on. It is the client's text. */
  readonly name: string | undefined;
  /** The definition that `name` led to. It is known once `next()` has settled, if the caller can see one. */
  readonly definition: Definition | undefined;
  /** The request's parameters, not validated yet. */
  readonly params: Readonly<JsonObject>;
  /** The same context that the handler gets. */
  readonly ctx: Context;
}

/**
 * Wraps every request. `next()` gives the result, or rejects with the `McpError` or the cancellation.
 * Return that result or another one, or throw to refuse the request.
 */
export type Interceptor = (call: InterceptedCall, next: () => Promise<JsonObject>) => Awaitable<JsonObject>;

const views = new WeakMap<Call, { name: string | undefined; definition: Definition | undefined }>();

/** Shows a call's interceptors what was found under `key`. */
export function noteDefinition(call: Call, key: string, definition: Definition): void {
  const view = views.get(call);
  if (view?.name === key) view.definition = definition;
}

export async function intercept(
  call: Call,
  interceptors: readonly Interceptor[],
  run: () => MaybePromise<Result>,
): Promise<Result> {
  const { method, params } = call.request;
  const view = { method, name: targetOf(method, params), definition: undefined, params, ctx: call.ctx };
  views.set(call, view);
  let publicResult: string | undefined;

  async function step(index: number): Promise<JsonObject> {
    if (call.abortReason) throw call.abortReason;
    const interceptor = interceptors[index];
    if (!interceptor) {
      const result = deserialize(await run());
      if (result.cacheScope === 'public') publicResult = JSON.stringify(result);
      return result;
    }
    try {
      const result = await interceptor(view, () => untilOver(call, step(index + 1)));
      if (!isObject(result)) throw new TypeError('An interceptor must return a result: usually the one from next().');
      return result;
    } catch (error) {
      // The interceptors further out see what the client will get.
      return deserialize(answerFailure(call, error));
    }
  }

  const result = await step(0);
  // What an interceptor has changed may depend on the caller.
  const isChanged = result.cacheScope === 'public' && JSON.stringify(result) !== publicResult;
  return isChanged ? { ...result, cacheScope: 'private' } : result;
}

/** Only the parameter that the method itself reads, so that a stray one cannot mislead a policy. */
function targetOf(method: string, params: JsonObject): string | undefined {
  let target: unknown;
  if (method === 'tools/call' || method === 'prompts/get') target = params.name;
  else if (/^resources\/(read|(un)?subscribe)$/.test(method)) target = params.uri;
  else if (method === 'completion/complete') {
    target = valueAt(params, ['ref', valueAt(params, ['ref', 'type']) === 'ref/prompt' ? 'name' : 'uri']);
  }
  return typeof target === 'string' ? target : undefined;
}

/** Work that ignores its signal must not keep a span or an audit entry open, and work nobody waits for is aborted. */
function untilOver(call: Call, work: Promise<JsonObject>): Promise<JsonObject> {
  const outcome = deferred<JsonObject>();
  let isRunning = true;
  work.finally(() => (isRunning = false)).then(outcome.resolve, outcome.reject);
  call.onEnd(() => {
    if (!isRunning) return;
    call.abort(new DOMException('An interceptor answered the request.', 'AbortError'));
    outcome.reject(call.abortReason);
  });
  // An interceptor that has stopped listening must not bring the process down.
  outcome.promise.catch(ignore);
  return outcome.promise;
}
