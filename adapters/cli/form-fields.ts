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
export function readField(field: Field, text: string): { value?: unknown; problem?: string } {
  const unless = (isValid: boolean, value: unknown, problem: string): object => (isValid ? { value } : { problem });
  const choices = choicesOf(field);
  if (choices) {
    const picked = field.items ? text.split(/\s*,\s*/).filter(Boolean) : [text];
    const problem = `Choose ${field.items ? 'any, with commas between,' : 'one'} of: ${choices.join(', ')}.`;
    return unless(
      picked.every((choice) => choices.includes(choice)),
      field.items ? picked : text,
      problem,
    );
  }
  if (field.type === 'boolean') return unless(/^(y|yes|n|no)$/i.test(text), /^y/i.test(text), 'Answer y or n.');
  if (field.type !== 'number' && field.type !== 'integer') return unless(text !== '', text, 'This needs an answer.');

  const { type, minimum = -Infinity, maximum = Infinity } = field;
  const number = text === '' ? NaN : Number(text);
  const isValid =
    (type === 'integer' ? Number.isInteger : Number.isFinite)(number) && number >= minimum && number <= maximum;
  const range = `${'minimum' in field ? ` from ${minimum}` : ''}${'maximum' in field ? ` up to ${maximum}` : ''}`;
  return unless(isValid, number, `Give a ${type === 'integer' ? 'whole ' : ''}number${range}.`);
}
