import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { MaybePromise } from '../support/async.js';
import type { JsonObject } from '../support/objects.js';

/** A plain JSON Schema. It is advertised as written. */
// oxlint-disable-next-line typescript/no-explicit-any -- only `any` admits the interfaces that other libraries declare
export type JsonSchema = { readonly [keyword: string]: any };

/** A zod 4 or zod 3 schema, any Standard Schema that can give JSON Schema, or a plain JSON Schema. */
export type Schema = StandardSchemaV1 | JsonSchema;

/** The type that a schema gives after parsing. */
export type Parsed<S, Otherwise = JsonObject> = S extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<S>
  : Otherwise;

/** The type that a schema takes. */
export type Unparsed<S> = S extends StandardSchemaV1 ? StandardSchemaV1.InferInput<S> : unknown;

export type Path = readonly (string | number)[];

export interface Issue {
  path: Path;
  message: string;
}

export interface Failure {
  issues: Issue[];
  /** Checking stopped early, so there may be other issues. */
  isPartial?: boolean;
}

export type Outcome = { value: unknown; issues?: undefined } | Failure;

/** Whether a schema describes what the server takes or what it gives. */
export type Direction = 'input' | 'output';

/** One schema, in the terms that every schema library is reduced to. */
export interface Adapted {
  json: JsonObject;
  validate: (value: unknown) => MaybePromise<Outcome>;
  /** For callers that cannot wait, where `validate` only goes asynchronous to be safe. */
  validateNow?: (value: unknown) => Outcome;
  /** For a library that can stop at the first issue. */
  validateBriefly?: (value: unknown) => Outcome;
  /** The library removes unknown keys itself, unless the schema says to keep them. */
  stripsUnknownKeys: boolean;
}

/** Marks a field that is a `Date` to its schema and a string on the wire. Marks are never advertised. */
export const DATE_MARK = 'x-plain-mcp-date';
export const DATE_SCHEMA = { type: 'string', format: 'date-time', [DATE_MARK]: true } as const;

/** Marks a field whose library would convert any value to its type: `"false"` to `true`, `null` to 0. */
export const COERCE_MARK = 'x-plain-mcp-coerce';

/** Marks a field that takes a fallback in place of a bad value, so validation never fails there. */
export const FALLBACK_MARK = 'x-plain-mcp-fallback';

/** Marks a field that the user's code reads first, so it may take more than is advertised. */
export const PREPROCESS_MARK = 'x-plain-mcp-preprocess';

/** Marks a field whose type JSON cannot carry, with the name of that type. */
export const UNMAPPABLE_MARK = 'x-plain-mcp-unmappable';

export function formatPath(path: Path): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index === 0 ? key : `.${key}`)).join('');
}
