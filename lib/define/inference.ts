// The shapes that the define* functions take, from which argument and answer types are inferred.
import type { InputRequired } from '../input/input-required.js';
import type { CapabilityName } from '../protocol/capabilities.js';
import type { ClientCapabilities, ToolResult } from '../protocol/types.js';
import type { ExplicitResult } from '../results/helpers.js';
import type { Parsed, Unparsed } from '../schema/types.js';
import type { Awaitable } from '../support/async.js';
import type { AskContext, Context, Notifier, SessionHandle } from './context.js';
import type { Completer } from './types.js';

type SessionOf<NeedsSession> = NeedsSession extends true ? { readonly session: SessionHandle } : unknown;

export type InferredKeys<Input, Args, Answers, Returned, NeedsSession extends boolean> = TypedKeys<
  Input,
  Args,
  Answers,
  Returned,
  NeedsSession
> &
  NoInfer<InputRequired extends Returned ? unknown : AsksOrNamesNoCapability>;

/** Capabilities by name are for asking, so they need an `ask`, a session, or a handler that returns `inputRequired`. */
type AsksOrNamesNoCapability =
  | { ask: object }
  | { needsSession: true }
  | { requiredCapabilities?: ClientCapabilities & { length?: 'Nothing here asks. Add "ask", or remove this list.' } };

type Literal = '' | 0 | boolean | [] | Literal[] | { [key: string]: Literal };

/** Always `never`. Until `T` is known, it makes the compiler keep the literals and tuples that `output` may want. */
type KeepLiterals<T> = [T] extends [unknown] ? never : Literal;

interface TypedKeys<Input, Args, Answers, Returned, NeedsSession extends boolean> {
  /** The schema of the arguments: zod, another Standard Schema, or plain JSON Schema. */
  input?: Input;
  /** The handler uses `ctx.session`. Callers without a session neither see nor reach the definition. */
  needsSession?: NeedsSession;
  /** What the client must have declared, checked before anything runs. An object can name extensions. */
  requiredCapabilities?: readonly CapabilityName[] | ClientCapabilities;
  /** Gathers input from the client. It is replayed, so side effects belong in `handler`. */
  ask?: (args: Args, ctx: AskContext & SessionOf<NeedsSession>) => Answers;
  /** Does the work. `notify` needs `streaming: true`. */
  handler: (
    args: Args,
    ctx: Context<Awaited<Answers>> & SessionOf<NeedsSession>,
    notify: Notifier,
  ) => Awaitable<Returned | KeepLiterals<Input>>;
}

export interface Completions<Args> {
  /** Suggestions for each argument. Enums complete by themselves. */
  complete?: { [Name in keyof Args]?: Completer };
}

export type Arguments<Input, Otherwise = Record<never, never>> = [Input] extends [undefined]
  ? Otherwise
  : Parsed<Input>;

export type ToolReturn<Output> = [Output] extends [undefined]
  ? unknown
  : | Unparsed<Output>
    | InputRequired
    | ExplicitResult
    | (ToolResult<Unparsed<Output>> & ({ structuredContent: unknown } | { isError: boolean }));

type Expressions<Template> = Template extends `${string}{${infer Expression}}${infer Rest}`
  ? Expression | Expressions<Rest>
  : never;
type Split<List> = List extends `${infer First},${infer Rest}` ? First | Split<Rest> : List;
type OptionalOperator = '?' | '&' | '/' | '.' | ';' | '#';
type RequiredSpecs<Expression> = Expression extends `${OptionalOperator}${string}`
  ? never
  : Split<Expression extends `+${infer List}` ? List : Expression>;
type OptionalSpecs<Expression> = Expression extends `${OptionalOperator}${infer List}` ? Split<List> : never;
type Values<Specs extends string> = {
  [
    Spec in Specs as Spec extends `${infer Name}*` ? Name : Spec extends `${infer Name}:${string}` ? Name : Spec
  ]: Spec extends `${string}*` ? string[] : string;
};
type Flatten<T> = { [Key in keyof T]: T[Key] };

/** The variables of a URI template, read from its text. */
export type TemplateVariables<Template extends string> = string extends Template
  ? Record<string, string | string[] | undefined>
  : Flatten<Values<RequiredSpecs<Expressions<Template>>> & Partial<Values<OptionalSpecs<Expressions<Template>>>>>;
