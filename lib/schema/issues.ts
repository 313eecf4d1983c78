import { nameLimit, type Limits } from '../config/limits.js';
import { valueAt } from '../support/objects.js';
import type { Shape } from './shape.js';
import { formatPath, type Issue } from './types.js';

const LONGEST_LINE = 400;

/** One line for each issue, naming the field and what to send in its place. */
export function describeIssues(issues: Issue[], value: unknown, shape: Shape, limits: Limits): string {
  const lines = issues.slice(0, limits.issues).map((issue) => {
    const field = formatPath(issue.path);
    return `- ${field && `${field}: `}${advise(issue, value, shape)}`.slice(0, LONGEST_LINE);
  });
  const unreported = issues.length - lines.length;
  if (unreported > 0) lines.push(`- and ${unreported} more, past ${nameLimit(limits, 'issues')}`);
  return [...new Set(lines)].join('\n');
}

function advise({ path, message }: Issue, root: unknown, rootShape: Shape): string {
  const key = path.at(-1);
  if (typeof key !== 'string') return message;
  const value = valueAt(root, path);
  const parent = rootShape.at(path.slice(0, -1), root);
  const shape = parent.child(key);
  if (value === undefined && parent.requires(key)) return `is required. Send ${expectation(shape)}.`;
  if (value !== null || shape.allows('null')) return message;
  return `must not be null. Send ${expectation(shape)}${parent.requires(key) ? '' : ', or leave it out'}.`;
}

function expectation({ choices, types, isDate }: Shape): string {
  if (choices.length === 1) return JSON.stringify(choices[0]);
  if (choices.length > 0) return `one of ${choices.map((choice) => JSON.stringify(choice)).join(', ')}`;
  if (isDate) return 'an ISO 8601 date-time';
  return types ? [...types].map(withArticle).join(' or ') : 'a value';
}

function withArticle(type: string): string {
  return type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;
}
