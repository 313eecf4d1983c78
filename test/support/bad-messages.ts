const json = JSON.stringify;
const ping = { jsonrpc: '2.0', id: 7, method: 'ping' };

/** What every transport must refuse: the input, the error code, a word of the cause, and the id to echo. */
export const BAD_MESSAGES: Record<string, [string | Buffer, number, string, number?]> = {
  'text that is not JSON': ['hello', -32700, 'not valid JSON'],
  'JSON that is cut short': ['{"jsonrpc":"2.0","method":', -32700, 'not valid JSON'],
  'two messages in one': [json(ping) + json(ping), -32700, 'not valid JSON'],
  'bytes that are not UTF-8': [Buffer.from(json({ ...ping, id: 'é' }), 'latin1'), -32700, 'UTF-8'],
  'a bare value': ['null', -32600, 'must be an object'],
  'a batch': [json([ping]), -32600, 'batches'],
  'an empty batch': ['[]', -32600, 'batches'],
  'no jsonrpc member': [json({ ...ping, jsonrpc: undefined }), -32600, '"jsonrpc"', 7],
  'no method': [json({ ...ping, method: undefined }), -32600, '"method"', 7],
  'a method that is not a string': [json({ ...ping, method: 1 }), -32600, '"method"', 7],
  'a null id': [json({ ...ping, id: null }), -32600, '"id"'],
  'a fractional id': [json({ ...ping, id: 1.5 }), -32600, '"id"'],
  'an id that would lose digits': ['{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}', -32600, '"id"'],
  'params in an array': [json({ ...ping, params: [1] }), -32600, '"params"', 7],
};
