import lazy from '../support/lazy.cjs';
import { valueAt, type JsonObject } from '../support/objects.js';
import { dropFlaggedPatterns } from './portable.js';
import { hasPart, mayRunAsyncCode } from './zod-code.js';
import { checkBranchOrder } from './zod-unions.js';
import { convertZod3 } from './zod3.js';
import {
  COERCE_MARK,
  DATE_SCHEMA,
  FALLBACK_MARK,
  PREPROCESS_MARK,
  UNMAPPABLE_MARK,
  type Adapted,
  type Direction,
  type Issue,
  type Outcome,
} from './types.js';

interface ZodIssue extends Issue {
  code: string;
  /** What zod 4 would have taken for a literal or an enum. */
  values?: unknown[];
  /** The issues of each branch of a union, in zod 4 and zod 3. */
  errors?: ZodIssue[][];
  unionErrors?: { issues: ZodIssue[] }[];
}

type ZodResult = { success: true; data: unknown } | { success: false; error: { issues: ZodIssue[] } };

/** The little of zod that is used here, the same in versions 3 and 4. */
export interface ZodSchema {
  safeParse(value: unknown): ZodResult;
  safeParseAsync(value: unknown): Promise<ZodResult>;
  toJSONSchema?(options: object): JsonObject;
  meta?(): unknown;
  _zod?: { def: JsonObject & { type: string; checks?: ZodSchema[] } };
}

const UNMAPPABLE_TYPES = new Set(['bigint', 'symbol', 'map', 'set', 'nan', 'function', 'custom', 'transform', 'file']);

export function adaptZod(schema: ZodSchema, direction: Direction): Adapted {
  const json = convert(schema, direction);
  checkBranchOrder(schema, (branch) => convert(branch, 'input'));
  const validateNow = (value: unknown): Outcome => toOutcome(schema.safeParse(value), value, schema);
  const validateLater = async (value: unknown): Promise<Outcome> =>
    toOutcome(await schema.safeParseAsync(value), value, schema);
  // Trying the synchronous parse first would run an async refinement twice.
  return {
    json,
    validate: mayRunAsyncCode(schema) ? validateLater : validateNow,
    validateNow,
    stripsUnknownKeys: true,
  };
}

function convert(schema: ZodSchema, direction: Direction): JsonObject {
  const isZod4 = Boolean(schema._zod);
  const mixesVersions = (): boolean => hasPart(schema, (part) => Boolean(part._zod) !== isZod4);
  const mixed = (): Error => new Error('zod 3 and zod 4 are mixed in one schema. Build all of it from one import.');
  // zod 3's converter leaves out what it does not know. zod 4's throws, so sound schemas are spared the search.
  if (!isZod4) {
    if (mixesVersions()) throw mixed();
    return convertZod3(schema, direction);
  }
  try {
    return convertZod4(schema, direction);
  } catch (error) {
    throw mixesVersions() ? mixed() : error;
  }
}

function convertZod4(schema: ZodSchema, direction: Direction): JsonObject {
  const override = ({ zodSchema, jsonSchema }: { zodSchema: ZodSchema; jsonSchema: JsonObject }): void => {
    const { type, coerce, in: source, checks = [] } = zodSchema._zod!.def;
    const patterns = checks.map((check) => check._zod?.def.pattern);
    if (direction === 'output') dropFlaggedPatterns(jsonSchema, patterns);
    if (coerce) jsonSchema[COERCE_MARK] = true;
    if (type === 'catch') jsonSchema[FALLBACK_MARK] = true;
    if (type === 'pipe' && (source as ZodSchema)._zod!.def.type === 'transform') jsonSchema[PREPROCESS_MARK] = true;
    if (type === 'date') Object.assign(jsonSchema, DATE_SCHEMA);
    // A custom type may be given its JSON form through `.meta()`.
    else if (UNMAPPABLE_TYPES.has(type) && (type === 'file' || !jsonSchema.type)) jsonSchema[UNMAPPABLE_MARK] = type;
  };
  const options = { io: direction, unrepresentable: 'any', override };
  try {
    if (schema.toJSONSchema) return schema.toJSONSchema(options);
  } catch {
    // It does not know fields from zod/mini. Any other error is thrown again below.
  }
  return convertWithZodCore(schema, options);
}

/** zod/mini, and zod before 4.2, have no converter on the schema. */
function convertWithZodCore(schema: ZodSchema, options: object): JsonObject {
  const { toJSONSchema, globalRegistry } = lazy.zod4Core();
  // The copy of zod loaded here may have a registry of its own, so ask each schema first.
  const metadata = { get: (node: ZodSchema) => node.meta?.() ?? globalRegistry.get(node as never) };
  return toJSONSchema(schema as never, { ...options, metadata: metadata as never }) as JsonObject;
}

function toOutcome(result: ZodResult, value: unknown, schema: ZodSchema): Outcome {
  if (result.success) return { value: result.data };
  const word = (issue: ZodIssue): string => (schema._zod ? inWords(issue, value) : issue.message);
  return { issues: result.error.issues.flatMap((issue) => unfoldUnion(issue, word)) };
}

/** zod/mini has no messages unless the app loads a locale. */
function inWords(issue: ZodIssue, value: unknown): string {
  if (issue.message !== 'Invalid input' || issue.code === 'custom') return issue.message;
  const { localeError } = lazy.zod4Core().locales.en();
  return localeError({ ...issue, input: valueAt(value, issue.path) } as never) as string;
}

/** A failed union says only "Invalid input". The branch that came closest says what to change. */
function unfoldUnion(issue: ZodIssue, word: (issue: ZodIssue) => string): Issue[] {
  const branches =
    issue.errors?.map((issues) => issues.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }))) ??
    issue.unionErrors?.map((error) => error.issues);
  if (!branches?.length) return [{ path: issue.path, message: word(issue) }];
  const ofTheRightType = branches.filter((issues) => issues.every(({ path }) => path.length > issue.path.length));
  // Otherwise a model with two bad fields would be told to change `kind: 'list'` to `'delete'`.
  const wrongTags = (issues: ZodIssue[]): number =>
    issues.filter((inner) => inner.path.length === issue.path.length + 1 && isWrongLiteral(inner)).length;
  const closest = ofTheRightType.sort((a, b) => wrongTags(a) - wrongTags(b) || a.length - b.length)[0];
  if (closest) return closest.flatMap((inner) => unfoldUnion(inner, word));
  const messages = new Set(branches.flatMap((issues) => issues.slice(0, 1).map(word)));
  return [{ path: issue.path, message: [...messages].join('; or ') }];
}

function isWrongLiteral({ code, values }: ZodIssue): boolean {
  return code === 'invalid_literal' || (code === 'invalid_value' && values?.length === 1);
}
