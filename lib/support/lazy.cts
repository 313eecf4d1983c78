// CommonJS, because only `require` is at once lazy, synchronous and visible to bundlers.

type LruModule = typeof import('lru-cache', { with: { 'resolution-mode': 'import' } });

const lazy = {
  ajv2020: () => (require('ajv/dist/2020.js') as typeof import('ajv/dist/2020.js')).Ajv2020,
  ajvDraft7: () => (require('ajv') as typeof import('ajv')).Ajv,
  ajvFormats: () => (require('ajv-formats') as typeof import('ajv-formats')).default,
  lruCache: () => (require('lru-cache') as LruModule).LRUCache,
  mimeTypes: () => require('mime-types') as typeof import('mime-types'),
  rateLimiters: () => require('rate-limiter-flexible') as typeof import('rate-limiter-flexible'),
  zod3Converter: () => require('zod-to-json-schema') as typeof import('zod-to-json-schema'),
  zod4Core: () => require('zod/v4/core') as typeof import('zod/v4/core'),
};

export = lazy;
