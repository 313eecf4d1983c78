import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { lookup } from 'mime-types';
import { CACHE_HINT_RULES, COMMON_RULES } from '../lib/define/compiled.js';
import { defineResource } from '../lib/define/define.js';
import type { ResourceDefinition, ResourceKeys } from '../lib/define/types.js';
import { ToolError } from '../lib/protocol/errors.js';
import type { ResourceContents, ResourceInfo } from '../lib/protocol/types.js';
import { result } from '../lib/results/helpers.js';
import { omit, quote } from '../lib/support/objects.js';
import * as rules from '../lib/support/rules.js';
import { FolderTree, readStart, type Entry } from './folder-tree.js';

/** How a folder is served. A resource's other keys, such as `scopes`, `visible` and `ttlMs`, apply to every file. */
export interface FolderOptions extends Omit<ResourceKeys, 'name' | 'uri' | 'mimeType' | 'size' | 'list'> {
  /** The template's name. Default `'files'`. */
  name?: string;
  /** What goes before a file's path in its URI. Default `file:///<name>/`, which tells nothing about the disk. */
  uriPrefix?: string;
  /** Reading a larger file is an error. Default 4 MiB. */
  maxBytes?: number;
  /** Serve files and folders whose name starts with a dot. Default `false`. */
  dotfiles?: boolean;
  /** Hides a file, or a folder and all that is in it. It gets a path such as `'drafts/plan.md'`. */
  exclude?: (path: string) => boolean;
  /** `false` keeps the files out of `resources/list`, for a folder too large to walk. Default `true`. */
  list?: boolean;
}

const FOLDER_RULES = {
  ...omit(COMMON_RULES, 'handler', 'input', 'ask', 'requiredCapabilities'),
  ...CACHE_HINT_RULES,
  name: rules.nonEmptyString,
  uriPrefix: rules.rule(
    'the start of a URI that ends in "/", such as "docs:///"',
    (value) => typeof value === 'string' && /^[a-z][a-z\d+.-]*:[^\s{}?#]*\/$/i.test(value),
  ),
  maxBytes: rules.integer(1),
  dotfiles: rules.boolean,
  exclude: rules.callable,
  list: rules.boolean,
};

/** Source files whose extension the MIME registry gives to something else: `.ts` is video there. */
const MISTAKEN_SOURCE = /\.(m?ts|rs)$/i;
const NEVER_TEXT = /^(image|audio|video|font)\/(?!.*\+xml$)|^application\/(pdf|octet-stream)$/;

/**
 * Serves a folder, read-only, as one resource template with a listing and completions. Nothing outside it can be reached.
 *
 * @example
 * resources: [folderResources('./docs', { name: 'docs', scopes: ['docs:read'] })]
 */
export function folderResources(folder: string | URL, options: FolderOptions = {}): ResourceDefinition {
  rules.checkKeys('folderResources', options, FOLDER_RULES);
  const {
    name = 'files',
    uriPrefix = `file:///${encodeURIComponent(name)}/`,
    maxBytes = 4 * 1024 * 1024,
    dotfiles = false,
    exclude = () => false,
    list = true,
    ...keys
  } = options;
  const tree = new FolderTree(checkFolder(folder), dotfiles, exclude);
  const uriOf = (path: string): string => uriPrefix + path.split('/').map(encodeURIComponent).join('/');

  async function read(path: string, uri: string): Promise<unknown> {
    const entry = await tree.locate(path);
    // One byte past the bound shows a file to be too large, even one that has grown since.
    const bytes = entry?.stats.isFile() ? await readStart(entry, maxBytes + 1) : undefined;
    if (!bytes) return undefined;
    if (bytes.length > maxBytes) throw new ToolError(`${quote(path)} is larger than maxBytes (${maxBytes}).`);
    return result({ contents: [contentsOf(uri, path, bytes)] });
  }

  async function listFiles(): Promise<ResourceInfo[]> {
    const resources = [];
    for await (const { path, stats } of tree.files()) {
      const annotations = { ...keys.annotations, lastModified: stats.mtime.toISOString() };
      resources.push({ uri: uriOf(path), name: path, mimeType: likelyType(path), size: stats.size, annotations });
    }
    return resources;
  }

  async function completePath(typed: string): Promise<string[]> {
    const parent = await tree.locate(typed.slice(0, Math.max(0, typed.lastIndexOf('/'))));
    const entries = parent ? await tree.children(parent) : [];
    const show = ({ path, stats }: Entry): string => (stats.isDirectory() ? `${path}/` : path);
    return entries.flatMap((entry) => (entry.path.startsWith(typed) ? show(entry) : [])).sort();
  }

  return defineResource({
    ...keys,
    name,
    uriTemplate: `${uriPrefix}{+path}` as 'prefix/{+path}',
    list: list ? listFiles : undefined,
    complete: { path: completePath },
    handler: ({ path }, ctx) => read(path, ctx.request.params.uri as string),
  });
}

function checkFolder(folder: string | URL): string {
  const path = folder instanceof URL ? fileURLToPath(folder) : folder;
  // An unset variable must not come to mean the working directory.
  if (rules.nonEmptyString.test(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  throw new rules.ConfigError(`folderResources: ${JSON.stringify(path)} is not a folder. Give the path of one.`);
}

function likelyType(path: string): string | undefined {
  // With a folder before it, a file named "png" is not taken for an extension.
  return MISTAKEN_SOURCE.test(path) ? 'text/plain' : lookup(`./${path}`) || undefined;
}

/** Text only where no byte is lost by it. */
function contentsOf(uri: string, path: string, bytes: Buffer): ResourceContents {
  const mimeType = likelyType(path) ?? 'text/plain';
  if (!NEVER_TEXT.test(mimeType) && isUtf8(bytes) && !bytes.includes(0)) {
    return { uri, mimeType, text: bytes.toString() };
  }
  return { uri, mimeType: lookup(`./${path}`) || 'application/octet-stream', blob: bytes.toString('base64') };
}
