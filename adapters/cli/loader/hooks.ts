// Node's module hooks. They run on a thread of their own, and talk to the CLI through a port.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { InitializeHook, LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { isUserFile, type Import } from './graph.js';
import { compile } from './typescript.js';

const TYPESCRIPT = /^file:[^?#]*\.m?ts($|[?#])/;

let port: MessagePort;
const versions = new Map<string, number>();

export const initialize: InitializeHook<MessagePort> = (given) => void (port = given);

export const resolve: ResolveHook = async (specifier, context, next) => {
  const report = (found: Omit<Import, 'parent'>): void => port.postMessage({ parent: pathOf(parentURL), ...found });
  const { parentURL } = context;
  if (/^plain-mcp($|\/)/.test(specifier)) {
    if (specifier === 'plain-mcp/load') report({ readsFolders: true });
    // Always this copy, even in a project that has none.
    return next(specifier, { ...context, parentURL: import.meta.url });
  }
  try {
    const resolved = await next(typeScriptFor(specifier, parentURL) ?? specifier, context);
    const file = pathOf(resolved.url);
    if (!file || !isUserFile(file)) return resolved;
    report({ file });
    return { ...resolved, url: withVersion(resolved.url, file) };
  } catch (error) {
    report({
      isMissing: true,
      file: specifier.startsWith('.') ? pathOf(new URL(specifier, parentURL).href) : undefined,
    });
    throw error;
  }
};

export const load: LoadHook = async (url, context, next) => {
  if (!TYPESCRIPT.test(url)) return next(url, context);
  const file = fileURLToPath(url);
  return { format: 'module', source: await compile(file, await readFile(file, 'utf8')), shortCircuit: true };
};

function pathOf(url: string | undefined): string | undefined {
  return url?.startsWith('file:') ? fileURLToPath(url) : undefined;
}

/** TypeScript files import each other as `./a.js`, or as `./a`. */
function typeScriptFor(specifier: string, parentURL = ''): string | undefined {
  if (!TYPESCRIPT.test(parentURL) || !specifier.startsWith('.')) return undefined;
  const candidates = /\.m?js$/.test(specifier)
    ? [specifier, specifier.replace(/js$/, 'ts')]
    : ['.ts', '.js', '/index.ts', '/index.js'].map((ending) => specifier + ending);
  return candidates.find((candidate) => existsSync(new URL(candidate, parentURL)));
}

/** Node never loads a URL twice, so a file that has gone stale gets a new one. */
function withVersion(url: string, file: string): string {
  for (let stale; (stale = receiveMessageOnPort(port));) {
    versions.set(stale.message, (versions.get(stale.message) ?? 0) + 1);
  }
  return versions.has(file) ? `${url}${url.includes('?') ? '&' : '?'}version=${versions.get(file)}` : url;
}
