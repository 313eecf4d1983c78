// Before Node 24, every AsyncLocalStorage that was ever used taxes every later promise. A process serves many rows,
// so without this a library that makes one for each server would get slower from row to row.
import asyncHooks from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';

const stores = [];

class TrackedStore extends asyncHooks.AsyncLocalStorage {
  constructor(...args) {
    super(...args);
    stores.push(this);
  }
}

// Node 24 exposes the class through a getter, so assignment would throw.
Object.defineProperty(asyncHooks, 'AsyncLocalStorage', { value: TrackedStore });
syncBuiltinESMExports();

/** A store that is still in use enables itself again. */
export function disableAsyncStores() {
  for (const store of stores) store.disable();
}
