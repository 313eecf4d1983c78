import type { LRUCache } from 'lru-cache';
import type { Definition, ResourceDefinition } from '../define/types.js';
import { Serialized } from '../protocol/outgoing.js';
import { InMemoryResourceRepository } from '../repository/memory-resources.js';
import { InMemoryRepository } from '../repository/memory.js';
import lazy from '../support/lazy.cjs';

const CACHED_BYTES = 64 * 1024 * 1024;

/** What is known of one version of an in-memory repository. */
interface Snapshot {
  version: number;
  /** Whether the lists depend on the caller. */
  isPersonal: boolean;
}

/** Serialized list replies. A key says exactly which entries its reply holds, so callers who see the same share one. */
export class ListCache {
  readonly #snapshots = new Map<object, Snapshot>();
  #replies: LRUCache<string, Serialized> | undefined;

  /** `undefined` for a custom repository, which may answer differently each time. */
  snapshotOf(repository: object): Snapshot | undefined {
    if (!isBuiltIn(repository)) return undefined;
    let snapshot = this.#snapshots.get(repository);
    if (snapshot?.version !== repository.version) {
      const isPersonal = repository
        .all()
        .some((definition) => definition.visible ?? (definition as ResourceDefinition).list);
      this.#snapshots.set(repository, (snapshot = { version: repository.version, isPersonal }));
    }
    return snapshot;
  }

  get(key: string): Serialized | undefined {
    return this.#replies?.get(key);
  }

  remember(key: string, build: () => Serialized): Serialized {
    this.#replies ??= new (lazy.lruCache())({ maxSize: CACHED_BYTES });
    let reply = this.#replies.get(key);
    if (!reply) {
      const { members } = build();
      reply = new Serialized(members, Buffer.from(members));
      this.#replies.set(key, reply, { size: key.length + 2 * members.length });
    }
    return reply;
  }
}

/** A subclass with its own `list` may well look at the caller. */
function isBuiltIn(repository: object): repository is InMemoryRepository<Definition> {
  if (!(repository instanceof InMemoryRepository) || repository.list !== InMemoryRepository.prototype.list) {
    return false;
  }
  if (!(repository instanceof InMemoryResourceRepository)) return true;
  return repository.listTemplates === InMemoryResourceRepository.prototype.listTemplates;
}
