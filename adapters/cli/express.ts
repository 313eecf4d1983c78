import { createRequire } from 'node:module';
import { ConfigError } from '../../lib/support/rules.js';

export function hasExpress(): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve('express'));
  } catch {
    return false;
  }
}

/** Express is an optional peer, so the HTTP side is loaded only for the commands that use it. */
export async function loadHttp(): Promise<typeof import('../../middleware/index.js')> {
  if (!hasExpress()) throw new ConfigError('Serving over HTTP needs Express. Run: npm install express');
  return import('../../middleware/index.js');
}
