import type { InputRequest } from '../protocol/types.js';
import { nodeCrypto } from '../support/ids.js';
import { isObject, memoize } from '../support/objects.js';

/** Each replay puts its questions again, and a form is one object for as long as its schema lives. */
const lastAskedWith = memoize((_form: object) => ({ message: undefined as unknown, digest: '' }));

/** Tells one question of `ask` from any other. */
export function digestOf(request: InputRequest): string {
  const { message, requestedSchema } = request.params ?? {};
  if (request.method !== 'elicitation/create' || !isObject(requestedSchema)) return hash(request);
  const last = lastAskedWith(requestedSchema);
  if (last.digest === '' || typeof message !== 'string' || last.message !== message) {
    last.digest = hash(request);
    last.message = message;
  }
  return last.digest;
}

function hash(request: InputRequest): string {
  return nodeCrypto().hash('sha256', JSON.stringify(request), 'base64url');
}
