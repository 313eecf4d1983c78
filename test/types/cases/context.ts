import type { Request } from 'express';
import { definePrompt, defineResource, defineTool, inputRequired, type Context, type SessionHandle } from 'plain-mcp';
import { z } from 'zod';
import { typeOf } from './equal.js';

declare module 'plain-mcp' {
  interface Locals {
    tenant?: string;
  }
}

declare global {
  namespace Express {
    interface Request {
      account?: { id: string };
    }
    interface Locals {
      traceId?: string;
    }
  }
}

const name = 'case';
const input = z.object({ id: z.string() });

defineTool({
  name,
  input,
  requiredCapabilities: ['elicitation'],
  async ask(args, ctx) {
    typeOf(args).is<{ id: string }>();
    const answer = await ctx.elicit('age', { message: 'Age?', schema: z.object({ age: z.int() }) });
    return { age: answer.action === 'accept' ? answer.content.age : null };
  },
  handler: (_args, ctx) => typeOf(ctx.answers).is<{ age: number | null }>(),
});
defineTool({
  name,
  ask: (_args, ctx) => ctx.confirm('a', 'Sure?'),
  handler: (_args, ctx) => typeOf(ctx.answers).is<true>(),
});
defineTool({ name, handler: (_args, ctx) => typeOf(ctx.answers).is<undefined>() });
// @ts-expect-error only `ask` may ask
defineTool({ name, handler: (_args, ctx) => ctx.confirm('a', 'Sure?') });

defineTool({ name, needsSession: true, handler: (_args, ctx) => typeOf(ctx.session).is<SessionHandle>() });
defineTool({ name, handler: (_args, ctx) => typeOf(ctx.session).is<SessionHandle | undefined>() });

const roots = inputRequired({ inputRequests: { roots: inputRequired.roots() } });
const requiredCapabilities = ['roots'] as const;
defineTool({ name, requiredCapabilities: ['roots'], handler: () => roots });
defineTool({
  name,
  requiredCapabilities: ['roots'],
  handler: (_args, ctx) => (ctx.inputResponse('roots') ? 'ok' : roots),
});
defineTool({ name, input, requiredCapabilities: ['roots'], handler: async ({ id }) => (id ? { id } : roots) });
defineTool({ name, input, output: input, requiredCapabilities, handler: async ({ id }) => (id ? { id } : roots) });
defineTool({ name, requiredCapabilities: ['roots'], ask: (_args, ctx) => ctx.roots(), handler: () => 'ok' });
defineTool({ name, requiredCapabilities, ask: async (_args, ctx) => void (await ctx.roots()), handler: () => 'ok' });
defineTool({ name, requiredCapabilities, ask: () => JSON.parse('1'), handler: () => 'ok' });
defineTool({
  name,
  requiredCapabilities: ['roots'],
  needsSession: true,
  handler: (_args, ctx) => ctx.session.listRoots(),
});
defineTool({ name, requiredCapabilities: { extensions: { 'example.com/x': {} } }, handler: () => 'ok' });
definePrompt({ name, requiredCapabilities: ['roots'], handler: (_args, ctx) => (ctx.requestState ? 'ok' : roots) });
// @ts-expect-error nothing here can ask
defineTool({ name, requiredCapabilities: ['elicitation'], handler: () => 'ok' });
// @ts-expect-error nothing here can ask
defineTool({ name, input, requiredCapabilities: ['elicitation'], handler: async ({ id }) => ({ id }) });
// @ts-expect-error nothing here can ask
defineTool({ name, input, output: input, requiredCapabilities, handler: ({ id }) => ({ id }) });
// @ts-expect-error nothing here can ask
defineResource({ name, uriTemplate: 'note://{id}', requiredCapabilities, handler: ({ id }) => id });
// @ts-expect-error nothing here can ask
definePrompt({ name, requiredCapabilities, handler: () => 'ok' });
// @ts-expect-error no such capability
defineTool({ name, requiredCapabilities: ['root'], handler: () => roots });

defineTool({
  name,
  streaming: true,
  async handler(_args, ctx, notify) {
    typeOf(ctx.transport.req).is<Request | undefined>();
    typeOf(ctx.transport.req?.account).is<{ id: string } | undefined>();
    typeOf(ctx.locals.tenant).is<string | undefined>();
    typeOf(ctx.locals.traceId).is<string | undefined>();
    typeOf(ctx.inputResponse('who', input)?.content).is<{ id: string } | undefined>();
    await notify.progress(1, 2, 'Half way.');
    // @ts-expect-error no such level
    await notify.log('verbose', 'Hello.');
  },
});

const subjectOf = (ctx: Context) => ctx.auth?.subject;
defineTool({ name, ask: (_args, ctx) => subjectOf(ctx), handler: (_args, ctx) => subjectOf(ctx) });
