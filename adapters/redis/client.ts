import { ignore } from '../../lib/support/async.js';
import { ConfigError } from '../../lib/support/rules.js';

/** A client from the `redis` or the `ioredis` package, for a single Redis server. */
export interface RedisClient {
  /** Makes a second connection, which the backplane uses to subscribe. */
  duplicate(): unknown;
}

interface Emitter {
  on(event: string, listener: (...args: string[]) => void): unknown;
  off(event: string, listener: () => void): unknown;
}

interface NodeRedis extends Emitter {
  readonly options: { keyPrefix?: string; database?: number };
  readonly isOpen: boolean;
  readonly isReady: boolean;
  connect(): Promise<unknown>;
  sendCommand(args: string[]): Promise<unknown>;
  subscribe(channels: string[], listener: (message: string) => void): Promise<unknown>;
  destroy?(): void;
  disconnect(): Promise<unknown>;
}

interface IoRedis extends Emitter {
  readonly options: { keyPrefix?: string; db?: number };
  readonly status: string;
  connect(): Promise<unknown>;
  call(name: string, args: string[]): Promise<unknown>;
  subscribe(...channels: string[]): Promise<unknown>;
  disconnect(): void;
}

/** The few things that the two packages do differently. */
export interface Link {
  readonly isReady: boolean;
  /** The client's own `keyPrefix`, where the client does not add it to raw commands itself. */
  readonly keyPrefix: string;
  /** Channels are common to all databases and get no `keyPrefix`, so their names must carry both. */
  readonly channelPrefix: string;
  /** Connects a client that its owner has not connected, and tells whether it had to. */
  open(): boolean;
  command(name: string, args?: string[]): Promise<unknown>;
  /** Both packages subscribe again by themselves after a reconnect. */
  subscribe(channels: string[], listener: (message: string) => void): Promise<unknown>;
  /** Calls `listener` whenever `isReady` may have changed, until the function it returns is called. */
  watch(listener: (error?: unknown) => void): () => void;
  destroy(): void;
}

export function linkTo(client: unknown): Link {
  const has = (member: string): boolean => typeof client === 'object' && client !== null && member in client;
  if (has('masters') || has('slots')) {
    throw new ConfigError('redisBackplane cannot use Redis Cluster. Give it a client for a single Redis server.');
  }
  if (has('isReady') && has('sendCommand')) return nodeRedisLink(client as NodeRedis);
  if (has('status') && has('call')) return ioRedisLink(client as IoRedis);
  throw new ConfigError(
    'redisBackplane takes a client from the "redis" or "ioredis" package. Await it first if it is a promise.',
  );
}

function watcher(client: Emitter, events: string[]): Link['watch'] {
  // Without it a lost connection ends the process. It stays, because `redis` mishandles losing its last listener.
  client.on('error', ignore);
  return (listener) => {
    for (const event of events) client.on(event, listener);
    return () => events.forEach((event) => client.off(event, listener));
  };
}

function nodeRedisLink(client: NodeRedis): Link {
  const { keyPrefix = '', database = 0 } = client.options;
  return {
    keyPrefix,
    channelPrefix: `${database}:${keyPrefix}`,
    get isReady() {
      return client.isReady;
    },
    open: () => !client.isOpen && Boolean(client.connect().catch(ignore)),
    command: (name, args = []) => client.sendCommand([name, ...args]),
    subscribe: (channels, listener) => client.subscribe(channels, listener),
    watch: watcher(client, ['ready', 'error', 'reconnecting', 'end']),
    destroy() {
      if (client.isOpen) void (client.destroy ? client.destroy() : client.disconnect().catch(ignore));
    },
  };
}

function ioRedisLink(client: IoRedis): Link {
  const { keyPrefix = '', db = 0 } = client.options;
  let onMessage: (message: string) => void;
  return {
    keyPrefix: '',
    channelPrefix: `${db}:${keyPrefix}`,
    get isReady() {
      return client.status === 'ready';
    },
    open: () => ['wait', 'end'].includes(client.status) && Boolean(client.connect().catch(ignore)),
    command: (name, args = []) => client.call(name.toLowerCase(), args),
    subscribe(channels, listener) {
      if (!onMessage) client.on('message', (_channel, message) => onMessage(message));
      onMessage = listener;
      return client.subscribe(...channels);
    },
    watch: watcher(client, ['ready', 'error', 'close']),
    destroy: () => client.disconnect(),
  };
}
