// The person at the terminal stands in for a client's user, its model and its roots.
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import type { InputRequest, SamplingParams } from '../../lib/protocol/types.js';
import { propertiesOf, requiredOf } from '../../lib/schema/walk.js';
import { ignore } from '../../lib/support/async.js';
import { toList, type JsonObject } from '../../lib/support/objects.js';
import type { Answer } from '../testing/answers.js';
import { describeField, readField, type Field } from './form-fields.js';
import { tell } from './terminal.js';

class EndOfInput extends Error {}

let lines: AsyncIterator<string> | undefined;
let previous: Promise<unknown> = Promise.resolve();

/** One at a time: a session's questions may arrive together. */
export function askAtTerminal(question: InputRequest): Promise<Answer> {
  const answer = previous.then(() => ask(question));
  previous = answer.catch(ignore);
  return answer;
}

async function ask({ method, params = {} }: InputRequest): Promise<Answer> {
  if (method === 'roots/list') return [pathToFileURL('.').href];
  if (method === 'sampling/createMessage') return playModel(params as unknown as SamplingParams);
  tell(params.message as string);
  try {
    if (params.mode !== 'url') return await fillForm(params.requestedSchema as JsonObject);
    tell(`  ${params.url as string}`);
    return (await askField('Did you open it?', { type: 'boolean' }, true)) as boolean;
  } catch (error) {
    if (error instanceof EndOfInput) return false;
    throw error;
  }
}

function playModel({ systemPrompt, messages }: SamplingParams): Promise<string> {
  tell('The server asks the model:');
  if (systemPrompt) tell(`  system: ${systemPrompt}`);
  for (const { role, content } of messages) {
    for (const block of toList(content) as readonly JsonObject[]) {
      tell(`  ${role}: ${(block.text ?? block.type) as string}`);
    }
  }
  return readLine('Reply as the model: ');
}

async function fillForm(schema: JsonObject): Promise<Answer> {
  const fields = Object.entries(propertiesOf(schema) as Record<string, Field>);
  if (fields.length === 0 && !(await askField('Accept?', { type: 'boolean' }, true))) return false;
  const content: JsonObject = {};
  for (const [name, field] of fields) {
    content[name] = await askField(field.title ?? name, field, requiredOf(schema).includes(name));
  }
  return { action: 'accept', content };
}

async function askField(label: string, field: Field, isRequired: boolean): Promise<unknown> {
  for (;;) {
    const text = (await readLine(`  ${label}${describeField(field, isRequired)}: `)).trim();
    if (text === '' && (field.default !== undefined || !isRequired)) return field.default;
    const { value, problem } = readField(field, text);
    if (!problem) return value;
    tell(`  ${problem}`);
  }
}

/** Through an iterator, which keeps the lines that a pipe delivers before their questions. */
async function readLine(prompt: string): Promise<string> {
  lines ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  process.stderr.write(prompt);
  const line = await lines.next();
  if (line.done || !process.stdin.isTTY) tell('');
  if (line.done) throw new EndOfInput('The input ended before the question was answered.');
  return line.value;
}
