import { nameLimit, type Limits } from '../config/limits.js';
import { valueAt } from '../support/objects.js';
import type { Shape } from './shape.js';
import { NOT_A_DATE, toDate } from './text.js';
import { formatPath, type Failure, type Issue } from './types.js';

const LONGEST_LINE = 400;

/** Libraries take seconds to word an issue for each value of a huge input. */
export const MOST_VALUES_EXPLAINED = 5000;

/** One line for each issue, naming the field and what to send in its place. */
export function describeIssues({ issues, isPartial }: Failure, value: unknown, shape: Shape, limits: Limits): string {
  const lines = issues.slice(0, limits.issues).map((issue) => {
    const field = formatPath(issue.path);
    return `- ${field && `${field}: `}${advise(issue, value, shape)}`.slice(0, LONGEST_LINE);
  });
  const unreported = issues.length - lines.length;
  if (isPartial) lines.push(`- and perhaps more: past ${MOST_VALUES_EXPLAINED} values, checking stops early`);
  else if (unreported > 0) lines.push(`- and ${unreported} more, past ${nameLimit(limits, 'issues')}`);
  return [...new Set(lines)].join('\n');
}

function advise({ path, message }: Issue, root: unknown, rootShape: Shape): string {
  const key = path.at(-1);
  if (key === undefined) return message;
  const value = valueAt(root, path);
  const parent = rootShape.at(path.slice(0, -1), root);
  const shape = parent.child(key);
  if (shape.isDate && typeof value === 'string' && !shape.choices.includes(value) && !toDate(value)) return NOT_A_DATE;
  if (typeof key === 'number') return message;
  if (value === undefined && parent.required.has(key)) return `is required. Send ${expectation(shape)}.`;
  if (value !== null || shape.allows('null')) return message;
  return `must not be null. Send ${expectation(shape)}${parent.required.has(key) ? '' : ', or leave it out'}.`;
}

export function mustBe(shape: Shape): string {
  return `must be ${expectation(shape)}`;
}

function expectation({ choices, types, openTypes, isDate }: Shape): string {
  const options = isDate ? ['an ISO 8601 date-time'] : [];
  const listed = [...new Set(choices.map((choice) => JSON.stringify(choice)))];
  if (listed.length > 0) options.push(`${listed.length > 1 ? 'one of ' : ''}${listed.join(', ')}`);
  if (types) options.push(...[...openTypes].map(withArticle));
  return options.join(' or ') || 'a value';
}

function withArticle(type: string): string {
  return type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;
}
