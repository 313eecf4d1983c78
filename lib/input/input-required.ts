import type { FormQuestion, UrlQuestion } from '../define/context.js';
import type { InputRequest, SamplingParams } from '../protocol/types.js';
import { compileSchema } from '../schema/compiled.js';
import type { Schema } from '../schema/types.js';
import { memoize } from '../support/objects.js';
import { toForm } from './forms.js';

// A symbol, because JSON cannot hold one: data fetched from elsewhere can never pose as a request for input.
const BRAND: unique symbol = Symbol.for('plain-mcp.inputRequired');

const formOf = memoize((schema: Schema) => toForm(compileSchema(schema, 'input').json));

/** What a handler needs before it can go on. */
export interface InputRequiredOptions {
  /** Questions by key, from the builders on `inputRequired` or in the protocol's own form. */
  inputRequests?: Readonly<Record<string, InputRequest>>;
  /** Any JSON value. It is sealed, and comes back as `ctx.requestState`. */
  requestState?: unknown;
}

/** A handler's request for input, made by `inputRequired`. */
export interface InputRequired extends InputRequiredOptions {
  readonly [BRAND]: true;
}

/**
 * Return this from a handler to ask the client. The handler is called again, with the answers in `ctx.inputResponse`.
 *
 * @example
 * const answer = ctx.inputResponse('who', schema);
 * if (!answer) return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', schema }) } });
 */
export function inputRequired({ inputRequests, requestState }: InputRequiredOptions): InputRequired {
  if (Object.keys(inputRequests ?? {}).length === 0 && requestState === undefined) {
    throw new TypeError('inputRequired needs "inputRequests", "requestState" or both.');
  }
  return { inputRequests, requestState, [BRAND]: true };
}

/** A form for the user to fill in. */
inputRequired.elicit = ({ message, schema }: FormQuestion): InputRequest => ({
  method: 'elicitation/create',
  params: { mode: 'form', message, requestedSchema: formOf(schema) },
});

/** A page for the user to open. */
inputRequired.elicitUrl = ({ message, url }: UrlQuestion): InputRequest => ({
  method: 'elicitation/create',
  params: { mode: 'url', message, url },
});

/** A completion from the client's model. */
inputRequired.sample = (params: SamplingParams): InputRequest => ({
  method: 'sampling/createMessage',
  params: { ...params },
});

/** The client's roots. */
inputRequired.roots = (): InputRequest => ({ method: 'roots/list', params: {} });

export function isInputRequired(value: unknown): value is InputRequired {
  return typeof value === 'object' && value !== null && BRAND in value;
}
