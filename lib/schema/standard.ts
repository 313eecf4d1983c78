import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { andThen } from '../support/async.js';
import { isObject, type JsonObject } from '../support/objects.js';
import { dropFlaggedPatterns } from './portable.js';
import { DATE_SCHEMA, FALLBACK_MARK, UNMAPPABLE_MARK, type Adapted, type Direction, type Outcome } from './types.js';
import { propertiesOf } from './walk.js';

interface ValibotSchema extends Partial<Record<'wrapped' | 'item' | 'value', ValibotSchema>> {
  type: string;
  entries?: Record<string, ValibotSchema>;
}

interface ValibotConversion {
  valibotSchema: ValibotSchema;
  valibotAction: { type: string; requirement?: unknown };
  jsonSchema: JsonObject;
  errors?: unknown[];
}

interface ArktypeFallback {
  code: string;
  base: JsonObject;
  domain?: string;
}

const VALIBOT_UNMAPPABLE_TYPES = /^(bigint|symbol|map|set|blob|file|function)$/;
const VALIBOT_TYPE_CHANGES =
  /^((raw_)?transform|(parse|stringify)_json|to_(number|string|boolean|date|bigint)|(map|reduce)_items|find_item)$/;

/** Each library's own way to hand over dates, to mark other types that JSON lacks, and to pass over custom checks. */
const LIBRARY_OPTIONS: Record<string, (direction: Direction) => JsonObject> = {
  valibot: (direction) => ({
    errorMode: 'ignore',
    overrideSchema({ valibotSchema, jsonSchema, errors }: ValibotConversion): JsonObject | undefined {
      const { type } = valibotSchema;
      markFallbacks(valibotSchema, jsonSchema);
      if (type === 'date') return { ...jsonSchema, ...DATE_SCHEMA };
      if (type === 'loose_object') return { ...jsonSchema, additionalProperties: true };
      return errors && VALIBOT_UNMAPPABLE_TYPES.test(type) ? { [UNMAPPABLE_MARK]: type } : undefined;
    },
    overrideAction({ valibotAction: { type, requirement }, jsonSchema }: ValibotConversion): JsonObject | undefined {
      if (direction === 'input') return undefined;
      if (VALIBOT_TYPE_CHANGES.test(type)) return { [UNMAPPABLE_MARK]: 'transform' };
      dropFlaggedPatterns(jsonSchema, [requirement]);
      return undefined;
    },
  }),
  arktype: () => ({
    fallback: {
      date: (): JsonObject => ({ ...DATE_SCHEMA }),
      predicate: ({ base }: ArktypeFallback): JsonObject => base,
      default: ({ code, domain }: ArktypeFallback): JsonObject => ({ [UNMAPPABLE_MARK]: domain ?? `"${code}"` }),
    },
  }),
};

export function adaptStandard(schema: StandardSchemaV1, direction: Direction): Adapted {
  const standard = schema['~standard'] as StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props>;
  if (!standard.jsonSchema) {
    const fix =
      standard.vendor === 'valibot'
        ? 'Wrap it in toStandardJsonSchema() from @valibot/to-json-schema.'
        : 'Use a library that implements Standard JSON Schema, or a plain JSON Schema.';
    throw new Error(`this ${standard.vendor} schema cannot give its JSON Schema. ${fix}`);
  }
  return {
    json: standard.jsonSchema[direction]({
      target: 'draft-2020-12',
      libraryOptions: LIBRARY_OPTIONS[standard.vendor]?.(direction),
    }),
    validate: (value) => andThen(standard.validate(value), toOutcome),
    stripsUnknownKeys: standard.vendor === 'valibot',
  };
}

/** The converter never shows a fallback around a pipe, so that one is marked from the schema that holds it. */
function markFallbacks(schema: ValibotSchema, json: JsonObject): void {
  const fields = Object.entries(schema.entries ?? {}).map(([key, entry]) => [entry, propertiesOf(json)[key]]);
  const places = [
    [schema, json],
    [schema.wrapped, json],
    [schema.item, json.items],
    [schema.value, json.additionalProperties],
    ...fields,
  ];
  for (const [part, node] of places) {
    if (isObject(part) && 'fallback' in part && isObject(node)) node[FALLBACK_MARK] = true;
  }
}

function toOutcome(result: StandardSchemaV1.Result<unknown>): Outcome {
  if (!result.issues) return { value: result.value };
  const issues = Array.from(result.issues, ({ message, path = [] }) => ({
    message,
    path: Array.from(path, (step) => (typeof step === 'object' ? step.key : step) as string | number),
  }));
  return { issues };
}
