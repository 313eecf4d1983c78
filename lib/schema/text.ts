// Text that has one reading as a date or a number.
const DATE_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d))?$/i;

export const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;
export const NOT_A_DATE = 'must be an ISO 8601 date-time with its offset, such as 2026-01-31T09:00:00Z';

export function toDate(text: string): Date | undefined {
  const day = DATE_TIME.exec(text)?.[1];
  if (!day) return undefined;
  const date = new Date(text);
  // `Date` would turn February 30 into a day in March.
  return !Number.isNaN(date.getTime()) && new Date(day).toJSON()?.startsWith(day) ? date : undefined;
}
