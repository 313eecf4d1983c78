export const NONE = '–';

export const figure = (value) =>
  Number.isFinite(value) ? value.toLocaleString('en', { maximumSignificantDigits: 3 }) : NONE;

export const ratio = (value) => (Number.isFinite(value) ? `${figure(value)}×` : NONE);

const UNITS = { cost: [1, ''], startUp: [1000, ' ms'], idleHeap: [1024, ' KiB'] };

/** A cell's main figure. Microseconds of CPU go without a unit, because the column heading has it. */
export function costText(cell, measure) {
  if (!cell) return NONE;
  if (cell.status !== 'measured') {
    return { lacking: `no ${cell.reason}`, unfinished: 'did not finish' }[cell.status] ?? '**failed**';
  }
  const [divisor, unit] = UNITS[measure];
  return figure(cell.cost / divisor) + unit;
}
