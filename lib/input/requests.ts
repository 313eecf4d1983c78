import type { Compiled } from '../define/compiled.js';
import type { Call } from '../dispatch/call.js';
import { capabilityRefusal } from '../methods/access.js';
import { combineCapabilities, type CapabilityName } from '../protocol/capabilities.js';
import { blockFor } from '../protocol/dialect.js';
import { ToolError } from '../protocol/errors.js';
import type { ContentBlock, InputRequest, SamplingBlock, SamplingParams } from '../protocol/types.js';
import { randomId } from '../support/ids.js';
import { isObject, mapValues, own, toList, type JsonObject } from '../support/objects.js';
import { formFor } from './forms.js';

export type InputRequests = Readonly<Record<string, InputRequest>>;

/** The questions in the caller's revision. Throws if it cannot be asked one of them. */
export function requestsFor(call: Call, compiled: Compiled, requests: InputRequests): InputRequests {
  const refusal = capabilityRefusal(call, combineCapabilities(Object.values(requests).map(capabilityFor)));
  if (refusal) {
    const advice = 'Declare it in requiredCapabilities to refuse before anything runs, or check ctx.supports().';
    call.core.warnOnce(`${compiled.label} asked for a capability that its caller lacks. ${advice}`);
    throw refusal;
  }
  return mapValues(requests, ({ method, params = {} }) => {
    if (method === 'roots/list') return { method, params };
    return {
      method,
      params: method === 'elicitation/create' ? elicitationFor(call, params) : samplingFor(call, params),
    };
  });
}

function capabilityFor(request: InputRequest): CapabilityName {
  const { method, params } = request ?? {};
  if (method === 'roots/list') return 'roots';
  if (method === 'sampling/createMessage' && Array.isArray(params?.messages) && Number.isInteger(params.maxTokens)) {
    return params.tools || params.toolChoice ? 'sampling.tools' : 'sampling';
  }
  if (method === 'elicitation/create' && typeof params?.message === 'string') {
    if (params.mode === 'url' && URL.canParse(String(params.url))) return 'elicitation.url';
    if (params.mode !== 'url' && isObject(params.requestedSchema)) return 'elicitation';
  }
  throw new TypeError(
    'An input request must be roots/list, sampling/createMessage with "messages" and "maxTokens", or ' +
      'elicitation/create with "message" and either "requestedSchema" or an absolute "url".',
  );
}

function elicitationFor({ revision }: Call, params: JsonObject): JsonObject {
  if (params.mode === 'url') {
    return { ...params, elicitationId: revision.elicitationId ? (params.elicitationId ?? randomId()) : undefined };
  }
  const requestedSchema = formFor(revision, params.requestedSchema as JsonObject);
  return { ...params, mode: revision.forms === 'full' ? params.mode : undefined, requestedSchema };
}

function samplingFor({ revision, dialect, client }: Call, params: JsonObject): JsonObject {
  const { audio, samplingTools } = revision;
  const allowed = { text: true, image: true, audio, tool_use: samplingTools, tool_result: samplingTools };
  const convert = (part: string | SamplingBlock): unknown => {
    if (typeof part === 'string') return { type: 'text', text: part };
    if (!own(allowed, part.type)) {
      throw new ToolError(`Revision ${revision.version} cannot send ${part.type} content to a model.`);
    }
    return blockFor(dialect, part as ContentBlock);
  };
  const messages = (params as unknown as SamplingParams).messages.map((message) => {
    const blocks = toList<string | SamplingBlock>(message.content).map(convert);
    if (blocks.length !== 1 && !revision.samplingTools) {
      throw new ToolError(`Revision ${revision.version} allows one content block in each sampling message.`);
    }
    const content = blocks.length === 1 ? blocks[0] : blocks;
    return revision.samplingTools ? { ...message, content } : { role: message.role, content };
  });
  const mayInclude = !revision.samplingContextCapability || client.capabilities.sampling?.context;
  return { ...params, messages, includeContext: mayInclude ? params.includeContext : undefined };
}
