// Each round of a call starts from the arguments as they were sent, and sealed state is bound to them.
// So user code must never hold a part of the request itself.
import type { Compiled } from '../define/compiled.js';
import type { CompiledSchema } from '../schema/compiled.js';
import { isUntyped } from '../schema/keywords.js';
import { walkSchema } from '../schema/walk.js';
import { copyJson, memoize, type JsonObject } from '../support/objects.js';

/** Parsing copies what a schema describes. What it leaves open, as `z.any()` does, is handed on as it is. */
const handsOnValues = memoize(({ json, isPlain }: CompiledSchema) => {
  // A plain schema's validator makes its own copy.
  if (isPlain) return false;
  let hasOpenPlace = false;
  walkSchema(json, (node) => (hasOpenPlace ||= isOpen(node)));
  return hasOpenPlace;
});

function isOpen(node: JsonObject): boolean {
  return node.additionalProperties === true || (node.type === 'array' && !node.items) || isUntyped(node);
}

/** `given`, or a copy if the parsed arguments would share objects with it. */
export function safeToParse({ input }: Compiled, given: JsonObject): JsonObject {
  return input && handsOnValues(input) ? copyJson(given) : given;
}
