// Libraries that keep undeclared keys do not say which branch of a union a value passed, so each is tried here.
import { isObject, memoize, type JsonObject } from '../support/objects.js';
import { ROOT, ajvFor } from './ajv.js';
import { DATE_MARK } from './types.js';
import { pointerTo } from './walk.js';

export type BranchTest = (branch: JsonObject, value: unknown) => boolean;

/** Tests values against the branches in `root`. Unless they are JSON, they may hold dates, and getters of a class. */
export function branchTest(root: JsonObject, isJson: boolean): BranchTest {
  const validatorOf = memoize((branch: JsonObject): ((value: unknown) => unknown) => {
    const ajv = ajvFor(isJson ? root : withAnyDates(root), { ownProperties: isJson, validateFormats: isJson });
    return ajv.getSchema(`${ROOT}#${pointerTo(branch, root)}`)!;
  });
  return (branch, value) => validatorOf(branch)(value) === true;
}

function withAnyDates(schema: JsonObject): JsonObject {
  const opened = (_key: string, node: unknown): unknown => (isObject(node) && node[DATE_MARK] ? {} : node);
  return JSON.parse(JSON.stringify(schema), opened) as JsonObject;
}
