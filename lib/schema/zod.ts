import lazy from '../support/lazy.cjs';
import { isObject, type JsonObject } from '../support/objects.js';
import { DATE_SCHEMA, UNMAPPABLE_MARK, type Adapted, type Direction, type Issue, type Outcome } from './types.js';

interface ZodIssue extends Issue {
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
  _zod?: { def: JsonObject & { type: string } };
}

const UNMAPPABLE_TYPES = new Set(['bigint', 'symbol', 'map', 'set', 'nan', 'function', 'custom', 'transform', 'file']);
const UNMAPPABLE_ZOD3_TYPES = new Set(['ZodBigInt', 'ZodSymbol', 'ZodMap', 'ZodSet', 'ZodNaN', 'ZodFunction']);
const CHECKS_WITH_USER_CODE = new Set<unknown>(['custom', 'property', 'properties']);

export function adaptZod(schema: ZodSchema, direction: Direction): Adapted {
  const { json, runsUserCode } = schema._zod ? convertZod4(schema, direction) : convertZod3(schema, direction);
  const validateNow = (value: unknown): Outcome => toOutcome(schema.safeParse(value));
  // Trying the synchronous parse first would run an async refinement twice.
  const validate = runsUserCode ? (value: unknown) => schema.safeParseAsync(value).then(toOutcome) : validateNow;
  return { json, validate, validateNow, stripsUnknownKeys: true };
}

interface Converted {
  json: JsonObject;
  runsUserCode: boolean;
}

function convertZod4(schema: ZodSchema, direction: Direction): Converted {
  let runsUserCode = false;
  const override = ({ zodSchema, jsonSchema }: { zodSchema: ZodSchema; jsonSchema: JsonObject }): void => {
    const { type, checks = [] } = zodSchema._zod!.def;
    const isCustom = (check: ZodSchema): boolean => CHECKS_WITH_USER_CODE.has(check._zod?.def.check);
    runsUserCode ||=
      type === 'pipe' || type === 'promise' || type === 'custom' || (checks as ZodSchema[]).some(isCustom);
    if (type === 'date') Object.assign(jsonSchema, DATE_SCHEMA);
    // A custom type may be given its JSON form through `.meta()`.
    else if (UNMAPPABLE_TYPES.has(type) && (type === 'file' || !jsonSchema.type)) jsonSchema[UNMAPPABLE_MARK] = type;
  };
  const options = { io: direction, unrepresentable: 'any', override };
  const json = schema.toJSONSchema ? schema.toJSONSchema(options) : convertWithZodCore(schema, options);
  return { json, runsUserCode };
}

/** zod/mini, and zod before 4.2, have no converter on the schema. */
function convertWithZodCore(schema: ZodSchema, options: object): JsonObject {
  const { toJSONSchema, globalRegistry } = lazy.zod4Core();
  // The copy of zod loaded here may have a registry of its own, so ask each schema first.
  const metadata = { get: (node: ZodSchema) => node.meta?.() ?? globalRegistry.get(node as never) };
  return toJSONSchema(schema as never, { ...options, metadata: metadata as never }) as JsonObject;
}

function convertZod3(schema: ZodSchema, direction: Direction): Converted {
  const { zodToJsonSchema, ignoreOverride } = lazy.zod3Converter();
  let runsUserCode = false;
  const json = zodToJsonSchema(schema as never, {
    pipeStrategy: direction,
    removeAdditionalStrategy: 'strict',
    strictUnions: true,
    override(definition) {
      const { typeName, description, effect } = definition as JsonObject & { typeName: string };
      runsUserCode ||= typeName === 'ZodEffects' || typeName === 'ZodPipeline' || typeName === 'ZodPromise';
      if (typeName === 'ZodDate') return { ...DATE_SCHEMA, description } as never;
      const hidesItsType = direction === 'output' && isObject(effect) && effect.type === 'transform';
      if (!hidesItsType && !UNMAPPABLE_ZOD3_TYPES.has(typeName)) return ignoreOverride;
      return { [UNMAPPABLE_MARK]: hidesItsType ? 'transform' : typeName.slice(3).toLowerCase() } as never;
    },
  });
  return { json: json as JsonObject, runsUserCode };
}

function toOutcome(result: ZodResult): Outcome {
  return result.success ? { value: result.data } : { issues: result.error.issues.flatMap(unfoldUnion) };
}

/** A failed union says only "Invalid input". The branch that came closest says what to change. */
function unfoldUnion(issue: ZodIssue): Issue[] {
  const branches =
    issue.errors?.map((issues) => issues.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }))) ??
    issue.unionErrors?.map((error) => error.issues);
  if (!branches?.length) return [issue];
  const ofTheRightType = branches.filter((issues) => issues.every(({ path }) => path.length > issue.path.length));
  const closest = ofTheRightType.sort((a, b) => a.length - b.length)[0];
  if (closest) return closest.flatMap(unfoldUnion);
  const messages = new Set(branches.flatMap((issues) => issues[0]?.message ?? []));
  return [{ path: issue.path, message: [...messages].join('; or ') }];
}
