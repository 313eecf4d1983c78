import type { Definition, ResourceDefinition } from '../define/types.js';
import { toList } from '../support/objects.js';
import type { Settings } from './settings.js';

const SHORTEST_STRONG_SECRET = 32;

/** What will work, but probably not as its author meant. */
export function startupWarnings(settings: Settings, definitions: readonly Definition[]): string[] {
  const warnings: string[] = [];
  const namesOf = (matches: (definition: ResourceDefinition) => unknown): string =>
    (definitions as ResourceDefinition[])
      .filter(matches)
      .map(({ name }) => JSON.stringify(name))
      .join(', ');

  const sessionBound = namesOf(({ needsSession }) => needsSession);
  if (sessionBound && (settings.modernRevisions.length > 0 || !settings.sessions)) {
    warnings.push(
      `needsSession hides ${sessionBound} from modern clients and from any other caller without a session.`,
    );
  }
  if (settings.modernRevisions.length === 0) {
    const hinted = namesOf(({ ttlMs, cacheScope }) => ttlMs !== undefined || cacheScope !== undefined);
    const places = [hinted, settings.listCache && 'listCache'].filter(Boolean).join(', ');
    if (places) warnings.push(`The cache hints of ${places} have no effect: protocolVersions has no modern revision.`);
  }
  if (toList(settings.secret ?? []).some((secret) => secret.length < SHORTEST_STRONG_SECRET)) {
    warnings.push(`A secret shorter than ${SHORTEST_STRONG_SECRET} characters may be guessed. Use a long random one.`);
  }
  if (settings.cors && !settings.allowedOrigins?.length) warnings.push('cors has no effect without allowedOrigins.');
  return warnings;
}
