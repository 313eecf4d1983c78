import { nameLimit } from '../config/limits.js';
import type { Call } from '../dispatch/call.js';
import { invalidParams } from '../protocol/errors.js';
import { isObject, type JsonObject } from '../support/objects.js';

export function stringParam(parent: JsonObject, key: string, path = key): string {
  const value = parent[key];
  if (typeof value !== 'string') throw invalidParams(`params.${path} must be a string.`);
  return value;
}

export function objectParam(parent: JsonObject, key: string): JsonObject {
  const value = parent[key];
  if (!isObject(value)) throw invalidParams(`params.${key} must be an object.`);
  return value;
}

export function checkUri({ core }: Call, uri: string): string {
  const { limits } = core.settings;
  if (uri.length > limits.uriLength) throw invalidParams(`The URI is longer than ${nameLimit(limits, 'uriLength')}.`);
  return uri;
}

export function uriParam(call: Call): string {
  return checkUri(call, stringParam(call.params, 'uri'));
}
