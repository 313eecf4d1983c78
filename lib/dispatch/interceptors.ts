import type { Context } from '../define/context.js';
import { deserialize, type Result } from '../protocol/outgoing.js';
import { deferred, type Awaitable, type MaybePromise } from '../support/async.js';
import { isObject, type JsonObject } from '../support/objects.js';
import type { Call } from './call.js';

/** A request, as an interceptor sees it. */
export interface InterceptedCall {
  /** The JSON-RPC method, such as `'tools/call'`. */
  readonly method: string;
  /** The tool or prompt's name, or the resource's URI, if the request names one. */
  readonly name: string | undefined;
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

export function intercept(
  call: Call,
  interceptors: readonly Interceptor[],
  run: () => MaybePromise<Result>,
): Promise<Result> {
  const { method, params } = call.request;
  const name = params.name ?? params.uri;
  const view: InterceptedCall = { method, name: typeof name === 'string' ? name : undefined, params, ctx: call.ctx };

  // A handler that ignores its signal must not keep a span or an audit entry open.
  async function runUntilOver(): Promise<JsonObject> {
    const outcome = deferred<Result>();
    call.onEnd(() => call.abortReason && outcome.reject(call.abortReason));
    new Promise<Result>((resolve) => resolve(run())).then(outcome.resolve, outcome.reject);
    return deserialize(await outcome.promise);
  }

  async function step(index: number): Promise<JsonObject> {
    const interceptor = interceptors[index];
    if (!interceptor) return runUntilOver();
    const result = await interceptor(view, () => step(index + 1));
    if (!isObject(result)) throw new TypeError('An interceptor must return a result: usually the one from next().');
    return result;
  }

  return step(0);
}
