import { startPipe } from './pipe.js';
import { MODERN, SESSION_VERSIONS } from './wire.js';

export const VERSIONS = [...SESSION_VERSIONS, MODERN];

/**
 * Serves a config in this process and speaks one revision to it, with no client to hide what is on the wire.
 * Each request gives its result, or `{ error }`.
 */
export async function speak(config, version = '2025-11-25', options = {}) {
  const pipe = await startPipe(config, { ...options, version: version === MODERN ? undefined : version });
  async function request(method, params = {}) {
    const { result, error } = await (version === MODERN ? pipe.modern : pipe.request)(method, params);
    return result ?? { error };
  }
  /** Every page of a list, as arrays of one field of its entries. `between` runs after each page. */
  async function pages(method, field = 'name', between = () => {}) {
    const found = [];
    let cursor;
    do {
      const result = await request(method, { cursor });
      if (result.error) throw new Error(result.error.message);
      found.push(
        Object.values<any[]>(result)
          .find(Array.isArray)
          .map((entry) => entry[field]),
      );
      cursor = result.nextCursor;
      between();
    } while (cursor !== undefined);
    return found;
  }
  return {
    server: pipe.server,
    logged: pipe.logged,
    pipe,
    request,
    pages,
    call: (name, args?) => request('tools/call', { name, arguments: args }),
    read: (uri) => request('resources/read', { uri }),
    prompt: (name, args?) => request('prompts/get', { name, arguments: args }),
  };
}

/** Serves one tool with this input. `send` gives the handler's `{ args }`, or the `{ refusal }` that the model reads. */
export async function toolTaking(input, keys = {}, config = {}) {
  let args;
  const handler = (given) => void (args = given);
  const { call, request } = await speak({ tools: [{ name: 'tool', input, handler, ...keys }], ...config });
  async function send(given?): Promise<any> {
    const { isError, content, error } = await call('tool', given);
    return isError || error ? { refusal: error?.message ?? content[0].text } : { args };
  }
  return { send, advertised: (await request('tools/list')).tools[0].inputSchema };
}
