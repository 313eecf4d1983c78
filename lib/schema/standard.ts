import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { andThen } from '../support/async.js';
import type { JsonObject } from '../support/objects.js';
import { DATE_SCHEMA, FALLBACK_MARK, UNMAPPABLE_MARK, type Adapted, type Direction, type Outcome } from './types.js';

interface ValibotConversion {
  valibotSchema: { type: string; fallback?: unknown };
  valibotAction: { type: string };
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
      if ('fallback' in valibotSchema) jsonSchema[FALLBACK_MARK] = true;
      if (type === 'date') return { ...DATE_SCHEMA };
      if (type === 'loose_object') return { ...jsonSchema, additionalProperties: true };
      return errors && VALIBOT_UNMAPPABLE_TYPES.test(type) ? { [UNMAPPABLE_MARK]: type } : undefined;
    },
    overrideAction: ({ valibotAction: { type } }: ValibotConversion): JsonObject | undefined =>
      direction === 'output' && VALIBOT_TYPE_CHANGES.test(type) ? { [UNMAPPABLE_MARK]: 'transform' } : undefined,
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
    stripsUnknownKeys: false,
  };
}

function toOutcome(result: StandardSchemaV1.Result<unknown>): Outcome {
  if (!result.issues) return { value: result.value };
  const issues = Array.from(result.issues, ({ message, path = [] }) => ({
    message,
    path: Array.from(path, (step) => (typeof step === 'object' ? step.key : step) as string | number),
  }));
  return { issues };
}
