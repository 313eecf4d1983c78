// The suite's exit code ignores warnings, skipped checks and unscored scenarios. This gate does not.
const POLLING = 'server-sse-polling';

/** What each requirement set runs without scoring it. */
const UNSCORED = {
  '2025-11-25': ['server-session-lifecycle', 'json-schema-2020-12', POLLING],
  '2026-07-28': [
    'json-schema-2020-12',
    'http-header-validation',
    'http-custom-header-server-validation',
    'tasks-lifecycle',
    'tasks-capability-negotiation',
    'tasks-wire-fields',
    'tasks-request-state-removal',
    'tasks-mrtr-input',
    'tasks-request-headers',
    'tasks-dispatch-and-envelope',
    'tasks-status-notifications',
    'tasks-required-task-error',
    'tasks-mrtr-composition',
  ],
};

export const REQUIREMENT_SETS = Object.keys(UNSCORED);

/** The suite skips this scenario for every server, without sending a request. */
const NEVER_RUN = 'tasks-status-notifications';

/** The polling scenario also passes on a JSON reply, or when the result comes before any reconnection. */
const PROOF_OF_RESUMING = ['server-sse-priming-event', 'server-sse-retry-field', 'server-sse-disconnect-resume'];

const passed = (checks) => checks.filter(({ status }) => status === 'SUCCESS');

function problemsOf(name, checks) {
  if (!checks) return ['did not run'];
  const problems = checks
    .filter(({ status }) => status !== 'SUCCESS' && status !== 'INFO')
    .map(({ id, status, errorMessage, description }) => `${id} is ${status}: ${errorMessage ?? description}`);
  const proven = passed(checks).map(({ id }) => id);
  if (proven.length === 0) problems.push('checked nothing');
  const unproven = name === POLLING ? PROOF_OF_RESUMING.filter((id) => !proven.includes(id)) : [];
  return [...problems, ...unproven.map((id) => `${id} did not succeed`)];
}

/** Judges one run of the suite. */
export function judge(revision, { exitCode, scenarios }, { isResumable }) {
  const scored = Object.keys(scenarios).filter((name) => !UNSCORED[revision].includes(name));
  const unscored = UNSCORED[revision].filter((name) => name !== NEVER_RUN && (isResumable || name !== POLLING));
  const problems = [...scored, ...unscored].flatMap((name) =>
    problemsOf(name, scenarios[name]).map((problem) => `${name}: ${problem}`),
  );
  if (exitCode !== 0) problems.push(`The suite exited with code ${exitCode}.`);

  const count = (names, kind) => {
    const clean = names.filter((name) => problemsOf(name, scenarios[name]).length === 0);
    const checks = passed(names.flatMap((name) => scenarios[name] ?? []));
    return `${clean.length}/${names.length} ${kind} scenarios (${checks.length} checks passed)`;
  };
  return { problems, summary: `${count(scored, 'scored')}, ${count(unscored, 'unscored')}` };
}
