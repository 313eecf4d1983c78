import type { Notifier } from '../define/context.js';
import { notification } from '../protocol/outgoing.js';
import type { Revision } from '../protocol/revisions.js';
import { LOG_LEVELS, isLogLevel, type LogLevel, type ProgressToken } from '../protocol/types.js';
import { ignore, isThenable, nextTurn } from '../support/async.js';
import { toJson } from '../support/json.js';
import { isObject } from '../support/objects.js';
import type { Call } from './call.js';

const DONE = Promise.resolve();

/** A loop that awaits only the notifier must still let events out and a cancellation in. */
const LONGEST_TURN_MS = 10;

export function progressTokenOf({ params }: Call): ProgressToken | undefined {
  const token = isObject(params._meta) ? params._meta.progressToken : undefined;
  return typeof token === 'string' || typeof token === 'number' ? token : undefined;
}

export function createNotifier(call: Call): Notifier {
  const token = progressTokenOf(call);
  const formatProgress = token === undefined ? undefined : progressFormatter(call.revision, token);
  let lastProgress = -Infinity;
  let turnEndsAt = Date.now() + LONGEST_TURN_MS;

  function send(json: string | undefined): Promise<void> {
    const backPressure = json && call.send(json);
    if (isThenable(backPressure)) return Promise.resolve(backPressure).then(ignore);
    const now = Date.now();
    if (now < turnEndsAt) return DONE;
    turnEndsAt = now + LONGEST_TURN_MS;
    return nextTurn();
  }

  return {
    progress(progress, total, message) {
      if (call.task && message !== undefined) void call.task.setStatus(message);
      if (!(progress > lastProgress && progress < Infinity)) return send(undefined);
      lastProgress = progress;
      return send(formatProgress?.(progress, total, message));
    },
    log(level, data) {
      // Older clients without a session have no way to set a level.
      const threshold = call.envelope ? call.envelope.logLevel : (call.session?.logLevel ?? 'info');
      return send(logMessage(level, data, threshold));
    },
  };
}

/** Only the numbers and the message are serialized for each event. */
export function progressFormatter(
  revision: Revision,
  token: ProgressToken,
): (progress: number, total?: number, message?: string) => string {
  const head = notification('progress', { progressToken: token }).slice(0, -'}}'.length);
  return (progress, total, message) => {
    const totalMember = Number.isFinite(total) ? `,"total":${total}` : '';
    const hasMessage = revision.progressMessage && typeof message === 'string';
    return `${head},"progress":${Number(progress)}${totalMember}${hasMessage ? `,"message":${JSON.stringify(message)}` : ''}}}`;
  };
}

/** The notification, or `undefined` if it is below the threshold or there is none. */
export function logMessage(level: LogLevel, data: unknown, threshold: LogLevel | undefined): string | undefined {
  if (!isLogLevel(level)) throw new TypeError(`The log level must be one of: ${LOG_LEVELS.join(', ')}.`);
  if (!threshold || LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(threshold)) return undefined;
  try {
    return toJson({ jsonrpc: '2.0', method: 'notifications/message', params: { level, data: data ?? null } });
  } catch {
    // A call must not fail only for those clients that have logging on.
    return notification('message', { level, data: String(data) });
  }
}
