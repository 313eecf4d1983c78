// zod takes the first branch of a union that passes, and a coerced branch passes nearly anything: `null` becomes 0.
import { typeOf, type JsonObject } from '../support/objects.js';
import { Shape } from './shape.js';
import { hasPart, mayRunAsyncCode } from './zod-code.js';

interface Branch {
  safeParse(value: unknown): { success: boolean; data?: unknown };
}

/** Values of each JSON type, with some that a bound such as `.positive()` lets through. */
const SAMPLES: Record<string, unknown[]> = {
  null: [null],
  boolean: [true, false],
  number: [1],
  integer: [1],
  string: [''],
  array: [[], [1]],
  object: [{}],
};
const SAMPLE_DATE = new Date('2026-01-31');

/** Throws if a coerced branch, anywhere in `schema`, would convert a value that a later branch is there to take. */
export function checkBranchOrder<B extends Branch>(schema: B, toJsonSchema: (branch: B) => JsonObject): void {
  hasPart(schema, (union, { options }) => {
    if (!Array.isArray(options) || !hasPart(union, (_, { coerce }) => coerce === true)) return false;
    const shapes = (options as B[]).map((branch) => new Shape(toJsonSchema(branch)));
    for (const [at, shape] of shapes.entries()) {
      if (!shape.isCoerced || shape.isPreprocessed) continue;
      const samples = shapes.slice(at + 1).flatMap(samplesOf);
      const lost = samples.find((sample) => converts(options[at] as B, shape, sample));
      if (lost === undefined) continue;
      throw new Error(
        `a coerced branch of a union would convert ${JSON.stringify(lost)}, which a later branch takes as it is. ` +
          'Put the coerced branch last, or drop z.coerce: text such as "5" is repaired without it.',
      );
    }
    return false;
  });
}

function samplesOf({ choices, openTypes, isDate }: Shape): unknown[] {
  return [...choices, ...[...openTypes].flatMap((type) => SAMPLES[type] ?? []), ...(isDate ? [SAMPLE_DATE] : [])];
}

function converts(branch: Branch, shape: Shape, sample: unknown): boolean {
  // The user's refinements must not run at start-up, so they count as passing.
  if (mayRunAsyncCode(branch)) {
    if (sample instanceof Date ? shape.isDate : shape.fits(sample)) return false;
    return shape.openTypes.has('string') || shape.allows('boolean') || !Number.isNaN(Number(sample));
  }
  const { success, data } = branch.safeParse(sample);
  return success && typeOf(data) !== typeOf(sample);
}
