import type { RateLimiterAbstract, RateLimiterRes } from 'rate-limiter-flexible';
import type { RateLimit } from '../define/types.js';
import type { BackplaneConnection } from './types.js';

/** A backplane's `consume`, on one rate-limiter-flexible limiter for each distinct rule. */
export function consumeWith(
  createLimiter: (options: { points: number; duration: number }) => RateLimiterAbstract,
): BackplaneConnection['consume'] {
  const limiters = new Map<string, RateLimiterAbstract>();
  return async (key: string, { limit, windowMs }: RateLimit) => {
    const rule = `${limit}/${windowMs}`;
    if (!limiters.has(rule)) limiters.set(rule, createLimiter({ points: limit, duration: windowMs / 1000 }));
    try {
      await limiters.get(rule)!.consume(key);
      return 0;
    } catch (refusal) {
      if (refusal instanceof Error) throw refusal;
      return Math.max(1, (refusal as RateLimiterRes).msBeforeNext);
    }
  };
}
