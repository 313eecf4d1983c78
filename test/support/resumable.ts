// A call that a test steers from outside, for tests of resumable streams.
import { until } from './wait.js';

/** `tool` runs until its `finish`. `next()` gives the next running call's `{ ctx, say, finish }`. */
export function steeredTool(more = {}) {
  const running = [];
  const tool = {
    name: 'steered',
    streaming: true,
    handler: (_args, ctx, notify) =>
      new Promise((finish) => running.push({ ctx, finish, say: (data) => notify.log('info', data) })),
    ...more,
  };
  return { tool, next: () => until(() => running.shift()) };
}

/** What a stream has brought: log data, result text or error messages, else the method. */
export const heard = ({ messages }) =>
  messages.map(
    ({ method, params, result, error }) => params?.data ?? result?.content[0].text ?? error?.message ?? method,
  );

export const lastEventId = ({ events }) => events.at(-1).id;

export const resume = (session, eventId, url?) => session.get({ url, headers: { 'last-event-id': eventId } });
