import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { runStdio } from 'plain-mcp/stdio';
import { makeServer } from './server.js';
import { until } from './wait.js';
import { CLIENT_INFO, envelope, rpc } from './wire.js';

/** Serves a config over stdio's real code on in-process streams. With `version`, does that revision's handshake. */
export async function startPipe(config = {}, { version, capabilities = {}, ...options }: any = {}) {
  const { server, logged } = makeServer(config);
  const [input, output] = [new PassThrough(), new PassThrough()];
  const messages = [];
  createInterface({ input: output }).on('line', (line) => messages.push(JSON.parse(line)));
  const { closed } = await runStdio(server, { ...options, streams: { input, output } });

  const write = (message) => input.write(`${JSON.stringify(message)}\n`);
  const next = (matches) => until(() => messages.find(matches));
  /** Gives the JSON-RPC response. */
  function request(method, params?, id?) {
    const body = rpc(method, params, id);
    write(body);
    return next((message) => message.id === body.id && !message.method);
  }
  if (version) {
    await request('initialize', { protocolVersion: version, capabilities, clientInfo: CLIENT_INFO });
    write({ jsonrpc: '2.0', method: 'notifications/initialized' });
  }
  const modern = (method, params = {}, { meta, id }: any = {}) =>
    request(method, { ...params, _meta: envelope(capabilities, meta) }, id);
  return { server, logged, input, output, messages, closed, write, next, request, modern };
}
