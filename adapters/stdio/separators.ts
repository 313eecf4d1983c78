import type { Sink } from '../../lib/dispatch/outbox.js';

const SEPARATORS = /[\u2028\u2029]/g;
const ENCODED_SEPARATORS = [Buffer.from('\u2028'), Buffer.from('\u2029')];

/** JSON may hold Unicode's line separators as they are, but some line readers split on them: Node 24's readline does. */
export function escapingSeparators(sink: Sink): Sink {
  return {
    write: (chunk) => sink.write(escape(chunk)),
    on: (event, listener) => sink.on(event, listener),
    get writableLength() {
      return sink.writableLength;
    },
  };
}

function escape(chunk: string | Buffer): string | Buffer {
  if (typeof chunk !== 'string' && !ENCODED_SEPARATORS.some((bytes) => chunk.includes(bytes))) return chunk;
  return chunk.toString().replace(SEPARATORS, (separator) => `\\u${separator.charCodeAt(0).toString(16)}`);
}
