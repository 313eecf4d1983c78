import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Limits } from '../config/limits.js';
import { andThen, ignore, isThenable, type MaybePromise } from '../support/async.js';
import { toJson } from '../support/json.js';
import { isObject, memoize, type JsonObject } from '../support/objects.js';
import { branchTest, type BranchTest } from './branches.js';
import { Inspection } from './inspect.js';
import { MOST_VALUES_EXPLAINED, describeIssues } from './issues.js';
import { findManyMisfits } from './misfits.js';
import { adaptPlain } from './plain.js';
import { portableSchema } from './portable.js';
import { repair, type Reach, type RepairPolicy } from './repair.js';
import { Shape } from './shape.js';
import { adaptStandard } from './standard.js';
import {
  FALLBACK_MARK,
  formatPath,
  type Adapted,
  type Direction,
  type Issue,
  type Outcome,
  type Schema,
} from './types.js';
import { dropUnknownKeys } from './unknown-keys.js';
import { mentions } from './walk.js';
import { adaptZod, type ZodSchema } from './zod.js';

/** A parsed value, or what is wrong with it in words that a model can act on. */
export type Parse = { value: unknown; problems?: undefined } | { problems: string };

const COMPILERS = {
  input: memoize((schema: Schema) => new CompiledSchema(schema, 'input')),
  output: memoize((schema: Schema) => new CompiledSchema(schema, 'output')),
};

const REACHES_AFTER_FAILURE: readonly Reach[] = ['outside preprocess', 'everywhere'];

export function compileSchema(schema: Schema, direction: Direction): CompiledSchema {
  return COMPILERS[direction](schema);
}

export class CompiledSchema {
  /** The JSON Schema to advertise. */
  readonly json: JsonObject;
  /** The user wrote `json` by hand, so it must go out unchanged. */
  readonly isPlain: boolean;
  readonly #adapted: Adapted;
  #shape: Shape | undefined;
  #hasFallbacks: boolean | undefined;
  #branchTest: BranchTest | undefined;

  constructor(schema: Schema, direction: Direction) {
    this.isPlain = !isStandard(schema);
    this.#adapted = adapt(schema, direction);
    this.json = this.isPlain ? this.#adapted.json : portableSchema(this.#adapted.json, direction);
  }

  get shape(): Shape {
    return (this.#shape ??= new Shape(this.#adapted.json));
  }

  /** Parses what a client sent. With a policy, a value that fails is repaired and tried again. */
  parseInput(
    value: unknown,
    limits: Limits,
    policy?: RepairPolicy,
    validate = this.#adapted.validate,
  ): MaybePromise<Parse> {
    let budget: Limits | undefined;
    const repairIn = (given: unknown, issues: readonly Issue[], reach: Reach): unknown =>
      policy ? repair(given, issues, this.shape, reach, policy, (budget ??= { ...limits })) : given;
    // A transform must not see keys that its library ignores: afterwards they could not be told from its own.
    const dropsIgnoredKeys = !this.isPlain && !this.#adapted.stripsUnknownKeys;
    const attempt = (given: unknown, reaches: readonly Reach[]): MaybePromise<Parse> => {
      const inspection = new Inspection(given, this.shape, dropsIgnoredKeys);
      return andThen(this.#checkInput(given, inspection, limits, validate), (outcome) => {
        for (let at = 0; outcome.issues && at < reaches.length; at++) {
          const repaired = repairIn(given, outcome.issues, reaches[at]!);
          if (repaired !== given) return attempt(repaired, reaches.slice(at + 1));
        }
        return this.#conclude(outcome, outcome.issues ? given : inspection.value, limits);
      });
    };
    // A fallback would swallow the failure that leads to a repair.
    this.#hasFallbacks ??= mentions(this.#adapted.json, FALLBACK_MARK);
    return attempt(this.#hasFallbacks ? repairIn(value, [], 'under fallbacks') : value, REACHES_AFTER_FAILURE);
  }

  parseInputNow(value: unknown, limits: Limits, policy: RepairPolicy): Parse {
    const parse = this.parseInput(value, limits, policy, this.#adapted.validateNow);
    if (!isThenable(parse)) return parse;
    parse.catch(ignore);
    throw new TypeError('This schema validates asynchronously. Use it with ctx.elicit() in an ask phase.');
  }

  parseOutput(value: unknown, limits: Limits): MaybePromise<Parse> {
    // A JSON Schema describes JSON: dates are strings to it, and records are what their `toJSON` gives.
    const given: unknown = this.isPlain ? JSON.parse(toJson(value ?? null)) : value;
    const test = (this.#branchTest ??= branchTest(this.#adapted.json, this.isPlain));
    return andThen(this.#adapted.validate(given), (outcome) => this.#conclude(outcome, given, limits, test));
  }

  #checkInput(
    given: unknown,
    inspection: Inspection,
    limits: Limits,
    validate: Adapted['validate'],
  ): MaybePromise<Outcome> {
    const { value, valueCount, issues } = inspection;
    if (valueCount > MOST_VALUES_EXPLAINED) {
      const brief = issues.length > 0 ? { issues } : this.#adapted.validateBriefly?.(value);
      if (brief && !brief.issues) return brief;
      const first = brief?.issues ?? findManyMisfits(given, this.shape, limits.issues);
      if (first.length > 0) return { issues: first, isPartial: true };
    }
    const outcome = validate(value);
    if (issues.length === 0) return outcome;
    const reported = new Set(issues.map(({ path }) => formatPath(path)));
    return andThen(outcome, ({ issues: others = [] }) => ({
      issues: issues.concat(others.filter(({ path }) => !reported.has(formatPath(path)))),
    }));
  }

  #conclude(outcome: Outcome, given: unknown, limits: Limits, test?: BranchTest): Parse {
    if (outcome.issues) return { problems: describeIssues(outcome, given, this.shape, limits) };
    return this.#adapted.stripsUnknownKeys
      ? outcome
      : { value: dropUnknownKeys(outcome.value, this.shape, given, test) };
  }
}

function isStandard(value: unknown): value is StandardSchemaV1 {
  return (isObject(value) || typeof value === 'function') && '~standard' in value;
}

function adapt(schema: Schema, direction: Direction): Adapted {
  if (isStandard(schema)) {
    if (schema['~standard'].vendor !== 'zod') return adaptStandard(schema, direction);
    return adaptZod(schema as unknown as ZodSchema, direction);
  }
  if (typeof schema === 'function') throw new Error('this is a function, not a schema. Call it.');
  if (Object.values(schema).some(isStandard)) {
    throw new Error('these are fields, not a schema. Wrap them in z.object().');
  }
  return adaptPlain(schema, direction);
}
