import type { ProtocolVersion } from '../../lib/protocol/revisions.js';
import { testClient, type TestClient, type TestClientOptions } from '../testing/index.js';
import { openSource, withTerminalLog } from './source.js';

export interface CallerOptions {
  as?: string;
  scope?: string[];
}

export interface ClientOptions extends CallerOptions {
  protocol?: ProtocolVersion;
  json?: boolean;
}

export function authOf({ as, scope }: CallerOptions): TestClientOptions['auth'] {
  return as || scope ? { subject: as ?? 'cli', scopes: scope } : undefined;
}

export async function openClient(
  source: string,
  options: ClientOptions,
  more?: TestClientOptions,
): Promise<TestClient> {
  const exported = withTerminalLog(await openSource(source));
  return (await testClient(exported, {
    auth: authOf(options),
    protocolVersion: options.protocol,
    ...more,
  })) as TestClient;
}
