import { createDecoder } from './decoder.js';

// Ids of one width keep repeated replies the same length, which the decoder relies on.
let nextId = 100_000_000;

/** JSON-RPC over any transport. `send(text, method, params)` delivers; the transport passes replies to `receive`. */
export class RpcClient {
  onNotification = () => {};
  onRequest = ({ method }) => {
    throw new Error(`Unexpected request: ${method}`);
  };

  #send;
  #envelope;
  #decode = createDecoder();
  #pending = new Map();
  #lastParams;
  #lastParamsJson;

  /** `envelope` goes into the `_meta` of every request. */
  constructor(send, envelope) {
    this.#send = send;
    this.#envelope = envelope;
  }

  async request(method, params) {
    const id = nextId++;
    const reply = new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
    const text = `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${this.#serialize(params)}}`;
    const [result] = await Promise.all([reply, this.#send(text, method, params)]);
    return result;
  }

  notify(method) {
    return this.#send(JSON.stringify({ jsonrpc: '2.0', method }), method);
  }

  receive = (bytes) => {
    try {
      const message = this.#decode(bytes);
      if (message.method === undefined) this.#settle(message);
      else if (message.id === undefined) this.onNotification(message);
      else this.#answer(message).catch(this.fail);
    } catch (error) {
      this.fail(error);
    }
  };

  fail = (error) => {
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  };

  #serialize(params) {
    if (params !== this.#lastParams) {
      const sent = this.#envelope ? { ...params, _meta: { ...this.#envelope, ...params._meta } } : params;
      this.#lastParams = params;
      this.#lastParamsJson = JSON.stringify(sent);
    }
    return this.#lastParamsJson;
  }

  #settle(message) {
    const waiting = this.#pending.get(message.id);
    if (!waiting || message.jsonrpc !== '2.0' || !message.result) {
      throw new Error(`Wrong reply: ${JSON.stringify(message).slice(0, 300)}`);
    }
    this.#pending.delete(message.id);
    waiting.resolve(message.result);
  }

  async #answer(request) {
    await this.#send(JSON.stringify({ jsonrpc: '2.0', id: request.id, result: this.onRequest(request) }));
  }
}
