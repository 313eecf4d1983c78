import { Shape } from '../../lib/schema/shape.js';
import { isObject, type JsonObject } from '../../lib/support/objects.js';
import { ConfigError } from '../../lib/support/rules.js';

/** Arguments from `--args` and `key=value` pairs. Without a schema, every value is a string. */
export function parseArguments(json: string | undefined, pairs: string[], schema?: JsonObject): JsonObject {
  const base = json === undefined ? {} : jsonOrText(json);
  if (!isObject(base)) throw new ConfigError(`--args must be a JSON object, such as '{"id":"7"}'.`);
  const shape = schema && new Shape(schema);
  const entries = pairs.map((pair) => {
    const [, key, text] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new ConfigError(`Write the argument "${pair}" as key=value.`);
    // So that `id=007` or `title=true` stays what was typed.
    return [key, !shape || takesText(shape.child(key), text!) ? text : jsonOrText(text!)] as const;
  });
  return { ...base, ...Object.fromEntries(entries) };
}

function takesText(field: Shape, text: string): boolean {
  return field.types !== undefined && field.fits(text);
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
