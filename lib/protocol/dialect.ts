// Newest-form data, cut down to what one caller's revision knows. Inputs are shared, so nothing is edited in place.
import { withoutNulls } from '../support/json.js';
import { isObject, omit, type JsonObject } from '../support/objects.js';
import { REVISIONS, type Revision } from './revisions.js';
import type { Annotations, BlockOptions, ContentBlock, ResourceContents, ResourceInfo } from './types.js';

/** A revision as one caller speaks it: MCP Apps hosts read `_meta.ui` even where the revision has no `_meta`. */
export interface Dialect {
  revision: Revision;
  keepsUiMeta: boolean;
}

const DIALECTS = new Map(
  REVISIONS.map((revision) => [revision, [false, true].map((keepsUiMeta) => ({ revision, keepsUiMeta }))]),
);

/** Always the same object for the same arguments, so it can key a cache. */
export function dialectOf(revision: Revision, keepsUiMeta: boolean): Dialect {
  return DIALECTS.get(revision)![Number(keepsUiMeta)]!;
}

function metaFor({ revision, keepsUiMeta }: Dialect, meta: JsonObject | undefined): JsonObject | undefined {
  if (revision.itemMeta) return meta;
  return keepsUiMeta && meta?.ui !== undefined ? { ui: meta.ui } : undefined;
}

function annotationsFor({ revision }: Dialect, annotations: Annotations | undefined): Annotations | undefined {
  return annotations && withoutNulls(revision.lastModified ? annotations : omit(annotations, 'lastModified'));
}

type Described = Pick<ResourceInfo, 'name' | 'title' | 'description' | 'icons' | '_meta'>;

/** The fields that every listed thing has. */
export function describeFor(dialect: Dialect, item: Described): JsonObject {
  return {
    name: item.name,
    title: dialect.revision.titles ? item.title : undefined,
    description: item.description,
    icons: dialect.revision.icons ? item.icons : undefined,
    _meta: metaFor(dialect, item._meta),
  };
}

export function resourceInfoFor(
  dialect: Dialect,
  item: Omit<ResourceInfo, 'uri'> & { uri?: string; uriTemplate?: string },
): JsonObject {
  const info = describeFor(dialect, item);
  if (item.uri === undefined) info.uriTemplate = item.uriTemplate;
  else Object.assign(info, { uri: item.uri, size: item.size });
  info.mimeType = item.mimeType;
  info.annotations = annotationsFor(dialect, item.annotations);
  return info;
}

export function contentsFor(dialect: Dialect, given: ResourceContents): ResourceContents {
  const contents = withoutNulls(given);
  return contents._meta ? { ...contents, _meta: metaFor(dialect, contents._meta) } : contents;
}

export function blockFor(dialect: Dialect, given: ContentBlock): ContentBlock {
  const block = withoutNulls(given);
  const { revision } = dialect;
  if (block.type === 'audio' && !revision.audio) {
    const resource = { uri: 'audio://content', mimeType: block.mimeType, blob: block.data };
    return { type: 'resource', resource, ...optionsFor(dialect, block) };
  }
  if (block.type === 'resource_link' && !revision.resourceLinks) {
    const text = [`${block.name}: ${block.uri}`, block.description].filter(Boolean).join('\n');
    return { type: 'text', text, ...optionsFor(dialect, block) };
  }
  const converted = block.annotations || block._meta ? { ...block, ...optionsFor(dialect, block) } : block;
  if (converted.type === 'resource') return { ...converted, resource: contentsFor(dialect, converted.resource) };
  return converted.type === 'resource_link' && !revision.icons ? omit(converted, 'icons') : converted;
}

function optionsFor(dialect: Dialect, block: BlockOptions): BlockOptions {
  return { annotations: annotationsFor(dialect, block.annotations), _meta: metaFor(dialect, block._meta) };
}

/** Older revisions want an object for each property: one boolean there fails a client's whole tool list. */
export function schemaFor({ revision }: Dialect, schema: JsonObject): JsonObject {
  if (revision.booleanSchemas || !isObject(schema.properties)) return schema;
  const properties = Object.entries(schema.properties).map(([name, property]) => {
    if (typeof property !== 'boolean') return [name, property];
    return [name, property ? {} : { not: {} }];
  });
  return { ...schema, properties: Object.fromEntries(properties) };
}
