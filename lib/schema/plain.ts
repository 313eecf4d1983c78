import type { Ajv, ErrorObject, ValidateFunction } from 'ajv';
import type { LRUCache } from 'lru-cache';
import lazy from '../support/lazy.cjs';
import { copyJson, omit, type JsonObject } from '../support/objects.js';
import type { Adapted, Direction, Issue, Outcome } from './types.js';
import { splitPointer } from './walk.js';

// Strict mode would refuse extension keywords such as `x-mcp-header`.
const AJV_OPTIONS = { strict: false, useDefaults: true, ownProperties: true, logger: false } as const;

// Repositories may build their schemas anew for each request, so validators are kept by text, not by identity.
let validators: LRUCache<string, ValidateFunction> | undefined;
const metaValidators = new Map<string, Ajv>();

export function adaptPlain(json: JsonObject, direction: Direction): Adapted {
  function run(check: ValidateFunction, given: unknown): Outcome {
    // ajv fills in defaults in place, and the request must stay as it was sent.
    const value = direction === 'input' ? copyJson(given) : given;
    return check(value) ? { value } : { issues: check.errors!.map(toIssue) };
  }
  const checkAll = validatorFor(json, true);
  return {
    json,
    stripsUnknownKeys: false,
    validate: (value) => run(checkAll, value),
    validateBriefly: (value) => run(validatorFor(json, false), value),
  };
}

function validatorFor(json: JsonObject, allErrors: boolean): ValidateFunction {
  validators ??= new (lazy.lruCache())({ max: 1000 });
  const key = `${allErrors} ${JSON.stringify(json)}`;
  let validator = validators.get(key);
  if (!validator) validators.set(key, (validator = compile(json, allErrors)));
  return validator;
}

function compile(json: JsonObject, allErrors: boolean): ValidateFunction {
  const dialect = typeof json.$schema === 'string' ? json.$schema : '2020-12';
  if (!/2020-12|draft-07/.test(dialect)) {
    throw new Error(`the dialect ${dialect} is not supported. Use JSON Schema 2020-12 or draft-07.`);
  }
  const Compiler = dialect.includes('2020-12') ? lazy.ajv2020() : lazy.ajvDraft7();
  // With `$async`, ajv's verdict would be a promise, which reads as a pass.
  const schema = omit(json, '$schema', '$async');

  if (!metaValidators.has(Compiler.name)) metaValidators.set(Compiler.name, new Compiler({ strict: false }));
  void metaValidators.get(Compiler.name)!.validateSchema(schema, true);

  // An instance keeps all it ever compiled, so each schema gets one that is dropped with it.
  const ajv = new Compiler({ ...AJV_OPTIONS, allErrors, code: { regExp }, meta: false, validateSchema: false });
  return lazy.ajvFormats()(ajv).compile(schema);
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

function toIssue({ instancePath, message = 'is not valid', params }: ErrorObject): Issue {
  const path = splitPointer(instancePath).map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  const { missingProperty, additionalProperty, unevaluatedProperty, allowedValue, allowedValues } =
    params as JsonObject;
  if (typeof missingProperty === 'string') return { path: [...path, missingProperty], message };
  const stray = additionalProperty ?? unevaluatedProperty;
  if (typeof stray === 'string') return { path: [...path, stray], message: 'is not a known field. Leave it out.' };
  const allowed = allowedValues ?? allowedValue;
  return { path, message: allowed === undefined ? message : `${message}: ${JSON.stringify(allowed)}` };
}
