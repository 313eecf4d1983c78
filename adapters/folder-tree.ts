// The files that a served folder shows. Reads, listings and completions all pass the same checks, so they agree.
import { constants, type Stats } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';

/** A file or folder that may be shown. */
export interface Entry {
  /** From the served folder, with forward slashes. */
  path: string;
  /** Where it is on disk, with links resolved. */
  location: string;
  /** Where the served folder is on disk. */
  root: string;
  /** How many symbolic links lead to it. */
  links: number;
  stats: Stats;
}

/** A name that this platform could read as more than one step: Windows also has `\`, drives and `file:stream`. */
const NOT_A_NAME = sep === '/' ? /^\.{0,2}$|\0/ : /^[. ]*$|[\0\\:]/;

/** Failures that a client can cause by its choice of path. Telling them apart would show what is outside the folder. */
const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'EACCES', 'EPERM']);

/** A link to its own folder would otherwise let one path cost thousands of look-ups. */
const MOST_LINKS = 8;

export class FolderTree {
  readonly #folder: string;
  readonly #showsDotfiles: boolean;
  readonly #excludes: (path: string) => boolean;

  constructor(folder: string, showsDotfiles: boolean, excludes: (path: string) => boolean) {
    this.#folder = folder;
    this.#showsDotfiles = showsDotfiles;
    this.#excludes = excludes;
  }

  /** What is at `path`. Every step must stay inside: a way out and back in would confirm the names out there. */
  async locate(path: string): Promise<Entry | undefined> {
    let entry: Entry | undefined = await this.#top();
    for (const name of path === '' ? [] : path.split('/')) {
      entry = await this.#child(entry, name);
      if (!entry) break;
    }
    return entry;
  }

  /** What is directly in a folder. */
  async children(parent: Entry): Promise<Entry[]> {
    const names = (await readdir(parent.location).catch(absent)) ?? [];
    const entries = await Promise.all(names.map((name) => this.#child(parent, name)));
    return entries.filter((entry) => entry !== undefined);
  }

  /** Every file. Linked folders are not entered: they may form a loop, and their files are listed where they are. */
  async *files(parent?: Entry): AsyncGenerator<Entry> {
    for (const entry of await this.children(parent ?? (await this.#top()))) {
      if (entry.stats.isFile()) yield entry;
      else if (entry.links === 0) yield* this.files(entry);
    }
  }

  /** Resolved each time, because deployments switch a link from one release to the next. */
  async #top(): Promise<Entry> {
    const root = await realpath(this.#folder);
    return { root, path: '', location: root, links: 0, stats: await stat(root) };
  }

  /** Both the path as it is written and the one that it really leads to must be fit to show. */
  async #child(parent: Entry, name: string): Promise<Entry | undefined> {
    const { root } = parent;
    const path = parent.path === '' ? name : `${parent.path}/${name}`;
    if (parent.links > MOST_LINKS || !this.#mayShow(path.split('/'))) return undefined;
    const written = join(parent.location, name);
    const location = await realpath(written).catch(absent);
    // A way out of the folder starts with "..", or on Windows with another drive.
    if (location === undefined || !this.#mayShow(relative(root, location).split(sep))) return undefined;
    const stats = await stat(location).catch(absent);
    if (!stats?.isFile() && !stats?.isDirectory()) return undefined;
    return { root, path, location, links: parent.links + Number(location !== written), stats };
  }

  #mayShow(names: string[]): boolean {
    if (names.some((name) => NOT_A_NAME.test(name) || (!this.#showsDotfiles && name.startsWith('.')))) return false;
    let path = '';
    return !names.some((name) => this.#excludes((path = path === '' ? name : `${path}/${name}`)));
  }
}

/** The first `length` bytes of a file. The flags refuse a link, and do not wait on a pipe, put there since `locate`. */
export async function readStart({ location }: Entry, length: number): Promise<Buffer | undefined> {
  const file = await open(location, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(absent);
  return file && buffer(file.createReadStream({ end: length - 1 }));
}

function absent(error: NodeJS.ErrnoException): undefined {
  if (!ABSENT.has(error.code!)) throw error;
}
