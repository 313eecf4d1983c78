// The main thread's end of the hooks.
import { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { MessageChannel, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { ModuleGraph, isUserFile, type Import } from './graph.js';

const require = createRequire(import.meta.url);
const graph = new ModuleGraph();
let port: MessagePort | undefined;

/** From now on TypeScript files can be imported, and files can be imported again. */
export function installLoader(): void {
  if (port) return;
  const { port1, port2 } = new MessageChannel();
  port = port1;
  process.setSourceMapsEnabled(true);
  register('#hooks', import.meta.url, { data: port2, transferList: [port2] });
}

export function importUserFile(path: string): Promise<{ default?: unknown; config?: unknown }> {
  return import(pathToFileURL(path).href);
}

/** What has been imported so far. */
export function currentGraph(): ModuleGraph {
  for (let seen; (seen = port && receiveMessageOnPort(port));) graph.add(seen.message as Import);
  // The hooks do not see `require`.
  for (const [parent, module] of Object.entries(require.cache)) {
    for (const { filename } of module!.children ?? []) if (isUserFile(filename)) graph.add({ parent, file: filename });
  }
  return graph;
}

/** Makes the next import of these files, and of all that depend on them, run them again. */
export function forget(changed: Iterable<string>): void {
  const stale = [...currentGraph().takeStale(changed)];
  const required = stale.filter((file) => require.cache[file]);
  for (const file of stale) port!.postMessage(file);
  for (const file of required) delete require.cache[file];
  // Left to `import`, a module that re-exports a forgotten one would get an empty object from Node's cache of paths.
  for (const file of required) {
    try {
      require(file);
    } catch {
      // The import that follows reports it, if the file is still in use.
    }
  }
}
