// Not the global one: a test's fake timers could leave the shared turn pending for ever.
import { setImmediate } from 'node:timers';

/** A value, or a promise of it. The request path stays synchronous for as long as user code does. */
export type MaybePromise<T> = T | Promise<T>;

/** What user code may return: query builders are thenables but not promises. */
export type Awaitable<T> = T | PromiseLike<T>;

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === 'object' && value !== null && typeof (value as PromiseLike<unknown>).then === 'function';
}

/** `next(await value)`, without the wait when there is nothing to wait for. */
export function andThen<T, R>(value: Awaitable<T>, next: (value: T) => MaybePromise<R>): MaybePromise<R> {
  return isThenable(value) ? Promise.resolve(value).then(next) : next(value);
}

/** One `catch` for a throw and a rejection alike. */
export function recover<T>(work: () => Awaitable<T>, onError: (error: unknown) => T): MaybePromise<T> {
  try {
    const value = work();
    return isThenable(value) ? Promise.resolve(value).catch(onError) : value;
  } catch (error) {
    return onError(error);
  }
}

/** For work that a throw nearby may orphan: its rejection then does not end the process. */
export function watched<T>(value: MaybePromise<T>): MaybePromise<T> {
  if (value instanceof Promise) value.catch(ignore);
  return value;
}

export function all<T>(values: MaybePromise<T>[]): MaybePromise<T[]> {
  return values.some(isThenable) ? Promise.all(values as Promise<T>[]) : (values as T[]);
}

export function filter<T>(items: readonly T[], keep: (item: T) => MaybePromise<boolean>): MaybePromise<T[]> {
  return andThen(all(items.map(keep)), (kept) => items.filter((_, index) => kept[index]));
}

export interface Deferred<T> {
  promise: Promise<T>;
  resolve: (value: T) => void;
  reject: (error: unknown) => void;
}

export function deferred<T = void>(): Deferred<T> {
  let resolve!: Deferred<T>['resolve'];
  let reject!: Deferred<T>['reject'];
  const promise = new Promise<T>((onValue, onError) => {
    resolve = onValue;
    reject = onError;
  });
  return { promise, resolve, reject };
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Settles as `work` does, or as `onTimeout` does once `ms` have passed. */
export async function withTimeout<T>(work: Promise<T>, ms: number, onTimeout: () => T): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise((resolve) => (timer = setTimeout(resolve, Math.min(ms, LONGEST_TIMER_MS))));
  try {
    return await Promise.race([work, expiry.then(onTimeout)]);
  } finally {
    clearTimeout(timer);
  }
}

export function ignore(): undefined {}

let comingTurn: Promise<void> | undefined;

/** Resolves after the event loop has had a turn. All who wait go on together, so what they write is joined. */
export function nextTurn(): Promise<void> {
  return (comingTurn ??= new Promise((resolve) => {
    setImmediate(() => {
      comingTurn = undefined;
      resolve();
    });
  }));
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
