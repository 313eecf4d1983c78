// What tools, resources and prompts have in common once they are checked.
import { CAPABILITY_NAMES, TASKS_EXTENSION, combineCapabilities } from '../protocol/capabilities.js';
import type { Dialect } from '../protocol/dialect.js';
import type { ClientCapabilities } from '../protocol/types.js';
import { compileSchema, type CompiledSchema } from '../schema/compiled.js';
import { withObjectRoot } from '../schema/portable.js';
import { withoutNulls } from '../support/json.js';
import { isObject, isStringList, messageOf, toList, type JsonObject } from '../support/objects.js';
import * as rules from '../support/rules.js';
import type { Completer, Definition, ToolDefinition } from './types.js';

/** RFC 6749's scope token, which is also safe inside a `WWW-Authenticate` header. */
const SCOPE = /^[!#-[\]-~]+$/;

export const SCOPES_RULE = rules.rule(
  'an array of scopes, each without spaces or quotes',
  (value) => isStringList(value) && value.every((scope) => SCOPE.test(scope)),
);

export const ICONS_RULE = rules.rule(
  'an array of { src } objects',
  (value) => Array.isArray(value) && value.every((icon) => isObject(icon) && typeof icon.src === 'string'),
);

export const SCHEMA_RULE = rules.either(rules.rule('a schema', isObject), rules.callable);

export const CACHE_HINT_RULES = { ttlMs: rules.integer(0), cacheScope: rules.oneOf('public', 'private') };

export const COMPLETE_RULE = rules.rule(
  'an object of functions, one for each argument',
  (value) => isObject(value) && Object.values(value).every((completer) => typeof completer === 'function'),
);

/** For a key that only describes, where a database row's `null` can safely count as absent. */
export const orNull = (base: rules.Rule): rules.Rule => ({
  ...base,
  test: (value) => value === null || base.test(value),
});

export const COMMON_RULES = {
  name: rules.required(rules.nonEmptyString),
  title: orNull(rules.string),
  description: orNull(rules.string),
  icons: orNull(ICONS_RULE),
  annotations: orNull(rules.object),
  _meta: orNull(rules.object),
  input: rules.elsewhere(['inputSchema', 'argsSchema', 'arguments', 'parameters', 'schema'], SCHEMA_RULE),
  handler: rules.elsewhere(['execute', 'run', 'callback'], rules.required(rules.callable)),
  ask: rules.callable,
  streaming: rules.boolean,
  requiredCapabilities: rules.rule(
    `a capabilities object, or an array from: ${CAPABILITY_NAMES.join(', ')}`,
    (value) => isObject(value) || (Array.isArray(value) && value.every((name) => CAPABILITY_NAMES.includes(name))),
  ),
  needsSession: rules.boolean,
  scopes: SCOPES_RULE,
  visible: rules.callable,
  timeoutMs: rules.duration,
} satisfies rules.Rules;

const NO_ARGUMENTS = { type: 'object', properties: {} };

export abstract class Compiled<D extends Definition = Definition> {
  readonly definition: D;
  readonly input: CompiledSchema | undefined;
  /** `input` as it is advertised, with an object at its root. */
  readonly inputSchema: JsonObject = NO_ARGUMENTS;
  readonly requiredCapabilities: JsonObject | undefined;
  readonly #noun: string;
  #entries: Map<Dialect, string> | undefined;

  constructor(noun: string, definition: D, keyRules: rules.Rules) {
    this.#noun = noun;
    this.definition = definition;
    rules.checkKeys(this.label, definition, keyRules);
    if (definition.handler.length > 2 && !definition.streaming) {
      throw this.mistake('the handler takes a third parameter, which only streaming gives. Add "streaming: true".');
    }
    const { input } = definition;
    if (input) {
      this.input = this.inKey('input', () => compileSchema(input, 'input'));
      this.inputSchema = this.#objectRoot(this.input);
    }
    this.requiredCapabilities = capabilitiesOf(definition);
  }

  /** `Tool "search"`, for messages. */
  get label(): string {
    const name: unknown = this.definition?.name;
    return typeof name === 'string' ? `${this.#noun} ${JSON.stringify(name)}` : this.#noun;
  }

  /** The listing entry as JSON, made once for each dialect. */
  entry(dialect: Dialect): string {
    let entry = this.#entries?.get(dialect);
    if (!entry) {
      entry = JSON.stringify(withoutNulls(this.describe(dialect)));
      (this.#entries ??= new Map()).set(dialect, entry);
    }
    return entry;
  }

  protected abstract describe(dialect: Dialect): JsonObject;

  protected mistake(problem: string): rules.ConfigError {
    return new rules.ConfigError(`${this.label}: ${problem}`);
  }

  /** Runs `work`, and blames `key` for what it throws. */
  protected inKey<T>(key: string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw this.mistake(`in "${key}", ${messageOf(error)}`);
    }
  }

  protected checkCompleters(complete: Record<string, Completer | undefined> = {}, names: readonly string[]): void {
    const stray = Object.keys(complete).find((name) => !names.includes(name));
    if (stray === undefined) return;
    throw this.mistake(`"complete.${stray}" matches no argument. The arguments are: ${names.join(', ') || 'none'}.`);
  }

  #objectRoot({ json, isPlain }: CompiledSchema): JsonObject {
    const schema = isPlain ? json : withObjectRoot(json);
    if (schema?.type === 'object') return schema;
    const fix = isPlain ? 'Give it "type": "object".' : 'Wrap it, as in z.object({ value: ... }).';
    throw this.mistake(`"input" must describe an object. ${fix}`);
  }
}

function capabilitiesOf(definition: Definition): JsonObject | undefined {
  const insistsOnTask = (definition as ToolDefinition).task === 'required';
  const needs = [
    ...toList<ClientCapabilities | (typeof CAPABILITY_NAMES)[number]>(definition.requiredCapabilities ?? []),
    ...(insistsOnTask ? [{ extensions: { [TASKS_EXTENSION]: {} } }] : []),
  ];
  return needs.length > 0 ? combineCapabilities(needs) : undefined;
}
