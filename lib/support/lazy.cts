// CommonJS, because only `require` is at once lazy, synchronous and visible to bundlers.
// It is `module.require` because under tsx on Node 20 the bare one cannot load these packages.

type LruModule = typeof import('lru-cache', { with: { 'resolution-mode': 'import' } });

const lazy = {
  ajv2020: () => (module.require('ajv/dist/2020.js') as typeof import('ajv/dist/2020.js')).Ajv2020,
  ajvDraft7: () => (module.require('ajv') as typeof import('ajv')).Ajv,
  ajvFormats: () => (module.require('ajv-formats') as typeof import('ajv-formats')).default,
  lruCache: () => (module.require('lru-cache') as LruModule).LRUCache,
  mimeTypes: () => module.require('mime-types') as typeof import('mime-types'),
  rateLimiters: () => module.require('rate-limiter-flexible') as typeof import('rate-limiter-flexible'),
  zod3Converter: () => module.require('zod-to-json-schema') as typeof import('zod-to-json-schema'),
  zod4Core: () => module.require('zod/v4/core') as typeof import('zod/v4/core'),
};

export = lazy;
