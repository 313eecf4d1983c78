// zod takes the first branch of a union that passes, and a coerced branch passes nearly anything: `null` becomes 0.
import { typeOf, type JsonObject } from '../support/objects.js';
import { Shape } from './shape.js';
import { hasPart, mayRunAsyncCode } from './zod-code.js';

interface Parser {
  safeParse(value: unknown): { success: boolean; data?: unknown };
}

interface Branch {
  shape: Shape;
  /** Missing where it would run the user's refinements, which must not run at start-up. They count as passing. */
  parser: Parser | undefined;
}

/** Stands for whatever objects a branch takes: coercion treats them all alike. */
const ANY_OBJECT = {};

/** Values of each JSON type, with some that a bound such as `.positive()` lets through. */
const SAMPLES: Record<string, unknown[]> = {
  null: [null],
  boolean: [true, false],
  number: [1],
  integer: [1],
  string: [''],
  array: [[], [1], ['1']],
  object: [ANY_OBJECT],
};
const SAMPLE_DATE = new Date('2026-01-31');

/** Throws if a coerced branch, anywhere in `schema`, could convert a value that a later branch is there to take. */
export function checkBranchOrder<P extends Parser>(schema: P, toJsonSchema: (option: P) => JsonObject): void {
  hasPart(schema, (union, { options, inclusive }) => {
    const takesFirstMatch = Array.isArray(options) && inclusive !== false;
    if (!takesFirstMatch || !hasPart(union, (_, { coerce }) => coerce === true)) return false;
    const branches = (options as P[]).map((option) => ({
      shape: new Shape(toJsonSchema(option)),
      parser: mayRunAsyncCode(option) ? undefined : option,
    }));
    const lost = branches.flatMap(samplesOf).find((sample) => {
      const first = branches.find((branch) => converts(branch, sample) || takes(branch, sample))!;
      return converts(first, sample);
    });
    if (lost === undefined) return false;
    throw new Error(
      `a coerced branch of a union could convert ${JSON.stringify(lost)}, which a later branch takes as it is. ` +
        'Put the coerced branch last, or drop z.coerce: text such as "5" is repaired without it.',
    );
  });
}

function samplesOf(branch: Branch): unknown[] {
  const { choices, openTypes, isDate } = branch.shape;
  const samples = [...choices, ...[...openTypes].flatMap((type) => SAMPLES[type] ?? [])];
  return (isDate ? [...samples, SAMPLE_DATE] : samples).filter((sample) => takes(branch, sample));
}

function isOfType({ shape }: Branch, sample: unknown): boolean {
  return sample instanceof Date ? shape.isDate : shape.fits(sample);
}

function takes(branch: Branch, sample: unknown): boolean {
  return isOfType(branch, sample) && (sample === ANY_OBJECT || (branch.parser?.safeParse(sample).success ?? true));
}

function converts(branch: Branch, sample: unknown): boolean {
  const { shape, parser } = branch;
  if (!shape.isCoerced || shape.isPreprocessed) return false;
  if (!parser) {
    const takesAnything = shape.openTypes.has('string') || shape.allows('boolean');
    return !isOfType(branch, sample) && (takesAnything || !Number.isNaN(Number(sample)));
  }
  const { success, data } = parser.safeParse(sample);
  return success && typeOf(data) !== typeOf(sample);
}
