// The names and buckets are those of OpenTelemetry's semantic conventions for MCP.
import {
  SpanKind,
  SpanStatusCode,
  context,
  metrics,
  propagation,
  trace,
  type Attributes,
  type Histogram,
  type MeterProvider,
  type TextMapGetter,
  type TracerProvider,
} from '@opentelemetry/api';
import type { Context } from '../lib/define/context.js';
import type { ResourceDefinition } from '../lib/define/types.js';
import type { InterceptedCall, Interceptor } from '../lib/dispatch/interceptors.js';
import { McpError } from '../lib/protocol/errors.js';
import { own, type JsonObject } from '../lib/support/objects.js';
import * as rules from '../lib/support/rules.js';

/** Where `tracing` reports, and how much. */
export interface TracingOptions {
  /** Default: the global one. */
  tracerProvider?: TracerProvider;
  /** Default: the global one, as it is at the first request. */
  meterProvider?: MeterProvider;
  /** Put the requested URI on spans. By default they get its template, because the variables are arguments. */
  resourceUris?: boolean;
}

const TRACING_RULES = { tracerProvider: rules.object, meterProvider: rules.object, resourceUris: rules.boolean };

const SCOPE = 'plain-mcp';
const BUCKETS_IN_SECONDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];
const LONGEST_CLIENT_TEXT = 256;

const NAME_ATTRIBUTES: Record<string, string> = {
  'tools/call': 'gen_ai.tool.name',
  'prompts/get': 'gen_ai.prompt.name',
};

/** Propagators expect header values, and `_meta` may hold any JSON. */
const META_GETTER: TextMapGetter<JsonObject> = {
  keys: (meta) => Object.keys(meta),
  get(meta, key) {
    const value = own(meta, key);
    return typeof value === 'string' ? value : undefined;
  },
};

/**
 * An interceptor that gives each request a span and records its duration. It continues the trace in the request's `_meta`.
 *
 * @example
 * interceptors: [tracing()]
 */
export function tracing(options: TracingOptions = {}): Interceptor {
  rules.checkKeys('tracing', options, TRACING_RULES);
  const tracer = (options.tracerProvider ?? trace).getTracer(SCOPE);
  let durations: Histogram | undefined;

  return async function traceCall(call, next) {
    // Unlike a tracer, a meter made before the SDK starts stays silent for good.
    durations ??= createHistogram(options.meterProvider ?? metrics);
    const startedAt = performance.now();
    const ambient = trace.getActiveSpan()?.spanContext();
    const parent = propagation.extract(context.active(), call.ctx.meta, META_GETTER);
    const links = ambient && ambient.spanId !== trace.getSpanContext(parent)?.spanId ? [{ context: ambient }] : [];
    const operation = operationAttributes(call);
    const attributes = { ...operation, ...requestAttributes(call) };
    const span = tracer.startSpan(call.method, { kind: SpanKind.SERVER, attributes, links }, parent);
    const active = trace.setSpan(parent, span);

    let outcome: Attributes = {};
    try {
      const result = await context.with(active, next);
      outcome = resultAttributes(call, result);
      return result;
    } catch (error) {
      outcome = errorAttributes(call, error);
      throw error;
    } finally {
      // Clients can make names up, so only a name that the server defines goes into span names and metrics.
      const nameAttribute = own(NAME_ATTRIBUTES, call.method);
      if (nameAttribute && call.definition) {
        operation[nameAttribute] = call.definition.name;
        span.updateName(`${call.method} ${call.definition.name}`);
      }
      span.setAttributes({ ...outcome, ...resourceAttributes(call, options) });
      // Without the error's message, which may quote arguments.
      if (outcome['error.type']) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end();
      durations.record((performance.now() - startedAt) / 1000, { ...operation, ...outcome }, active);
    }
  };
}

function createHistogram(provider: MeterProvider): Histogram {
  return provider.getMeter(SCOPE).createHistogram('mcp.server.operation.duration', {
    description: 'How long the server took to answer an MCP request.',
    unit: 's',
    advice: { explicitBucketBoundaries: BUCKETS_IN_SECONDS },
  });
}

/** For spans and metrics alike, so each of these has few values. */
function operationAttributes({ method, ctx }: InterceptedCall): Attributes {
  const { kind, req } = ctx.transport;
  return {
    'mcp.method.name': method,
    ...(method !== 'initialize' && { 'mcp.protocol.version': ctx.protocolVersion }),
    ...(method === 'tools/call' && { 'gen_ai.operation.name': 'execute_tool' }),
    ...(kind === 'stdio' && { 'network.transport': 'pipe' }),
    ...(req && {
      'network.transport': 'tcp',
      'network.protocol.name': 'http',
      'network.protocol.version': req.httpVersion,
    }),
  };
}

function requestAttributes({ method, name, ctx }: InterceptedCall): Attributes {
  const nameAttribute = own(NAME_ATTRIBUTES, method);
  return {
    'jsonrpc.request.id': String(ctx.request.id).slice(0, LONGEST_CLIENT_TEXT),
    'mcp.session.id': ctx.session?.id,
    ...(nameAttribute && { [nameAttribute]: name?.slice(0, LONGEST_CLIENT_TEXT) }),
    ...clientAttributes(ctx),
  };
}

/** Behind a trusted proxy the address is the client's, but the port would be the proxy's. */
function clientAttributes({ transport: { req } }: Context): Attributes {
  if (!req) return {};
  const { ip } = req as { ip?: string };
  return { 'client.address': ip, 'client.port': ip === req.socket.remoteAddress ? req.socket.remotePort : undefined };
}

function resourceAttributes({ method, name, definition }: InterceptedCall, options: TracingOptions): Attributes {
  if (!method.startsWith('resources/')) return {};
  const { uri, uriTemplate } = (definition ?? {}) as Partial<ResourceDefinition>;
  return { 'mcp.resource.uri': options.resourceUris ? name?.slice(0, LONGEST_CLIENT_TEXT) : (uri ?? uriTemplate) };
}

function resultAttributes({ method }: InterceptedCall, result: JsonObject): Attributes {
  if (method === 'initialize') return { 'mcp.protocol.version': String(result.protocolVersion) };
  return result.isError === true ? { 'error.type': 'tool_error' } : {};
}

function errorAttributes({ method }: InterceptedCall, error: unknown): Attributes {
  if (error instanceof McpError) {
    return { 'error.type': String(error.code), 'rpc.response.status_code': String(error.code) };
  }
  // Leaving is how a client ends a listen.
  return method === 'subscriptions/listen' ? {} : { 'error.type': 'cancelled' };
}
