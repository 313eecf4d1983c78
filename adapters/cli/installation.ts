import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** One installed copy of this package. */
interface Installation {
  version: string;
  bin: string;
}

function findInstallation(from: string): Installation {
  const require = createRequire(from);
  const manifest = require.resolve('plain-mcp/package.json');
  const { version, bin } = require(manifest) as { version: string; bin: { 'plain-mcp': string } };
  return { version, bin: join(dirname(manifest), bin['plain-mcp']) };
}

export const ownInstallation = findInstallation(import.meta.url);

/** The copy that a source's imports find, else the one that is running. */
export function installationFor(source: string): Installation {
  try {
    return findInstallation(join(source, 'index.js'));
  } catch {
    return ownInstallation;
  }
}
