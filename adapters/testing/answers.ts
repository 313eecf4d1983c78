import type { InputRequest } from '../../lib/protocol/types.js';
import type { Awaitable } from '../../lib/support/async.js';
import { isObject, own, valueAt, type JsonObject } from '../../lib/support/objects.js';

/**
 * The protocol's own answer, or a short form: `true` or `false` to confirm or decline,
 * a form's content, the text that the model says, or an array of root URIs.
 */
export type Answer = boolean | string | readonly string[] | JsonObject;

/** Gives the answer to a question, or nothing if it has none. */
type Answerer = (question: InputRequest, key: string) => Awaitable<Answer | undefined>;

/** Answers by the key that the definition asks under, or one function for them all. */
export type Answers = Readonly<Record<string, Answer | Answerer>> | Answerer;

export async function answerQuestion(answers: Answers, question: InputRequest, key: string): Promise<JsonObject> {
  const given = typeof answers === 'function' ? answers : own(answers, key);
  const answer = typeof given === 'function' ? await given(question, key) : given;
  if (answer === undefined) {
    throw new Error(`The server asked "${key}" (${question.method}), and "answers" has nothing for it.`);
  }
  if (typeof answer === 'string') return { role: 'assistant', content: { type: 'text', text: answer }, model: 'test' };
  if (typeof answer === 'boolean') {
    if (!answer) return { action: 'decline' };
    return question.params?.mode === 'url' ? { action: 'accept' } : { action: 'accept', content: { confirm: true } };
  }
  if (!isObject(answer)) return { roots: answer.map((uri) => ({ uri })) };
  const isContent = question.method === 'elicitation/create' && !isElicitResult(answer, question);
  return isContent ? { action: 'accept', content: answer } : answer;
}

function isElicitResult(answer: JsonObject, { params }: InputRequest): boolean {
  // A form may have a field of its own named `action`, but no field of a form is an object.
  if (valueAt(params, ['requestedSchema', 'properties', 'action'])) return isObject(answer.content);
  return ['accept', 'decline', 'cancel'].includes(answer.action as string);
}
