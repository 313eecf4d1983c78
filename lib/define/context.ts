// What user code is handed. The implementations are in dispatch/ and input/.
import type { CapabilityName } from '../protocol/capabilities.js';
import type { ProtocolVersion } from '../protocol/revisions.js';
import type {
  Client,
  ClientCapabilities,
  ElicitResult,
  ElicitUrlResult,
  InputResponse,
  LogLevel,
  ProgressToken,
  RequestId,
  RootsResult,
  SamplingParams,
  SamplingResult,
} from '../protocol/types.js';
import type { Parsed, Schema } from '../schema/types.js';
import type { Awaitable } from '../support/async.js';
import type { JsonObject } from '../support/objects.js';

/** Who is calling, as `auth.verify` or `auth.identify` found. Further keys reach `ctx.auth` too. */
export interface Auth {
  /** The user or service. Sessions, tasks and sealed state belong to it. */
  subject: string;
  /** What the caller may do. */
  scopes: readonly string[];
  /** When the credential runs out, in milliseconds since 1970. Open streams end then. */
  expiresAt?: number;
  [key: string]: unknown;
}

/** The type of `ctx.locals`. Add your own keys with `declare module 'plain-mcp'`. */
export interface Locals extends Express.Locals {
  [key: string]: unknown;
}

// The directive is a doc comment so that it reaches the declaration files, where the import may find nothing.
/** @ts-ignore */
type ExpressRequest = import('express').Request;

/** Express's `Request` where Express's types are installed, else Node's `IncomingMessage`. */
export type HttpRequest = [unknown] extends [ExpressRequest]
  ? import('node:http').IncomingMessage & Express.Request
  : ExpressRequest;

declare global {
  namespace Express {
    interface Request {}
    interface Locals {}
  }
}

/** How a request arrived. */
export interface Transport {
  /** The transport's name. */
  readonly kind: 'modern-http' | 'streamable-http' | 'sse' | 'stdio' | 'test';
  /** Express's request, on HTTP. */
  readonly req?: HttpRequest;
}

/** The session of a client on a revision before 2026-07-28. */
export interface SessionHandle {
  /** The id that `server.listRoots` and `onRootsChanged` use. */
  readonly id: string;
  /** Asks the client for its roots. A timeout of `null` or 0 means `clientRequestTimeoutMs`. */
  listRoots(timeoutMs?: number | null): Promise<RootsResult>;
  /** Sends a log message, also after the call has ended. */
  log(level: LogLevel, data: unknown): Promise<void>;
  /** Resolves when the client has answered a ping. */
  ping(timeoutMs?: number | null): Promise<void>;
}

/** The task that a handler is running as. */
export interface TaskHandle {
  /** The task's id. */
  readonly id: string;
  /** Sets the status message that the client sees. */
  setStatus(message: string): Promise<void>;
}

/** Everything about one request. */
export interface Context<Answers = unknown> {
  /** The revision that the caller speaks. */
  readonly protocolVersion: ProtocolVersion;
  /** The client's name and capabilities. */
  readonly client: Client;
  /** Whether the client declared a capability, and its revision can use it. */
  readonly supports: (capability: CapabilityName | ClientCapabilities) => boolean;
  /** The request's `_meta`. */
  readonly meta: JsonObject;
  /** Present if the client asked for progress. */
  readonly progressToken: ProgressToken | undefined;
  /** The JSON-RPC request as it was sent. */
  readonly request: { jsonrpc: '2.0'; id: RequestId; method: string; params: JsonObject };
  /** Aborts on cancellation, timeout and shutdown. */
  readonly signal: AbortSignal;
  /** How the request arrived. */
  readonly transport: Transport;
  /** Express's `res.locals`, or the `locals` given to `runStdio`. */
  readonly locals: Locals;
  /** The caller, when `auth` is configured. */
  readonly auth: Auth | undefined;
  /** The caller's session, on revisions that have one. */
  readonly session: SessionHandle | undefined;
  /** Present while the handler runs as a task. */
  readonly task: TaskHandle | undefined;
  /** What `ask` returned. */
  readonly answers: Answers;
  /** The client's answers to `inputRequired`, from every round so far, unchecked. */
  readonly inputResponses: Readonly<JsonObject>;
  /** One answer to `inputRequired`, or `null` until it comes. With a schema, a form's content is parsed. */
  readonly inputResponse: {
    <Response extends InputResponse | ElicitUrlResult = InputResponse>(key: string): Response | null;
    <S extends Schema>(key: string, schema: S): ElicitResult<Parsed<S>> | null;
  };
  /** The `requestState` of the last `inputRequired`, unsealed. */
  readonly requestState: unknown;
  /** Lets go of the connection; the client polls for the rest. Does nothing unless the stream is resumable. */
  readonly closeStream: () => void;
}

/** A form for the user to fill in. */
export interface FormQuestion<S extends Schema = Schema> {
  /** What the user is asked. */
  message: string;
  /** A flat object of strings, numbers, booleans and choices. */
  schema: S;
}

/** A page for the user to open, for anything too secret for a form. */
export interface UrlQuestion {
  /** Why the user should go there. */
  message: string;
  /** The page. */
  url: string;
}

/** The context of `ask`, which is replayed from the start until all its questions have answers. */
export interface AskContext extends Context<undefined> {
  /** Shows the user a form. */
  readonly elicit: <S extends Schema>(key: string, question: FormQuestion<S>) => Promise<ElicitResult<Parsed<S>>>;
  /** Sends the user to a page. */
  readonly elicitUrl: (key: string, question: UrlQuestion) => Promise<ElicitUrlResult>;
  /** Asks the client's model. */
  readonly sample: (key: string, params: SamplingParams) => Promise<SamplingResult>;
  /** Asks for the client's roots. */
  readonly roots: (key?: string) => Promise<RootsResult>;
  /** Ends the call unless the user says yes. */
  readonly confirm: (key: string, message: string) => Promise<true>;
  /** Computes a JSON value in the first round, and gives the same one in later rounds. */
  readonly once: <T>(key: string, compute: () => Awaitable<T>) => Promise<T>;
}

/** The context of a completion. */
export interface CompletionContext extends Context<undefined> {
  /** The arguments that are filled in already. */
  readonly arguments: Readonly<Record<string, string>>;
}

/** Sends a streaming call's notifications. Await them to keep pace with a slow client; they never reject. */
export interface Notifier {
  /** Reports progress, if the client asked for it. A value that does not rise is skipped. */
  readonly progress: (progress: number, total?: number, message?: string) => Promise<void>;
  /** Sends a log message, if it reaches the level that the client set. */
  readonly log: (level: LogLevel, data: unknown) => Promise<void>;
}
