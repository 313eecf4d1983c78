// Bundles each entry point, because loading a hundred small modules would take longer than all the rest of start-up.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const entryPoints = [
  ...Object.values(manifest.exports).flatMap((entry) => entry.default ?? []),
  ...Object.values(manifest.bin),
  manifest.imports['#hooks'],
].map((output) => output.replace(/^(\.\/)?dist\//, '').replace(/\.js$/, '.ts'));

/** The lazy loaders must stay CommonJS. Each importer is a bundle at a depth of its own, so the package names the file. */
const keepLazyApart = {
  name: 'keep-lazy-apart',
  setup: (bundler) => bundler.onResolve({ filter: /\/lazy\.cjs$/ }, () => ({ path: '#lazy', external: true })),
};

/** Writes the package's JavaScript into `outdir`. */
export async function bundle(outdir) {
  const shared = { outdir, platform: 'node', target: 'node20.19', logLevel: 'warning' };
  await build({
    ...shared,
    entryPoints,
    outbase: '.',
    bundle: true,
    splitting: true,
    format: 'esm',
    packages: 'external',
    chunkNames: 'chunks/[hash]',
    plugins: [keepLazyApart],
  });
  await build({ ...shared, entryPoints: ['lib/support/lazy.cts'], format: 'cjs', outExtension: { '.js': '.cjs' } });
}
