interface Choices {
  enum?: string[];
  oneOf?: { const: string }[];
  anyOf?: { const: string }[];
}

/** One field of an elicitation form. */
export interface Field extends Choices {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  items?: Choices;
  minimum?: number;
  maximum?: number;
}

function choicesOf(field: Field): string[] | undefined {
  const { enum: values, oneOf, anyOf } = field.items ?? field;
  return values ?? (oneOf ?? anyOf)?.map((option) => option.const);
}

/** What follows a field's label in its prompt. */
export function describeField(field: Field, isRequired: boolean): string {
  const hints = [
    field.description,
    field.type === 'boolean' ? 'y/n' : choicesOf(field)?.join(field.items ? ', ' : '/'),
    field.default === undefined ? !isRequired && 'optional' : `default ${JSON.stringify(field.default)}`,
  ].filter(Boolean);
  return hints.length > 0 ? ` (${hints.join('; ')})` : '';
}

/** The value that was typed, or why it must be typed again. */
interface Reading {
  value?: unknown;
  problem?: string;
}

export function readField(field: Field, text: string): Reading {
  const choices = choicesOf(field);
  if (choices) return field.items ? readChoices(choices, text) : readChoice(choices, text);
  if (field.type === 'number' || field.type === 'integer') return readNumber(field, text);
  if (field.type === 'boolean') {
    return /^(y|yes|n|no)$/i.test(text) ? { value: /^y/i.test(text) } : { problem: 'Answer y or n.' };
  }
  return text === '' ? { problem: 'This needs an answer.' } : { value: text };
}

function readChoice(choices: string[], text: string): Reading {
  return choices.includes(text) ? { value: text } : { problem: `Choose one of: ${choices.join(', ')}.` };
}

function readChoices(choices: string[], text: string): Reading {
  const picked = text.split(/\s*,\s*/).filter(Boolean);
  if (picked.every((choice) => choices.includes(choice))) return { value: picked };
  return { problem: `Choose any, with commas between, of: ${choices.join(', ')}.` };
}

function readNumber(field: Field, text: string): Reading {
  const { type, minimum = -Infinity, maximum = Infinity } = field;
  const value = text === '' ? NaN : Number(text);
  const hasType = type === 'integer' ? Number.isInteger(value) : Number.isFinite(value);
  if (hasType && value >= minimum && value <= maximum) return { value };
  const from = 'minimum' in field ? ` from ${minimum}` : '';
  const upTo = 'maximum' in field ? ` up to ${maximum}` : '';
  return { problem: `Give a ${type === 'integer' ? 'whole ' : ''}number${from}${upTo}.` };
}
