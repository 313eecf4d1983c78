// Libraries that keep undeclared keys do not say which branch of a union a value passed, so each is tried here.
import type { Ajv } from 'ajv';
import { isObject, memoize, type JsonObject } from '../support/objects.js';
import { ROOT, ajvFor } from './ajv.js';
import { namesKeys } from './keywords.js';
import { DATE_MARK } from './types.js';
import { mapSubschemas, mentions, pointerTo, propertiesOf } from './walk.js';

export type BranchTest = (branch: JsonObject, value: unknown) => boolean;

/** A library reads the getters of a class, has formats of its own, and measures text in UTF-16. */
const AS_A_LIBRARY = { ownProperties: false, validateFormats: false, unicode: false };

/** Tests values against the branches in `root`, which the user wrote if it `isPlain`, and otherwise a library. */
export function branchTest(root: JsonObject, isPlain: boolean): BranchTest {
  const ajvOf = memoize((schema: JsonObject): Ajv | null => {
    // Such a reference depends on the way to a branch, so no branch can be judged alone.
    if (mentions(schema, '$dynamicRef')) return null;
    return isPlain ? ajvFor(schema, { ownProperties: true }) : ajvFor(forLiveValues(schema), AS_A_LIBRARY);
  });
  const validatorOf = memoize((branch: JsonObject): ((value: unknown) => unknown) => {
    const ajv = ajvOf(root);
    return ajv ? ajv.getSchema(`${ROOT}#${pointerTo(branch, root)}`)! : () => true;
  });
  return (branch, value) => validatorOf(branch)(value) === true;
}

/** A library's schema for values that are not JSON yet: a date is an object, and so is an array. */
function forLiveValues(schema: JsonObject): JsonObject {
  if (schema[DATE_MARK]) return { type: 'object' };
  const node = mapSubschemas(schema, forLiveValues);
  if (!namesKeys(node)) return node.type === 'object' ? { ...node, type: ['object', 'array'] } : node;
  // A wrong branch must fail before it recurses, or the time doubles with each level.
  const rank = ([, field]: [string, unknown]): number => Number(isObject(field) && mentions(field, '$ref'));
  const fields = Object.entries(propertiesOf(node)).sort((a, b) => rank(a) - rank(b));
  return { ...node, properties: Object.fromEntries(fields) };
}
