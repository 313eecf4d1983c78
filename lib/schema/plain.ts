import type { Ajv, ErrorObject, ValidateFunction } from 'ajv';
import type { LRUCache } from 'lru-cache';
import lazy from '../support/lazy.cjs';
import { copyJson, omit, type JsonObject } from '../support/objects.js';
import type { Adapted, Direction, Issue } from './types.js';
import { splitPointer } from './walk.js';

// Strict mode would refuse extension keywords such as `x-mcp-header`.
const AJV_OPTIONS = { strict: false, allErrors: true, useDefaults: true, ownProperties: true, logger: false } as const;

// Repositories may build their schemas anew for each request, so validators are kept by text, not by identity.
let validators: LRUCache<string, ValidateFunction> | undefined;
const metaValidators = new Map<string, Ajv>();

export function adaptPlain(json: JsonObject, direction: Direction): Adapted {
  const check = validatorFor(json);
  return {
    json,
    stripsUnknownKeys: false,
    validate(given) {
      // ajv fills in defaults in place, and the request must stay as it was sent.
      const value = direction === 'input' ? copyJson(given) : given;
      return check(value) ? { value } : { issues: check.errors!.map(toIssue) };
    },
  };
}

function validatorFor(json: JsonObject): ValidateFunction {
  validators ??= new (lazy.lruCache())({ max: 1000 });
  const text = JSON.stringify(json);
  let validator = validators.get(text);
  if (!validator) validators.set(text, (validator = compile(json)));
  return validator;
}

function compile(json: JsonObject): ValidateFunction {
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
  const ajv = new Compiler({ ...AJV_OPTIONS, meta: false, validateSchema: false });
  return lazy.ajvFormats()(ajv).compile(schema);
}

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
