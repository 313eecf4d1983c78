const NEWLINE = 10;

/** Gives a function that takes chunks and calls `onLine` with each complete line, as bytes. */
export function splitLines(onLine) {
  let unfinished = [];
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      let line = chunk.subarray(start, end);
      if (unfinished.length > 0) {
        line = Buffer.concat([...unfinished, line]);
        unfinished = [];
      }
      start = end + 1;
      if (line.length > 0) onLine(line);
    }
    if (start < chunk.length) unfinished.push(chunk.subarray(start));
  };
}

const DATA_FIELD = 'data: ';

/** The same for an event stream. Every contestant puts an event's data on one line. */
export function splitEvents(onData) {
  return splitLines((line) => {
    if (line.length > DATA_FIELD.length && line.latin1Slice(0, DATA_FIELD.length) === DATA_FIELD) {
      onData(line.subarray(DATA_FIELD.length));
    }
  });
}
