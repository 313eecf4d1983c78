import type { ErrorObject, ValidateFunction } from 'ajv';
import { copyJson, type JsonObject } from '../support/objects.js';
import { ROOT, ajvFor } from './ajv.js';
import type { Adapted, Direction, Issue, Outcome } from './types.js';
import { splitPointer } from './walk.js';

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
  return ajvFor(json, { allErrors, useDefaults: true, ownProperties: true }).getSchema(ROOT)!;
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
