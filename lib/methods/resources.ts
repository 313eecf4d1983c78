import { compileResource, type CompiledResource } from '../define/resource.js';
import type { ResourceDefinition } from '../define/types.js';
import type { Variables } from '../define/uri-template.js';
import type { Call } from '../dispatch/call.js';
import { Dialogue } from '../input/dialogue.js';
import { resourceInfoFor } from '../protocol/dialect.js';
import { ErrorCode, McpError } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import type { ResourceInfo, ResourceResult } from '../protocol/types.js';
import type { Page, PageRequest } from '../repository/types.js';
import { SortedMap } from '../repository/sorted.js';
import { listedResource, resourceResult } from '../results/resource.js';
import { all, andThen, filter, type MaybePromise } from '../support/async.js';
import { quote, type JsonObject } from '../support/objects.js';
import { canSee, checkCapabilities, checkScopes, findVisible, holdsScopes } from './access.js';
import { invoke, parseTextArguments } from './invoke.js';
import { list } from './listing.js';
import { uriParam } from './params.js';
import { toPage } from './selection.js';

const isTemplate = ({ uriTemplate }: ResourceDefinition): boolean => uriTemplate !== undefined;

export function listResources(call: Call): MaybePromise<Result> {
  return list(call, {
    field: 'resources',
    repository: call.core.catalog.resources,
    compile: compileResource,
    belongs: (definition) => !isTemplate(definition),
    sequel: (page) => andThen(listingTemplates(call), (templates) => enumerate(call, templates, page)),
  });
}

export function listTemplates(call: Call): MaybePromise<Result> {
  return list(call, {
    field: 'resourceTemplates',
    repository: call.core.catalog.resources,
    read: (page) => readTemplates(call, page),
    compile: compileResource,
    belongs: isTemplate,
  });
}

function readTemplates({ core, ctx }: Call, page: PageRequest): MaybePromise<Page<ResourceDefinition>> {
  const { resources } = core.catalog;
  return andThen(resources.listTemplates ? resources.listTemplates(page, ctx) : resources.list(page, ctx), toPage);
}

function listingTemplates(call: Call): MaybePromise<ResourceDefinition[]> {
  return andThen(readTemplates(call, {}), ({ items }) => items.filter((template) => template.list));
}

/** The resources that templates enumerate, or `undefined` if none can. Their names are data, so scopes apply. */
function enumerate(
  call: Call,
  templates: ResourceDefinition[],
  page: PageRequest,
): MaybePromise<Page<string> | undefined> {
  if (templates.length === 0) return undefined;
  const { core, channel, ctx, dialect } = call;
  const mayList = (template: ResourceDefinition): MaybePromise<boolean> =>
    holdsScopes(core.settings, channel.auth, template.scopes) && canSee(call, template);
  const resourcesOf = (template: ResourceDefinition): MaybePromise<ResourceInfo[]> =>
    andThen(template.list!(ctx), (rows) => rows.map((row) => listedResource(row, template)));
  return andThen(filter(templates, mayList), (allowed) =>
    andThen(all(allowed.map(resourcesOf)), (lists) => {
      const { items, nextCursor } = new SortedMap(lists.flat().map((info) => [info.uri, info])).page(page);
      return { items: items.map((info) => JSON.stringify(resourceInfoFor(dialect, info))), nextCursor };
    }),
  );
}

interface Match {
  compiled: CompiledResource;
  variables: Variables;
}

/** The resource at `uri`, if there is one that this caller can see. */
export function findResource(call: Call, uri: string): MaybePromise<Match | undefined> {
  return andThen(findVisible(call, call.core.catalog.resources, uri), (definition) => {
    if (!definition) return undefined;
    const compiled = compileResource(definition);
    const variables = compiled.template ? compiled.template.match(uri) : {};
    return variables && { compiled, variables };
  });
}

export function resourceNotFound(uri: string): McpError {
  return new McpError(ErrorCode.ResourceNotFound, `Resource not found: ${quote(uri)}.`, { uri });
}

export function readResource(call: Call): MaybePromise<Result> {
  const uri = uriParam(call);
  Dialogue.resume(call);
  return andThen(findResource(call, uri), (match) => {
    if (!match) throw resourceNotFound(uri);
    const { compiled, variables } = match;
    checkScopes(call, compiled.definition);
    checkCapabilities(call, compiled);
    return invoke(call, {
      compiled,
      given: variables,
      parse: (sent) => parseTextArguments(call, compiled, sent),
      finish: (value) => finishRead(call, compiled.definition, uri, value),
    });
  });
}

function finishRead(call: Call, definition: ResourceDefinition, uri: string, value: unknown): JsonObject {
  const read = resourceResult(value, uri, definition, call.dialect);
  if (read.contents.length === 0) throw resourceNotFound(uri);
  const { contents, ttlMs: readTtlMs, cacheScope, resultType: _, ...extras } = read as ResourceResult & JsonObject;
  const result: JsonObject = { contents, ...extras };
  if (!call.revision.isModern) return result;

  const dependsOnAnswers = call.params.inputResponses !== undefined || call.params.requestState !== undefined;
  const isRestricted = dependsOnAnswers || definition.visible !== undefined || Boolean(definition.scopes?.length);
  const ttlMs = Math.floor(readTtlMs ?? definition.ttlMs ?? 0);
  result.ttlMs = dependsOnAnswers || !(ttlMs > 0) ? 0 : Math.min(ttlMs, Number.MAX_SAFE_INTEGER);
  result.cacheScope = !isRestricted && (cacheScope ?? definition.cacheScope) === 'public' ? 'public' : 'private';
  return result;
}
