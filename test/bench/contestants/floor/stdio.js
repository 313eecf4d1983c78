import { createAnswerer, progressTexts } from './answers.js';

export function listen(catalogue) {
  const answer = createAnswerer(catalogue);
  let unfinished = '';
  process.stdin.setEncoding('utf8').on('data', (chunk) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    let output = '';
    for (const line of lines) {
      const message = JSON.parse(line);
      if (message.id === undefined) continue;
      if (message.params._meta) output += `${progressTexts(message.params).join('\n')}\n`;
      output += `${answer(message)}\n`;
    }
    if (output) process.stdout.write(output);
  });
}
