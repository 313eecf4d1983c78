// Elicitation forms are a small subset of JSON Schema. What they cannot say is still checked on the answer.
import { ToolError } from '../protocol/errors.js';
import type { Revision } from '../protocol/revisions.js';
import { propertiesOf, requiredOf, subschemasOf } from '../schema/walk.js';
import { throughJson } from '../support/json.js';
import { isObject, isStringList, mapValues, omit, type JsonObject } from '../support/objects.js';

const FORMATS = new Set<unknown>(['email', 'uri', 'date', 'date-time']);

export function toForm(schema: JsonObject): JsonObject {
  if (schema.type !== 'object' || !schema.properties) {
    throw new ToolError(
      'The schema of a form must be an object with named fields, such as z.object({ name: z.string() }).',
    );
  }
  const required = requiredOf(schema);
  return {
    type: 'object',
    properties: mapValues(propertiesOf(schema), toField),
    ...(required.length > 0 && { required }),
  };
}

function toField(property: JsonObject | boolean, name: string): JsonObject {
  const schema = withoutNull(isObject(property) ? property : {});
  const field = choiceField(schema, 'oneOf') ?? plainField(schema);
  if (!field) {
    const kinds = 'strings, numbers, booleans, and one or several choices among strings';
    throw new ToolError(`A form cannot ask for the field "${name}": forms hold only ${kinds}.`);
  }
  const { title, description } = schema;
  return throughJson({ title, description, ...field, default: schema.default ?? undefined });
}

/** A form cannot send `null`, so a nullable field is asked for as its other type. */
function withoutNull(schema: JsonObject): JsonObject {
  const types = [schema.type].flat().filter((type) => type !== 'null');
  const others = subschemasOf(schema.anyOf).filter(({ type }) => type !== 'null');
  if (others.length === 1) return withoutNull({ ...others[0], ...omit(schema, 'anyOf') });
  return {
    ...schema,
    type: types.length === 1 ? types[0] : undefined,
    anyOf: schema.anyOf && others,
    enum: Array.isArray(schema.enum) ? schema.enum.filter((value) => value !== null) : undefined,
  };
}

function choiceField(schema: JsonObject, titledKeyword: 'oneOf' | 'anyOf'): JsonObject | undefined {
  const options = subschemasOf(schema.oneOf ?? schema.anyOf);
  const valuesOf = (node: JsonObject): unknown => node.enum ?? [node.const];
  const values = options.length > 0 ? options.flatMap(valuesOf) : valuesOf(schema);
  if (!isStringList(values) || values.length === 0) return undefined;
  if (!options.some(({ title }) => title) || options.length !== values.length) {
    return { type: 'string', enum: values, enumNames: schema.enumNames };
  }
  const titled = values.map((value, index) => ({ const: value, title: options[index]!.title ?? value }));
  return titledKeyword === 'oneOf' ? { type: 'string', oneOf: titled } : { anyOf: titled };
}

function plainField(schema: JsonObject): JsonObject | undefined {
  const { type, minLength, maxLength, format, items, minItems, maxItems } = schema;
  if (type === 'boolean') return { type };
  if (type === 'string') return { type, minLength, maxLength, format: FORMATS.has(format) ? format : undefined };
  if ((type === 'number' || type === 'integer') && !schema.enum) {
    const step = type === 'integer' ? 1 : 0;
    return {
      type,
      minimum: bound(schema.minimum, schema.exclusiveMinimum, step),
      maximum: bound(schema.maximum, schema.exclusiveMaximum, -step),
    };
  }
  const choices = type === 'array' && isObject(items) ? choiceField(items, 'anyOf') : undefined;
  return choices && { type, items: choices, minItems, maxItems };
}

function bound(inclusive: unknown, exclusive: unknown, step: number): unknown {
  if (typeof exclusive === 'number') return exclusive + step;
  return Math.abs(inclusive as number) === Number.MAX_SAFE_INTEGER ? undefined : inclusive;
}

/** The form as one revision's clients know forms. */
export function formFor({ forms, version }: Revision, form: JsonObject): JsonObject {
  if (forms === 'full') return form;
  const fields = propertiesOf(form) as Record<string, JsonObject>;
  if (form.$schema === undefined && Object.values(fields).every(isBasic)) return form;
  const properties = mapValues(fields, (field, name) => {
    if (field.type === 'array') {
      throw new ToolError(`The form field "${name}" is a multiple choice, which revision ${version} cannot show.`);
    }
    const options = subschemasOf(field.oneOf);
    const choices = options.length > 0 && {
      enum: options.map((option) => option.const),
      enumNames: options.map(({ title }) => title),
    };
    const unknownKeywords = field.type === 'boolean' ? ['oneOf'] : ['oneOf', 'default'];
    return { ...omit(field, ...unknownKeywords), ...choices };
  });
  return { ...omit(form, '$schema'), properties };
}

function isBasic(field: JsonObject): boolean {
  return (
    field.type !== 'array' && field.oneOf === undefined && (field.default === undefined || field.type === 'boolean')
  );
}
