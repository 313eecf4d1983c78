import lazy from '../support/lazy.cjs';
import { omit, type JsonObject } from '../support/objects.js';
import { dropFlaggedPatterns } from './portable.js';
import { COERCE_MARK, DATE_SCHEMA, FALLBACK_MARK, PREPROCESS_MARK, UNMAPPABLE_MARK, type Direction } from './types.js';
import { hasPart, mayRunAsyncCode } from './zod-code.js';

interface Zod3Schema {
  isOptional: () => boolean;
  _def: Zod3Definition;
}

interface Zod3Definition extends Partial<Record<'schema' | 'in' | 'innerType' | 'type', Zod3Schema>> {
  typeName: string;
  description?: string;
  effect?: { type: string };
  coerce?: boolean;
  checks?: { regex?: RegExp }[];
  unknownKeys?: string;
  options?: Zod3Schema[];
  getter?: () => Zod3Schema;
  shape?: () => Record<string, Zod3Schema>;
}

const UNMAPPABLE_TYPES = new Set(['ZodBigInt', 'ZodSymbol', 'ZodMap', 'ZodSet', 'ZodNaN', 'ZodFunction']);
const COERCE_FROM_NOTHING = new Set<unknown>(['ZodString', 'ZodBoolean']);
const ANYTHING_TYPES = new Set(['ZodAny', 'ZodUnknown']);
const OPTIONAL_TYPES = new Set(['ZodOptional', 'ZodDefault', 'ZodCatch']);

export function convertZod3(schema: object, direction: Direction): JsonObject {
  const { zodToJsonSchema, ignoreOverride } = lazy.zod3Converter();
  const originals = new Map<Zod3Schema, Zod3Schema['isOptional']>();

  // The converter asks each field `isOptional()`, which parses `undefined`.
  function shield(field: Zod3Schema): void {
    if (originals.has(field) || canBeAsked(field)) return;
    originals.set(field, field.isOptional);
    field.isOptional = () => looksOptional(field);
  }

  function override(definition: Zod3Definition): unknown {
    const { typeName, description, effect, shape, options } = definition;
    Object.values(shape?.() ?? {}).forEach(shield);
    if (typeName === 'ZodDate') return postProcess({ ...DATE_SCHEMA, description }, definition);
    // The converter would leave out the branch that takes anything.
    if (options?.some(({ _def }) => ANYTHING_TYPES.has(_def.typeName))) return description ? { description } : {};
    if (direction === 'output' && effect?.type === 'transform') {
      return { [UNMAPPABLE_MARK]: 'transform' };
    }
    return UNMAPPABLE_TYPES.has(typeName) ? { [UNMAPPABLE_MARK]: typeName.slice(3).toLowerCase() } : ignoreOverride;
  }

  function finish(node: JsonObject | undefined, definition: Zod3Definition): JsonObject | undefined {
    const patterns = definition.checks?.map(({ regex }) => regex) ?? [];
    if (node && direction === 'output') dropFlaggedPatterns(node, patterns);
    return postProcess(node, definition);
  }

  try {
    return zodToJsonSchema(
      schema as never,
      { pipeStrategy: direction, strictUnions: true, override, postProcess: finish } as object,
    ) as JsonObject;
  } finally {
    for (const [field, isOptional] of originals) field.isOptional = isOptional;
  }
}

function postProcess(node: JsonObject | undefined, definition: Zod3Definition): JsonObject | undefined {
  if (!node) return undefined;
  const { typeName, effect, innerType, options, unknownKeys } = definition;
  // The converter folds a nullable or a union of bare types into one node, without visiting them.
  const folded = node.type ? (options ?? (innerType ? [innerType] : [])) : [];
  if (typeName === 'ZodCatch') return { ...node, [FALLBACK_MARK]: true };
  if (definition.coerce || folded.some(({ _def }) => _def.coerce)) return { ...node, [COERCE_MARK]: true };
  if (effect?.type === 'preprocess') return { ...node, [PREPROCESS_MARK]: true };
  // An object that strips unknown keys neither refuses nor keeps them.
  return unknownKeys === 'strip' && node.additionalProperties === false ? omit(node, 'additionalProperties') : node;
}

/** Parsing would run the user's refinements and leave their promises behind, or pass by coercing `undefined`. */
function canBeAsked(field: Zod3Schema): boolean {
  return (
    !mayRunAsyncCode(field) &&
    !hasPart(field, (_, { coerce, typeName }) => coerce === true && COERCE_FROM_NOTHING.has(typeName))
  );
}

function looksOptional(field: Zod3Schema): boolean {
  if (canBeAsked(field)) return field.isOptional();
  const { _def: definition } = field;
  if (OPTIONAL_TYPES.has(definition.typeName)) return true;
  const branded = definition.typeName === 'ZodBranded' ? definition.type : undefined;
  const inner = definition.schema ?? definition.in ?? definition.innerType ?? branded ?? definition.getter?.();
  return (inner ? [inner] : (definition.options ?? [])).some(looksOptional);
}
