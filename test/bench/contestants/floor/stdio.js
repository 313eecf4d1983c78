import { createAnswerer, createLister, progressText } from './answers.js';
import { createAsker } from './questions.js';

export function listen(catalogue) {
  const { stdin, stdout } = process;
  const answer = createAnswerer(catalogue);
  const list = createLister(catalogue);
  const asker = createAsker(catalogue);
  let unfinished = '';

  /** What is said in one tick leaves in one write. */
  function say(text) {
    if (!stdout.writableCorked) {
      stdout.cork();
      process.nextTick(() => stdout.uncork());
    }
    stdout.write(`${text}\n`);
  }

  stdin.setEncoding('utf8').on('data', (chunk) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    let output = '';
    stdout.cork();
    for (const line of lines) {
      const message = JSON.parse(line);
      if (message.method === 'tools/list') {
        const { head, tail } = list(message);
        stdout.write(output + head);
        stdout.write(tail);
        output = '\n';
      } else if (asker && message.method === 'tools/call') {
        void asker.converse(message, say).then(say);
      } else if (!message.method) {
        asker.settle(message);
      } else if (message.id !== undefined) {
        if (message.params._meta) output += progressText(message.params, '', '\n');
        output += `${answer(message)}\n`;
      }
    }
    if (output) stdout.write(output);
    stdout.uncork();
  });
}
