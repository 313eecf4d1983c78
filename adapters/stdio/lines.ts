import { PEEK_LENGTH } from '../../lib/protocol/incoming.js';

const NEWLINE = 10;

/** What is kept of a line that was too long to hold. */
export interface OverlongLine {
  start: string;
  end: string;
}

/** Splits bytes into lines before they are decoded, so a chunk may end anywhere, even inside a character. */
export class LineSplitter {
  readonly #mostBytes: number;
  #parts: Buffer[] = [];
  #length = 0;
  #overlong: OverlongLine | undefined;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
  }

  /** The lines that `chunk` completes. */
  push(chunk: Buffer): (Buffer | OverlongLine)[] {
    const lines: (Buffer | OverlongLine)[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, (start = end + 1))) {
      const part = chunk.subarray(start, end);
      if (this.#length === 0 && part.length <= this.#mostBytes) {
        lines.push(part);
      } else {
        this.#add(part);
        lines.push(this.take());
      }
    }
    if (start < chunk.length) this.#add(chunk.subarray(start));
    return lines;
  }

  /** The line so far, which at the end of input is the last one. */
  take(): Buffer | OverlongLine {
    const line = this.#overlong ?? Buffer.concat(this.#parts, this.#length);
    this.#parts = [];
    this.#length = 0;
    this.#overlong = undefined;
    return line;
  }

  #add(part: Buffer): void {
    this.#parts.push(part);
    this.#length += part.length;
    if (this.#length <= this.#mostBytes) return;
    const held = Buffer.concat(this.#parts.splice(0));
    const { start, end } = this.#overlong ?? { start: held.toString('utf8', 0, PEEK_LENGTH), end: '' };
    this.#overlong = { start, end: (end + held.subarray(-PEEK_LENGTH).toString()).slice(-PEEK_LENGTH) };
  }
}
