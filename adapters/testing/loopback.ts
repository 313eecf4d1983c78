import type { Core } from '../../lib/core.js';
import type { Channel, Peer } from '../../lib/dispatch/channel.js';
import { receiveOnConnection } from '../../lib/dispatch/receive.js';
import { McpError } from '../../lib/protocol/errors.js';
import { decodeMessage } from '../../lib/protocol/incoming.js';
import type { InputRequest, RequestId } from '../../lib/protocol/types.js';
import { Session } from '../../lib/session/session.js';
import { deferred, ignore } from '../../lib/support/async.js';
import { messageOf, type JsonObject } from '../../lib/support/objects.js';

interface WireMessage {
  id?: RequestId;
  method: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}

export interface ClientSide {
  onNotification(method: string, params: JsonObject): void;
  onQuestion(question: InputRequest, key: string): Promise<JsonObject>;
}

/** A connection to a server with no socket in it. Messages still cross it as JSON text, both ways. */
export class Loopback {
  readonly session: Session;
  readonly #core: Core;
  readonly #peer: Peer;
  readonly #client: ClientSide;
  #lastId = 0;
  #isClosed = false;

  constructor(core: Core, peer: Peer, client: ClientSide) {
    this.#core = core;
    this.#peer = peer;
    this.#client = client;
    this.session = new Session('direct', peer.auth?.subject);
    void core.sessions.add(this.session);
    const send = (json: string): void => this.#hear(json, undefined, ignore);
    core.streams.hold(this.session, { isAttached: true, send, close: ignore }, peer);
  }

  /** Rejects with the `McpError` that the server answered, or with the signal's reason. */
  async request(method: string, params: JsonObject, signal?: AbortSignal): Promise<JsonObject> {
    if (this.#isClosed) throw new Error('The test client is closed.');
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const outcome = deferred<JsonObject>();
    const cancel = (): void => void this.notify('cancelled', { requestId: id });
    signal?.addEventListener('abort', cancel);
    try {
      void this.#send(
        { id, method, params },
        {
          send: (json, key) => this.#hear(json, key, outcome.reject),
          abandon: () => outcome.reject(signal?.reason ?? new Error('The request ended without an answer.')),
          reply({ text }) {
            const { result, error } = JSON.parse(text) as WireMessage;
            if (error) outcome.reject(new McpError(error.code, error.message, error.data));
            else outcome.resolve(result!);
          },
        },
      );
      return await outcome.promise;
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  async notify(method: string, params?: JsonObject): Promise<void> {
    await this.#send({ method: `notifications/${method}`, params });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#core.sessions.end(this.session);
  }

  #send(message: object, ends?: Pick<Channel, 'send' | 'reply' | 'abandon'>): unknown {
    const bytes = Buffer.from(JSON.stringify({ jsonrpc: '2.0', ...message }));
    const channel = { ...this.#peer, canSend: true, send: ignore, reply: ignore, abandon: ignore, ...ends };
    return receiveOnConnection(this.#core, this.session, decodeMessage(bytes, this.#core.settings.limits), channel);
  }

  #hear(json: string, key: string | undefined, onFailure: (error: unknown) => void): void {
    const { id, method, params = {} } = JSON.parse(json) as WireMessage;
    if (id === undefined) return this.#client.onNotification(method, params);
    const question = { method, params } as InputRequest;
    const answer = method === 'ping' ? Promise.resolve({}) : this.#client.onQuestion(question, key ?? 'roots');
    answer
      .then((result) => this.#send({ id, result }))
      .catch((error: unknown) => {
        onFailure(error);
        this.#send({ id, error: { code: -32603, message: messageOf(error) } });
      });
  }
}
