import { connect } from 'node:net';

const NOTHING = Buffer.alloc(0);

/** One keep-alive HTTP/1.1 connection. `node:http` as a client would cost as much CPU as the servers it measures. */
export class HttpConnection {
  #socket;
  #exchange;
  #unread = NOTHING;
  #step;
  #remaining = 0;
  #chunked = false;

  constructor(port) {
    this.#socket = connect({ port, host: '127.0.0.1', noDelay: true });
    this.#socket.on('data', (data) => this.#receive(data));
    this.#socket.on('error', (error) => this.#exchange?.reject(error));
    this.#socket.on('close', () => this.#exchange?.reject(new Error('The connection closed before the reply ended')));
  }

  /** `onHead` gets the status line and headers, and gives the function that takes the pieces of the body. */
  send(request, onHead) {
    return new Promise((resolve, reject) => {
      this.#exchange = { onHead, onBody: undefined, resolve, reject };
      this.#step = this.#readHead;
      this.#socket.write(request);
    });
  }

  close() {
    this.#socket.destroy();
  }

  #receive(data) {
    this.#unread = this.#unread.length > 0 ? Buffer.concat([this.#unread, data]) : data;
    try {
      while (this.#exchange && this.#step());
    } catch (error) {
      this.#socket.destroy(error);
    }
  }

  #takeUntil(delimiter) {
    const end = this.#unread.indexOf(delimiter);
    if (end === -1) return undefined;
    const text = this.#unread.latin1Slice(0, end);
    this.#unread = this.#unread.subarray(end + delimiter.length);
    return text;
  }

  // Each step gives true when it got somewhere, and false when it needs more bytes.
  #readHead() {
    const head = this.#takeUntil('\r\n\r\n');
    if (head === undefined) return false;
    this.#exchange.onBody = this.#exchange.onHead(head);
    this.#chunked = /\r\ntransfer-encoding: chunked/i.test(head);
    this.#remaining = Number(/\r\ncontent-length: (\d+)/i.exec(head)?.[1] ?? 0);
    this.#step = this.#chunked ? this.#readChunkSize : this.#readBody;
    return true;
  }

  #readChunkSize() {
    const line = this.#takeUntil('\r\n');
    if (line === undefined) return false;
    // The empty line is the end of the chunk before.
    if (line === '') return true;
    this.#remaining = Number.parseInt(line, 16);
    this.#step = this.#remaining === 0 ? this.#readLastLine : this.#readBody;
    return true;
  }

  #readBody() {
    const piece = this.#unread.subarray(0, this.#remaining);
    this.#unread = this.#unread.subarray(piece.length);
    this.#remaining -= piece.length;
    if (piece.length > 0) this.#exchange.onBody(piece);
    if (this.#remaining > 0) return false;
    if (this.#chunked) this.#step = this.#readChunkSize;
    else this.#finish();
    return true;
  }

  #readLastLine() {
    if (this.#takeUntil('\r\n') === undefined) return false;
    this.#finish();
    return true;
  }

  #finish() {
    this.#exchange.resolve();
    this.#exchange = undefined;
  }
}
