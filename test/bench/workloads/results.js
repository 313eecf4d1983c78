// Protocol results, for the contestants whose handlers must build their own.

const textBlock = (text) => ({ type: 'text', text });

export const toolResult = (value) =>
  typeof value === 'string'
    ? { content: [textBlock(value)] }
    : { content: [textBlock(JSON.stringify(value))], structuredContent: value };

export const readResult = (uri, text) => ({ contents: [{ uri, text }] });
export const promptResult = (text) => ({ messages: [{ role: 'user', content: textBlock(text) }] });
export const completionResult = (values) => ({ completion: { values, total: values.length, hasMore: false } });

/** The parameters of `elicitation/create`, with the JSON Schema made once. */
export function elicitationParams(z, { message, schema }) {
  const { type, properties, required } = z.toJSONSchema(schema);
  return { message, requestedSchema: { type, properties, required } };
}
