import lazy from '../support/lazy.cjs';
import { isObject, omit, type JsonObject } from '../support/objects.js';
import { DATE_SCHEMA, UNMAPPABLE_MARK, type Direction } from './types.js';
import { mayRunAsyncCode } from './zod-code.js';

interface Zod3Schema {
  isOptional: () => boolean;
  _def: Zod3Definition;
}

interface Zod3Definition extends Partial<Record<'schema' | 'in' | 'innerType' | 'type', Zod3Schema>> {
  typeName: string;
  description?: string;
  effect?: unknown;
  unknownKeys?: string;
  options?: Zod3Schema[];
  getter?: () => Zod3Schema;
  shape?: () => Record<string, Zod3Schema>;
}

const UNMAPPABLE_TYPES = new Set(['ZodBigInt', 'ZodSymbol', 'ZodMap', 'ZodSet', 'ZodNaN', 'ZodFunction']);
const OPTIONAL_TYPES = new Set(['ZodOptional', 'ZodDefault', 'ZodCatch']);

export function convertZod3(schema: object, direction: Direction): JsonObject {
  const { zodToJsonSchema, ignoreOverride } = lazy.zod3Converter();
  const originals = new Map<Zod3Schema, Zod3Schema['isOptional']>();

  // The converter asks each field `isOptional()`, which would run the user's refinements and leave their promises behind.
  function shield(field: Zod3Schema): void {
    if (originals.has(field) || !mayRunAsyncCode(field)) return;
    originals.set(field, field.isOptional);
    field.isOptional = () => looksOptional(field);
  }

  function override({ typeName, description, effect, shape }: Zod3Definition): unknown {
    Object.values(shape?.() ?? {}).forEach(shield);
    if (typeName === 'ZodDate') return { ...DATE_SCHEMA, description };
    if (direction === 'output' && isObject(effect) && effect.type === 'transform') {
      return { [UNMAPPABLE_MARK]: 'transform' };
    }
    return UNMAPPABLE_TYPES.has(typeName) ? { [UNMAPPABLE_MARK]: typeName.slice(3).toLowerCase() } : ignoreOverride;
  }

  try {
    return zodToJsonSchema(
      schema as never,
      { pipeStrategy: direction, strictUnions: true, override, postProcess } as object,
    ) as JsonObject;
  } finally {
    for (const [field, isOptional] of originals) field.isOptional = isOptional;
  }
}

/** An object that strips unknown keys neither refuses nor keeps them. */
function postProcess(node: JsonObject | undefined, { unknownKeys }: Zod3Definition): JsonObject | undefined {
  return unknownKeys === 'strip' && node?.additionalProperties === false ? omit(node, 'additionalProperties') : node;
}

function looksOptional(field: Zod3Schema): boolean {
  if (!mayRunAsyncCode(field)) return field.isOptional();
  const { _def: definition } = field;
  if (OPTIONAL_TYPES.has(definition.typeName)) return true;
  const branded = definition.typeName === 'ZodBranded' ? definition.type : undefined;
  const inner = definition.schema ?? definition.in ?? definition.innerType ?? branded ?? definition.getter?.();
  return (inner ? [inner] : (definition.options ?? [])).some(looksOptional);
}
