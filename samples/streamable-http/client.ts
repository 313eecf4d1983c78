// One session on 2025-11-25, with nothing but fetch, so that every HTTP request can be seen.
const url = process.argv[2] ?? 'http://127.0.0.1:8081/mcp';
const VERSION = '2025-11-25';

interface Message {
  id?: number | string;
  method?: string;
  params?: object;
  result?: object;
  error?: { message: string };
}

const headers: Record<string, string> = {
  accept: 'application/json, text/event-stream',
  'content-type': 'application/json',
};
let lastId = 0;

async function http(method: string, message?: Message): Promise<Response> {
  const body = message && JSON.stringify({ jsonrpc: '2.0', ...message });
  const response = await fetch(url, { method, headers, body });
  const what = message ? ` ${message.method ?? '(answer)'}` : '';
  const type = response.headers.get('content-type')?.split(';')[0] ?? '';
  console.log(`${method}${what} -> ${response.status} ${type}`.trimEnd());
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** The messages of a reply, which is one JSON value or a stream of events. */
async function* messagesOf(response: Response): AsyncGenerator<Message> {
  if (response.headers.get('content-type')?.startsWith('application/json')) {
    yield (await response.json()) as Message;
    return;
  }
  let unfinished = '';
  for await (const text of response.body!.pipeThrough(new TextDecoderStream())) {
    const lines = (unfinished + text).split('\n');
    unfinished = lines.pop()!;
    for (const line of lines) if (line.startsWith('data: {')) yield JSON.parse(line.slice('data: '.length)) as Message;
  }
}

async function receive(where: string, { id, method, params, result, error }: Message): Promise<void> {
  if (error) throw new Error(error.message);
  console.log(`  on ${where}: ${method ?? 'result'} ${JSON.stringify(params ?? result)}`);
  if (method === 'roots/list') await http('POST', { id, result: { roots: [{ uri: 'file:///projects/demo' }] } });
}

async function request(method: string, params: object): Promise<Response> {
  const response = await http('POST', { id: ++lastId, method, params });
  for await (const message of messagesOf(response)) await receive('POST', message);
  return response;
}

const handshake = await request('initialize', {
  protocolVersion: VERSION,
  capabilities: { roots: {} },
  clientInfo: { name: 'sample-client', version: '1.0.0' },
});
headers['mcp-session-id'] = handshake.headers.get('mcp-session-id')!;
headers['mcp-protocol-version'] = VERSION;
await http('POST', { method: 'notifications/initialized' });

// The GET stream carries what belongs to no call, such as a change to a resource.
const stream = messagesOf(await http('GET'));
await request('resources/subscribe', { uri: 'notes://index' });
await request('tools/call', { name: 'save_note', arguments: { title: 'shopping', text: 'Tea and rice.' } });
await receive('GET', (await stream.next()).value as Message);

// A call's own progress and questions come on its POST, ahead of its result.
await request('tools/call', { name: 'export_notes', _meta: { progressToken: 'export' } });
await request('tools/call', { name: 'list_roots' });

await http('DELETE');
for await (const message of stream) await receive('GET', message);
console.log('The GET stream has ended with the session.');
