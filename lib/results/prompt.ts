import { blockFor, type Dialect } from '../protocol/dialect.js';
import type { ContentBlock, PromptMessage } from '../protocol/types.js';
import { withoutNulls } from '../support/json.js';
import { isObject, omit, toList, type JsonObject } from '../support/objects.js';
import { isBlock, isListOf } from './helpers.js';
import { ENVELOPE_KEYS, isProtocolResult } from './recognise.js';

/** Turns whatever a prompt's handler returned into the result for one caller. */
export function promptResult(value: unknown, dialect: Dialect): JsonObject {
  if (typeof value === 'string') return { messages: [{ role: 'user', content: { type: 'text', text: value } }] };
  if (isObject(value) && isProtocolResult(value, ['messages', 'description'], isListOf(value.messages, isMessage))) {
    return {
      ...omit(withoutNulls(value), ...ENVELOPE_KEYS),
      messages: messagesFor(dialect, value.messages as PromptMessage[]),
    };
  }
  const messages = toList(value).map((item) => (isContent(item) ? { role: 'user', content: item } : item));
  if (isListOf(messages, isMessage)) return { messages: messagesFor(dialect, messages) };
  throw new TypeError(
    'A prompt must return a string, content blocks, or { role, content } messages whose role is "user" or "assistant".',
  );
}

function isContent(value: unknown): value is string | ContentBlock {
  return typeof value === 'string' || isBlock(value);
}

function isMessage(value: unknown): value is PromptMessage {
  return (
    isObject(value) && (value.role === 'user' || value.role === 'assistant') && toList(value.content).every(isContent)
  );
}

/** On the wire each message has exactly one block. */
function messagesFor(dialect: Dialect, messages: PromptMessage[]): JsonObject[] {
  return messages.flatMap(({ role, content }) =>
    toList<string | ContentBlock>(content).map((part) => ({
      role,
      content: typeof part === 'string' ? { type: 'text', text: part } : blockFor(dialect, part),
    })),
  );
}
