import { SpanKind, SpanStatusCode, context, metrics, propagation, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { CompositePropagator, W3CBaggagePropagator, W3CTraceContextPropagator } from '@opentelemetry/core';
import {
  AggregationTemporality,
  InMemoryMetricExporter,
  MeterProvider,
  PeriodicExportingMetricReader,
} from '@opentelemetry/sdk-metrics';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { expect } from 'chai';
import express from 'express';
import { ToolError } from 'plain-mcp';
import { tracing } from 'plain-mcp/otel';
import { z } from 'zod';
import { TRANSPORTS, bearer, startCallers } from '../support/callers.js';
import { afterTest } from '../support/cleanup.js';
import { startPipe } from '../support/pipe.js';
import { startHttp } from '../support/server.js';
import { gate, sleep, until } from '../support/wait.js';
import { MODERN, modern, openSession } from '../support/wire.js';

const [TRACE_ID, PARENT_ID] = ['1234567890abcdef1234567890abcdef', 'fedcba0987654321'];
const traceparent = `00-${TRACE_ID}-${PARENT_ID}-01`;

async function query() {
  await sleep(1);
  trace.getTracer('app').startSpan('query').end();
  return propagation.getActiveBaggage()?.getEntry('tenant').value;
}
const input = z.object({ password: z.string().optional() });
const definitions = {
  tools: [
    { name: 'query', input, handler: query },
    { name: 'fails', input, handler: ({ password }) => Promise.reject(new ToolError(`Not ${password}.`)) },
    { name: 'scoped', scopes: ['admin'], handler: query },
    { name: 'stuck', streaming: true, handler: () => gate().opened },
  ],
  prompts: [{ name: 'greet', handler: () => 'Hello' }],
  resources: [{ name: 'note', uriTemplate: 'note://{id}', handler: () => 'text' }],
};

function makeSdk() {
  const spanExporter = new InMemorySpanExporter();
  const exporter = new InMemoryMetricExporter(AggregationTemporality.CUMULATIVE);
  const tracerProvider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spanExporter)] });
  const meterProvider = new MeterProvider({ readers: [new PeriodicExportingMetricReader({ exporter })] });
  afterTest(() => Promise.all([tracerProvider.shutdown(), meterProvider.shutdown()]));
  return {
    providers: { tracerProvider, meterProvider },
    spans: () => spanExporter.getFinishedSpans(),
    span: (name) => until(() => spanExporter.getFinishedSpans().find((span) => span.name === name)),
    async durations(): Promise<any> {
      await meterProvider.forceFlush();
      return exporter.getMetrics().at(-1).scopeMetrics[0].metrics[0];
    },
  };
}

/** Registers the SDK after `tracing()` was called, as happens when a config is imported first. */
function traced(options = {}) {
  const config = { ...definitions, interceptors: [tracing(options)] };
  const sdk = makeSdk();
  trace.setGlobalTracerProvider(sdk.providers.tracerProvider);
  metrics.setGlobalMeterProvider(sdk.providers.meterProvider);
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  const propagators = [new W3CTraceContextPropagator(), new W3CBaggagePropagator()];
  propagation.setGlobalPropagator(new CompositePropagator({ propagators }));
  afterTest(() => [trace, metrics, context, propagation].forEach((api) => api.disable()));
  return { ...sdk, config };
}

describe('tracing', () => {
  for (const transport of TRANSPORTS) {
    it(`continues the trace in _meta, into the handler, on ${transport}`, async () => {
      const { config, span } = traced();
      const { as, url } = await startCallers(transport, config);
      const meta = { traceparent, tracestate: 'vendor=1', baggage: 'tenant=acme' };
      const { result } = await (transport === 'modern-http'
        ? (await modern(url, 'tools/call', { name: 'query' }, { meta, headers: bearer('alice') })).final()
        : (await as('alice')).request('tools/call', { name: 'query', _meta: meta }));

      const [server, child] = [await span('tools/call query'), await span('query')];
      expect(server.kind).to.equal(SpanKind.SERVER);
      expect(server.parentSpanContext).to.include({ traceId: TRACE_ID, spanId: PARENT_ID, isRemote: true });
      expect(server.spanContext().traceState.get('vendor')).to.equal('1');
      expect(server.attributes['network.transport']).to.equal(transport === 'stdio' ? 'pipe' : 'tcp');
      expect(child.parentSpanContext.spanId).to.equal(server.spanContext().spanId);
      expect(result.content[0].text).to.equal('acme');
    });
  }

  it("gives spans and the histogram the conventions' names", async () => {
    const { config, span, durations } = traced();
    const session = await openSession((await startHttp({ ...config, tools: [config.tools[0]] })).url);
    await session.request('tools/call', { name: 'query' }, { id: 7 });
    await session.request('prompts/get', { name: 'greet' });

    const operation = {
      'mcp.method.name': 'tools/call',
      'mcp.protocol.version': '2025-11-25',
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'query',
      'network.transport': 'tcp',
      'network.protocol.name': 'http',
      'network.protocol.version': '1.1',
    };
    const { attributes, status } = await span('tools/call query');
    const { 'client.port': port, ...others } = attributes;
    const request = { 'jsonrpc.request.id': '7', 'mcp.session.id': session.id, 'client.address': '127.0.0.1' };
    expect([others, typeof port, status.code]).to.deep.equal([
      { ...operation, ...request },
      'number',
      SpanStatusCode.UNSET,
    ]);
    expect((await span('initialize')).attributes).to.include({ 'mcp.protocol.version': '2025-11-25' });
    expect((await span('prompts/get greet')).attributes).to.include({ 'gen_ai.prompt.name': 'greet' });

    const { descriptor, dataPoints } = await durations();
    const point = dataPoints.find((candidate) => candidate.attributes['gen_ai.tool.name']);
    expect(descriptor).to.include({ name: 'mcp.server.operation.duration', unit: 's' });
    expect(point.attributes).to.deep.equal(operation);
    expect(point.value.buckets.boundaries).to.deep.equal([
      0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300,
    ]);
    const [seconds, nanoseconds] = (await span('tools/call query')).duration;
    expect(point.value.sum).to.be.within(seconds + nanoseconds / 1e9, 20);
  });

  for (const [name, spanName, type, code] of [
    ['fails', 'tools/call fails', 'tool_error', undefined],
    ['scoped', 'tools/call scoped', '-31403', '-31403'],
    ['missing', 'tools/call', '-32602', '-32602'],
  ]) {
    it(`marks the call of "${name}" with error.type ${type}`, async () => {
      const { config, span, durations } = traced();
      await (await startPipe(config)).modern('tools/call', { name });
      const { attributes, status } = await span(spanName);
      expect(status.code).to.equal(SpanStatusCode.ERROR);
      for (const set of [attributes, (await durations()).dataPoints[0].attributes]) {
        expect([set['error.type'], set['rpc.response.status_code']]).to.deep.equal([type, code]);
      }
    });
  }

  it('ends the span of a cancelled call as an error, and that of a listen as none', async () => {
    const { config, span } = traced();
    const { url } = await startHttp({ ...config, tools: [config.tools[3]], heartbeatMs: 5 });
    (await modern(url, 'tools/call', { name: 'stuck' })).abort();
    (await modern(url, 'subscriptions/listen', { notifications: {} })).abort();
    expect((await span('tools/call stuck')).attributes).to.include({ 'error.type': 'cancelled' });
    expect((await span('subscriptions/listen')).attributes).not.to.have.property('error.type');
  });

  it('lets no made-up name or URI into span names and metrics', async () => {
    const { config, spans, durations } = traced();
    const pipe = await startPipe(config);
    for (let index = 0; index < 10; index++) {
      await pipe.modern('tools/call', { name: `made-up-${index}` });
      await pipe.modern('prompts/get', { name: `made-up-${index}` });
      await pipe.modern('resources/read', { uri: `note://${index}` });
      await pipe.modern(`made/up-${index}`);
    }
    expect([...new Set(spans().map(({ name }) => name))]).to.deep.equal([
      'tools/call',
      'prompts/get',
      'resources/read',
    ]);
    expect((await durations()).dataPoints.map(({ value }) => value.count)).to.deep.equal([10, 10, 10]);
  });

  it('records no argument, template variable, error message or token', async () => {
    const { config, spans, span, durations } = traced();
    const alice = await (await startCallers('modern-http', config)).as('alice');
    await alice.request('tools/call', { name: 'fails', arguments: { password: 'hunter2' } });
    await alice.request('resources/read', { uri: 'missing://hunter2' });
    await alice.request('resources/read', { uri: 'note://hunter2' });
    await span('tools/call fails');
    const all = [
      spans().map(({ name, attributes, status, events }) => [name, attributes, status, events]),
      await durations(),
    ];
    expect(JSON.stringify(all)).not.to.include('hunter2').and.not.include(bearer('alice').authorization.slice(7));
    expect(spans().at(-1).attributes).to.include({ 'mcp.resource.uri': 'note://{id}', 'mcp.protocol.version': MODERN });
  });

  it('takes providers of its own, and records URIs when told to', async () => {
    const { providers, span, durations } = makeSdk();
    const pipe = await startPipe({ ...definitions, interceptors: [tracing({ ...providers, resourceUris: true })] });
    await pipe.modern('resources/read', { uri: 'note://7' });
    expect((await span('resources/read')).attributes).to.include({ 'mcp.resource.uri': 'note://7' });
    expect((await durations()).dataPoints[0].attributes).not.to.have.property('mcp.resource.uri');
  });

  it('links the HTTP span when _meta has a parent, and else is its child, whatever _meta holds', async () => {
    const { config, spans } = traced();
    const http = trace.getTracer('http').startSpan('POST');
    const app = express().use((_req, _res, next) => context.with(trace.setSpan(context.active(), http), next));
    const { url } = await startHttp({ ...config, tools: [] }, { app });
    const metas = [{ traceparent }, {}, { traceparent: 'nonsense' }, { traceparent: [7], tracestate: {}, baggage: 1 }];
    for (const meta of metas) await modern(url, 'tools/list', {}, { meta });
    const { spanId } = http.spanContext();
    expect(
      spans().map(({ parentSpanContext, links }) => [parentSpanContext.spanId, links[0]?.context.spanId]),
    ).to.deep.equal([[PARENT_ID, spanId], ...metas.slice(1).map(() => [spanId, undefined])]);
  });

  it('changes nothing when no SDK is registered', async () => {
    const pipe = await startPipe({ ...definitions, interceptors: [tracing()] });
    const { result } = await pipe.modern('prompts/get', { name: 'greet' }, { meta: { traceparent } });
    expect([result.messages[0].content.text, pipe.logged]).to.deep.equal(['Hello', []]);
  });
});
