import { dirname, sep } from 'node:path';
import { createRequire } from 'node:module';

/** One import that the hooks saw. */
export interface Import {
  parent?: string;
  file?: string;
  isMissing?: boolean;
  /** It is of `plain-mcp/load`. */
  readsFolders?: boolean;
}

const OWN_CODE = dirname(dirname(createRequire(import.meta.url).resolve('plain-mcp'))) + sep;

export function isUserFile(path: string): boolean {
  return !path.includes(`${sep}node_modules${sep}`) && !path.startsWith(OWN_CODE);
}

/** Which of the user's files import which. */
export class ModuleGraph {
  readonly #importers = new Map<string, Set<string>>();
  /** Files that may load differently although nothing that they import has changed. */
  readonly #volatile = new Set<string>();
  hasMissingImports = false;

  get files(): string[] {
    return [...this.#importers.keys()];
  }

  has(file: string): boolean {
    return this.#importers.has(file);
  }

  add({ parent, file, isMissing, readsFolders }: Import): void {
    if (file && !this.has(file)) this.#importers.set(file, new Set());
    if (!parent || !isUserFile(parent)) return;
    if (file) this.#importers.get(file)!.add(parent);
    if (isMissing || readsFolders) this.#volatile.add(parent);
    this.hasMissingImports ||= isMissing === true;
  }

  /** The files that must run again after these changed. The others keep their state, such as a database connection. */
  takeStale(changed: Iterable<string>): Set<string> {
    const stale = new Set([...changed, ...this.#volatile]);
    for (const file of stale) for (const importer of this.#importers.get(file) ?? []) stale.add(importer);
    this.#volatile.clear();
    this.hasMissingImports = false;
    return stale;
  }
}
