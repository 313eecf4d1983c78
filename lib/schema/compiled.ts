import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Limits } from '../config/limits.js';
import { andThen, ignore, isThenable, type MaybePromise } from '../support/async.js';
import { toJson } from '../support/json.js';
import { isObject, memoize, type JsonObject } from '../support/objects.js';
import { dropUnknownKeys, inspectInput } from './inspect.js';
import { describeIssues } from './issues.js';
import { adaptPlain } from './plain.js';
import { portableSchema } from './portable.js';
import { repair, type RepairPolicy } from './repair.js';
import { Shape } from './shape.js';
import { adaptStandard } from './standard.js';
import { formatPath, type Adapted, type Direction, type Issue, type Outcome, type Schema } from './types.js';
import { adaptZod, type ZodSchema } from './zod.js';

/** A parsed value, or what is wrong with it in words that a model can act on. */
export type Parse = { value: unknown; problems?: undefined } | { problems: string };

const COMPILERS = {
  input: memoize((schema: Schema) => new CompiledSchema(schema, 'input')),
  output: memoize((schema: Schema) => new CompiledSchema(schema, 'output')),
};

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

  constructor(schema: Schema, direction: Direction) {
    this.isPlain = !isStandard(schema);
    this.#adapted = adapt(schema, direction);
    this.json = this.isPlain ? this.#adapted.json : portableSchema(this.#adapted.json);
  }

  get shape(): Shape {
    return (this.#shape ??= new Shape(this.#adapted.json));
  }

  /** Parses what a client sent. With a policy, a value that fails is repaired and tried once more. */
  parseInput(
    value: unknown,
    limits: Limits,
    policy?: RepairPolicy,
    validate = this.#adapted.validate,
  ): MaybePromise<Parse> {
    return andThen(this.#checkInput(value, validate), (outcome) => {
      const repaired = outcome.issues && policy ? repair(value, this.shape, policy, limits) : value;
      return repaired === value
        ? this.#conclude(outcome, value, limits)
        : this.parseInput(repaired, limits, undefined, validate);
    });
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
    return andThen(this.#adapted.validate(given), (outcome) => this.#conclude(outcome, given, limits));
  }

  #checkInput(value: unknown, validate: Adapted['validate']): MaybePromise<Outcome> {
    const issues: Issue[] = [];
    const outcome = validate(inspectInput(value, this.shape, issues));
    if (issues.length === 0) return outcome;
    const reported = new Set(issues.map(({ path }) => formatPath(path)));
    return andThen(outcome, ({ issues: others = [] }) => ({
      issues: issues.concat(others.filter(({ path }) => !reported.has(formatPath(path)))),
    }));
  }

  #conclude(outcome: Outcome, given: unknown, limits: Limits): Parse {
    if (outcome.issues) return { problems: describeIssues(outcome.issues, given, this.shape, limits) };
    return this.#adapted.stripsUnknownKeys ? outcome : { value: dropUnknownKeys(outcome.value, this.shape, given) };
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
