import { readFile } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '../../../lib/support/objects.js';
import { shortPath } from '../terminal.js';
import { isUserFile } from './graph.js';
import { currentGraph } from './install.js';
import { compile } from './typescript.js';

/** A frame of a stack, or the place that Node puts above one. */
const PLACE = /(?:^|^\s+at (?:async )?|\()((?:file:|\/|[A-Z]:\\)[^\n]*?):(\d+)(?::\d+)?\)?$/gm;
const NOT_A_MODULE = /^Cannot use import statement outside a module|^Unexpected token 'export'/;

/** A throw in one line, with the place in the user's code where there is one. */
export async function describeFailure(error: unknown): Promise<string> {
  const message = messageOf(error).replaceAll(/\s*\n\s*/g, ' ');
  if (!(error instanceof Error)) return message;
  const fix = NOT_A_MODULE.test(message) ? '. Set "type": "module" in package.json, or name the file .mjs.' : '';
  const place = placeOf(error) ?? (error.name === 'SyntaxError' ? await findSyntaxError() : undefined);
  return `${message}${fix}${place ? ` (${place})` : ''}`;
}

function placeOf({ stack = '' }: Error): string | undefined {
  for (const [, location, line] of stack.matchAll(PLACE)) {
    const path = location!.startsWith('file:') ? fileURLToPath(location!) : location!;
    if (isAbsolute(path) && isUserFile(path)) return `${shortPath(path)}:${line}`;
  }
  return undefined;
}

/** Node does not say where an ES module's syntax error is. The newest import is the likeliest place. */
async function findSyntaxError(): Promise<string | undefined> {
  for (const file of currentGraph().files.toReversed()) {
    if (!/\.m?js$/.test(file)) continue;
    try {
      await compile(file, await readFile(file, 'utf8'));
    } catch (error) {
      if (error instanceof SyntaxError) return placeOf(error);
    }
  }
  return undefined;
}
