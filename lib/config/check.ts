import { CACHE_HINT_RULES, ICONS_RULE, SCOPES_RULE } from '../define/compiled.js';
import { RATE_LIMIT_RULE } from '../define/tool.js';
import { PROTOCOL_VERSIONS } from '../protocol/revisions.js';
import { isObject, mapValues, omit, toList } from '../support/objects.js';
import * as rules from '../support/rules.js';
import { DEFAULT_LIMITS } from './limits.js';
import type { Config } from './types.js';

const listOf = (expected: string, isItem: (item: unknown) => boolean, least = 0): rules.Rule =>
  rules.rule(expected, (value) => Array.isArray(value) && value.length >= least && value.every(isItem));

const withMethods = (what: string, ...names: string[]): rules.Rule =>
  rules.rule(
    `${what} with the methods ${names.join(', ')}`,
    (value) => isObject(value) && names.every((name) => typeof value[name] === 'function'),
  );

const source = (...methods: string[]): rules.Rule =>
  rules.either(rules.rule('an array of definitions', Array.isArray), withMethods('a repository', ...methods));

const SCOPE_RULES = {
  requiredScopes: SCOPES_RULE,
  impliedScopes: rules.rule(
    'an object that gives each scope an array of the scopes it includes',
    (value) => isObject(value) && Object.values(value).every(SCOPES_RULE.test),
  ),
};

const OAUTH_RULES = {
  ...SCOPE_RULES,
  resource: rules.required(
    rules.rule(
      'the http(s) URL of this server, without a fragment',
      (url) => rules.url.test(url) && !String(url).includes('#'),
    ),
  ),
  authorizationServers: rules.required(listOf('an array of one or more issuer URLs', rules.url.test, 1)),
  verify: rules.required(rules.callable),
  scopesSupported: SCOPES_RULE,
};

const IDENTIFY_RULES = { ...SCOPE_RULES, identify: rules.required(rules.callable) };

const CONFIG_RULES = {
  name: rules.required(rules.nonEmptyString),
  version: rules.required(rules.nonEmptyString),
  title: rules.string,
  instructions: rules.string,
  description: rules.string,
  icons: ICONS_RULE,
  websiteUrl: rules.url,
  tools: source('list', 'find'),
  resources: source('list', 'find'),
  prompts: source('list', 'find'),
  completions: source('find'),
  pageSize: rules.integer(1),
  listCache: rules.objectOf(CACHE_HINT_RULES),
  protocolVersions: listOf(
    `an array of one or more of: ${PROTOCOL_VERSIONS.join(', ')}`,
    rules.oneOf(...PROTOCOL_VERSIONS).test,
    1,
  ),
  extensions: rules.object,
  strictLifecycle: rules.boolean,
  sessions: rules.boolean,
  sessionIdleTimeoutMs: rules.integer(1),
  keepStreamingSessions: rules.boolean,
  heartbeatMs: rules.duration,
  clientRequestTimeoutMs: rules.either(rules.duration, rules.oneOf(null, 0)),
  onRootsChanged: rules.callable,
  onSessionEnded: rules.callable,
  allowedOrigins: listOf(
    'an array of exact origins such as "https://app.example.com": lower case, with no path, wildcard or "null"',
    (origin) => typeof origin === 'string' && /^[a-z][a-z\d+.-]*:\/\/[^\sA-Z/*?#]+$/.test(origin),
  ),
  cors: rules.boolean,
  auth: rules.object,
  publicUrl: rules.url,
  limits: rules.objectOf(mapValues({ ...DEFAULT_LIMITS }, () => rules.integer(1))),
  rateLimit: RATE_LIMIT_RULE,
  timeoutMs: rules.duration,
  graceMs: rules.either(rules.duration, rules.oneOf(0)),
  stdio: rules.objectOf({ workers: rules.integer(1), queueCapacity: rules.integer(0) }),
  secret: rules.rule(
    'a non-empty string or an array of them',
    (value) => toList(value).length > 0 && toList(value).every(rules.nonEmptyString.test),
  ),
  stateTtlMs: rules.duration,
  backplane: withMethods('a backplane', 'connect'),
  resumable: rules.either(
    rules.boolean,
    rules.objectOf({ maxBytes: rules.integer(1), maxAgeMs: rules.duration, retryMs: rules.integer(0) }),
  ),
  tasks: rules.objectOf({ ttlMs: rules.duration, pollIntervalMs: rules.duration, leaseMs: rules.duration }),
  interceptors: listOf('an array of functions', rules.callable.test),
  repairArguments: rules.boolean,
  exposeErrors: rules.boolean,
  logger: withMethods('a logger', 'info', 'warn', 'error'),
} satisfies Record<keyof Config, rules.Rule>;

export const CONFIG_KEYS = Object.keys(CONFIG_RULES);

function authRules(auth: NonNullable<Config['auth']>): rules.Rules {
  if (!('identify' in auth)) return OAUTH_RULES;
  const metadata = omit(OAUTH_RULES, 'verify');
  const servesMetadata = auth.resource ?? auth.authorizationServers ?? auth.scopesSupported;
  const optional = mapValues(metadata, (rule) => ({ ...rule, isRequired: false }));
  return { ...(servesMetadata === undefined ? optional : metadata), ...IDENTIFY_RULES };
}

/** Throws a `ConfigError` for the first mistake. */
export function checkConfig(config: Config): void {
  rules.checkKeys('Config', config, CONFIG_RULES);
  if (config.auth) rules.checkKeys('Config', config.auth, authRules(config.auth), 'auth.');
  if (config.backplane && !config.secret) {
    throw new rules.ConfigError('Config: "backplane" needs "secret". Give every process the same long random string.');
  }
}
