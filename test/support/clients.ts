// The official clients, connected for the length of a test.
import * as v2 from '@modelcontextprotocol/client';
import { StdioClientTransport as StdioV2 } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport as SseV1 } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HttpV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ServerRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterTest } from './cleanup.js';
import { MODERN, SESSION_VERSIONS } from './wire.js';

export const OFFICIAL_CLIENT_INFO = { name: 'official', version: '1.0.0' };

const TRANSPORTS = {
  v1: { http: HttpV1, sse: SseV1, stdio: StdioV1 },
  v2: { http: v2.StreamableHTTPClientTransport, sse: v2.SSEClientTransport, stdio: StdioV2 },
};

/** Every `{ sdk, transport, version }` that can connect. Only 2.x speaks the modern revision, and not over HTTP+SSE. */
export const PAIRINGS = ['v1', 'v2'].flatMap((sdk) =>
  ['http', 'sse', 'stdio'].flatMap((transport) =>
    [...SESSION_VERSIONS, ...(sdk === 'v2' && transport !== 'sse' ? [MODERN] : [])].map((version) => ({
      sdk,
      transport,
      version,
    })),
  ),
);

export const namePairing = ({ sdk, transport, version }) => `${sdk} over ${transport} on ${version}`;

export interface ConnectOptions {
  /** `'v1'` is @modelcontextprotocol/sdk, `'v2'` (the default) is @modelcontextprotocol/client. */
  sdk?: string;
  /** `'http'`, `'sse'` or `'stdio'`. Default: stdio with a `script`, else http. */
  transport?: string;
  /** The revision to negotiate. Default 2025-11-25. */
  version?: string;
  url?: string | URL;
  headers?: Record<string, string>;
  /** A JavaScript or TypeScript file that serves stdio, with its arguments and extra environment. */
  script?: string;
  args?: string[];
  env?: Record<string, string>;
  capabilities?: object;
  /** By method, such as `'elicitation/create'`: `(request, extra) => result`. Set before connecting. */
  handlers?: Record<string, (request: any, extra: any) => unknown>;
  /** More for the SDK's own constructors. */
  clientOptions?: object;
  transportOptions?: object;
  /** Takes the function that disconnects. Default: it runs after the test. */
  cleanup?: (close: () => unknown) => void;
}

/**
 * Gives the SDK's `client` and `transport`; `notifications` from the server, other than progress and cancellation;
 * `errors` that the client reported; the child's `stderr()`; and `callTool`, which has one signature for both SDKs.
 */
export async function connect(options: ConnectOptions) {
  const { sdk = 'v2', version = '2025-11-25', capabilities = {}, handlers = {}, cleanup = afterTest } = options;
  const client: any = new (sdk === 'v1' ? ClientV1 : v2.Client)(OFFICIAL_CLIENT_INFO, {
    capabilities,
    ...(version === MODERN && { versionNegotiation: { mode: { pin: MODERN } } }),
    ...options.clientOptions,
  });
  const notifications = [];
  const errors = [];
  client.fallbackNotificationHandler = async (notification) => void notifications.push(notification);
  client.onerror = (error) => errors.push(error);
  for (const [method, handler] of Object.entries(handlers)) {
    client.setRequestHandler(sdk === 'v1' ? requestSchemaOf(method) : method, handler);
  }

  const transport = openTransport(sdk, options);
  if (version !== MODERN) offerVersion(transport, version);
  let stderr = '';
  transport.stderr?.on('data', (chunk) => (stderr += chunk));
  cleanup(() => client.close());
  await client.connect(transport);

  /** `requestOptions` are the SDK's: `signal`, `onprogress`, `timeout`. */
  const callTool = (name, args?, { meta, ...requestOptions }: any = {}) => {
    const params = { name, arguments: args, ...(meta && { _meta: meta }) };
    return sdk === 'v1' ? client.callTool(params, undefined, requestOptions) : client.callTool(params, requestOptions);
  };
  return { client, transport, notifications, errors, stderr: () => stderr, callTool };
}

function openTransport(sdk, { transport, url, headers, script, args = [], env, transportOptions }: ConnectOptions) {
  const kind = transport ?? (script ? 'stdio' : 'http');
  const Transport = TRANSPORTS[sdk][kind];
  if (kind !== 'stdio') return new Transport(new URL(url), { requestInit: { headers }, ...transportOptions });
  return new Transport({
    command: process.execPath,
    args: ['--import', 'tsx', script, ...args],
    env,
    stderr: 'pipe',
    ...transportOptions,
  });
}

/** 1.x has no setting for the revision that it asks for, so the handshake is changed on its way out. */
function offerVersion(transport, protocolVersion) {
  const send = transport.send.bind(transport);
  transport.send = (message, options) =>
    send(
      message.method === 'initialize' ? { ...message, params: { ...message.params, protocolVersion } } : message,
      options,
    );
}

function requestSchemaOf(method) {
  return ServerRequestSchema.options.find((schema) => schema.shape.method.value === method);
}
