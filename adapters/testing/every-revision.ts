import type { Config } from '../../lib/config/types.js';
import { PROTOCOL_VERSIONS, type ProtocolVersion } from '../../lib/protocol/revisions.js';
import { isServer, toServer, type ServerSource } from '../../lib/server.js';
import { offeredRevisions, testClient } from './client.js';
import type { TestClient, TestClientOptions } from './types.js';

/**
 * Runs one test on each revision that the server offers, oldest first, or on those from `since` on.
 * Each run gets a client of its own and, from a config, a server of its own. A failure names its revision.
 *
 * @example
 * await onEveryRevision(config, async (client) => {
 *   assert.equal(textOf(await client.callTool('add', { a: 1, b: 2 })), '3');
 * });
 */
export async function onEveryRevision<C extends Config>(
  source: ServerSource<C>,
  test: (client: TestClient<C>) => unknown,
  options: Omit<TestClientOptions, 'protocolVersion'> & { since?: ProtocolVersion } = {},
): Promise<void> {
  const { since = PROTOCOL_VERSIONS[0]!, ...clientOptions } = options;
  const offered = isServer(source)
    ? offeredRevisions(toServer(source).core).map(({ version }) => version)
    : (source.protocolVersions ?? PROTOCOL_VERSIONS);
  const first = PROTOCOL_VERSIONS.indexOf(since);
  const versions = PROTOCOL_VERSIONS.filter((version, index) => index >= first && offered.includes(version));
  if (first < 0 || versions.length === 0) throw new Error(`The server offers no revision from ${since} on.`);

  for (const protocolVersion of versions) {
    const client = await testClient(source, { ...clientOptions, protocolVersion });
    try {
      await test(client);
    } catch (error) {
      throw named(error, protocolVersion);
    } finally {
      await client.close();
    }
  }
}

/** The same error, so that a test runner still shows its diff. */
function named(error: unknown, version: ProtocolVersion): unknown {
  if (!(error instanceof Error)) return error;
  const { message, stack } = error;
  const labelled = `On ${version}: ${message}`;
  // Defined, not assigned: a `DOMException`, such as an abort, has no setter for these.
  return Object.defineProperties(error, {
    message: { value: labelled, writable: true, configurable: true },
    stack: { value: stack?.replace(message, () => labelled), writable: true, configurable: true },
  });
}
