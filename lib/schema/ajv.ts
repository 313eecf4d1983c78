import type { Ajv, Options } from 'ajv';
import type { LRUCache } from 'lru-cache';
import lazy from '../support/lazy.cjs';
import { omit, type JsonObject } from '../support/objects.js';

// Strict mode would refuse extension keywords such as `x-mcp-header`.
const OPTIONS = { strict: false, logger: false, meta: false, validateSchema: false, code: { regExp } } as const;

/** The name under which an instance holds its schema. */
export const ROOT = 'root';

// Repositories may build their schemas anew for each request, so instances are kept by text, not by identity.
let instances: LRUCache<string, Ajv> | undefined;
const metaValidators = new Map<string, Ajv>();

/** An instance that holds `json` as `ROOT`. Each schema gets its own, because an instance keeps all it ever compiled. */
export function ajvFor(json: JsonObject, options: Options): Ajv {
  instances ??= new (lazy.lruCache())({ max: 1000 });
  const key = JSON.stringify([options, json]);
  let ajv = instances.get(key);
  if (!ajv) instances.set(key, (ajv = create(json, options)));
  return ajv;
}

function create(json: JsonObject, options: Options): Ajv {
  const dialect = typeof json.$schema === 'string' ? json.$schema : '2020-12';
  if (!/2020-12|draft-07/.test(dialect)) {
    throw new Error(`the dialect ${dialect} is not supported. Use JSON Schema 2020-12 or draft-07.`);
  }
  const Compiler = dialect.includes('2020-12') ? lazy.ajv2020() : lazy.ajvDraft7();
  // With `$async`, ajv's verdict would be a promise, which reads as a pass.
  const schema = omit(json, '$schema', '$async');

  if (!metaValidators.has(Compiler.name)) metaValidators.set(Compiler.name, new Compiler({ strict: false }));
  void metaValidators.get(Compiler.name)!.validateSchema(schema, true);

  return lazy
    .ajvFormats()(new Compiler({ ...OPTIONS, ...options }))
    .addSchema(schema, ROOT);
}

/** Patterns from other languages often escape too much (`\_`, `\-`), which only the `u` flag refuses. */
function regExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch (error) {
    // Without the flag, `\p{L}` or Python's `\A` would silently match a plain letter.
    if (/\\([^\W\dbBdDfnrsStuvwWx_]|u\{)/.test(pattern.replaceAll('\\\\', ''))) throw error;
    return new RegExp(pattern);
  }
}
regExp.code = 'new RegExp';
