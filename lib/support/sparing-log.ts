import type { Logger } from './logger.js';
import type { JsonObject } from './objects.js';

const WINDOW_MS = 60_000;
const MOST_LINES = 20;

/** By the object that owns the logger, because two servers may be given the same one. */
const windows = new WeakMap<object, { endsAt: number; written: Set<string> }>();

/** For what any client can cause at will: each distinct line is written once a minute, and at most 20 of them. */
export function logSparingly(
  owner: { logger: Logger },
  level: keyof Logger,
  fields: JsonObject,
  message: string,
): void {
  let window = windows.get(owner);
  if (!window || window.endsAt <= Date.now()) {
    windows.set(owner, (window = { endsAt: Date.now() + WINDOW_MS, written: new Set() }));
  }
  // One fault has as many stacks as there are ways to reach it.
  const line = JSON.stringify([message, fields], (key, value: unknown) => (key === 'stack' ? undefined : value));
  if (window.written.has(line) || window.written.size >= MOST_LINES) return;
  window.written.add(line);
  owner.logger[level](fields, message);
}
