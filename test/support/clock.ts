import { mock } from 'node:test';
import { afterTest } from './cleanup.js';

export const MINUTE = 60_000;

/** Stops `Date` and intervals until the test ends, and gives the function that lets some minutes pass. */
export function holdClock() {
  // Node 20 warns that these are experimental.
  const quiet = mock.method(process, 'emitWarning', () => {});
  mock.timers.enable({ apis: ['Date', 'setInterval'], now: Date.now() });
  quiet.mock.restore();
  afterTest(() => mock.timers.reset());
  return (minutes) => {
    for (let minute = 0; minute < minutes; minute++) mock.timers.tick(MINUTE);
  };
}

/** Puts `Date.now` ahead until the test ends. Timers go on as they were. */
export function skipAhead(ms) {
  const { now } = Date;
  Date.now = () => now() + ms;
  afterTest(() => void (Date.now = now));
}
