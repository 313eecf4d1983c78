import type { Auth, Context, Locals, SessionHandle, TaskHandle, Transport } from '../define/context.js';
import { readResponse } from '../input/responses.js';
import { combineCapabilities, missingCapabilities } from '../protocol/capabilities.js';
import type { ProtocolVersion } from '../protocol/revisions.js';
import type { Client, ProgressToken } from '../protocol/types.js';
import type { Schema } from '../schema/types.js';
import { sessionHandle } from '../session/handle.js';
import { isObject, own, type JsonObject } from '../support/objects.js';
import type { Call } from './call.js';
import { progressTokenOf } from './notifier.js';

const NOTHING = Object.freeze({});

/** A view of a call for user code. Every field is a getter, so a handler pays only for what it reads. */
export class CallContext<Answers = unknown> implements Context<Answers> {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  get protocolVersion(): ProtocolVersion {
    return this.#call.revision.version;
  }

  get client(): Client {
    return this.#call.client;
  }

  get supports(): Context['supports'] {
    const { client, revision } = this.#call;
    return (capability) => !missingCapabilities(combineCapabilities([capability]), client.capabilities, revision);
  }

  get meta(): JsonObject {
    const { _meta } = this.#call.params;
    return isObject(_meta) ? _meta : NOTHING;
  }

  get progressToken(): ProgressToken | undefined {
    return progressTokenOf(this.#call);
  }

  get request(): Context['request'] {
    const { id, method, params } = this.#call.request;
    return { jsonrpc: '2.0', id, method, params };
  }

  get signal(): AbortSignal {
    return this.#call.signal;
  }

  get transport(): Transport {
    return this.#call.channel.transport;
  }

  get locals(): Locals {
    return this.#call.channel.locals;
  }

  get auth(): Auth | undefined {
    return this.#call.channel.auth;
  }

  get session(): SessionHandle | undefined {
    const { session } = this.#call;
    return session && sessionHandle(this.#call, session);
  }

  get task(): TaskHandle | undefined {
    return this.#call.task;
  }

  get answers(): Answers {
    return this.#call.dialogue?.answers as Answers;
  }

  get inputResponses(): JsonObject {
    return this.#call.dialogue?.state.responses ?? NOTHING;
  }

  get inputResponse(): Context['inputResponse'] {
    return (key: string, schema?: Schema) => {
      const response = own(this.inputResponses, key);
      return response === undefined
        ? null
        : (readResponse(key, response, schema, this.#call.core.settings.limits) as never);
    };
  }

  get requestState(): unknown {
    return this.#call.dialogue?.state.requestState;
  }

  get closeStream(): () => void {
    return () => this.#call.channel.closeStream?.();
  }
}
