import { HttpConnection } from './http-connection.js';
import { splitEvents } from './lines.js';

// Well under Node's five seconds of keep-alive, so that no request races the server's close.
const MAX_IDLE_MS = 3000;

/** Sends requests to one port on 127.0.0.1, over as many connections as are needed at once. */
export class HttpPool {
  #port;
  #idle = [];
  #open = new Set();

  constructor(port) {
    this.#port = port;
  }

  /** Calls `onMessage` with a JSON body, or with each event of a stream. Resolves when the reply has ended. */
  async send({ method, path, headers, body = '', onHead, onMessage }) {
    const connection = this.#take();
    const length = `content-length: ${Buffer.byteLength(body)}`;
    const request = `${method} ${path} HTTP/1.1\r\nhost: 127.0.0.1:${this.#port}\r\n${headers}${length}\r\n\r\n${body}`;
    const pieces = [];
    let status;
    await connection.send(request, (head) => {
      status = Number(head.slice(9, 12));
      if (status === 200) onHead?.(head);
      const isStream = status === 200 && /\r\ncontent-type: text\/event-stream/i.test(head);
      return isStream ? splitEvents(onMessage) : (piece) => pieces.push(piece);
    });
    this.#idle.push({ connection, since: performance.now() });
    if (status >= 300) throw new Error(`HTTP ${status}: ${Buffer.concat(pieces).toString().slice(0, 300)}`);
    if (status === 200 && pieces.length > 0) onMessage(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
  }

  close() {
    for (const connection of this.#open) connection.close();
  }

  #take() {
    while (this.#idle.length > 0) {
      const { connection, since } = this.#idle.pop();
      if (performance.now() - since < MAX_IDLE_MS) return connection;
      connection.close();
      this.#open.delete(connection);
    }
    const connection = new HttpConnection(this.#port);
    this.#open.add(connection);
    return connection;
  }
}
