import { randomBytes } from 'node:crypto';
import { createMcpServer } from 'plain-mcp';
import { identity, ROLE_HEADER } from '../workloads/catalogue.js';

export { z } from 'zod';

function toolDefinition({ name, description, input, output, run, visibleTo, reportsProgress, questions }) {
  const tool = { name, description, input, handler: (args) => run(args) };
  if (output) tool.output = output;
  if (visibleTo) tool.visible = (ctx) => visibleTo(ctx.transport.req.headers[ROLE_HEADER]);
  if (reportsProgress) {
    tool.streaming = true;
    tool.handler = async ({ steps }, _ctx, notify) => {
      for (let step = 1; step <= steps; step++) await notify.progress(step, steps);
      return run();
    };
  }
  if (questions) {
    tool.requiredCapabilities = ['elicitation'];
    tool.ask = async (_args, ctx) => {
      const answers = [];
      for (const { key, message, schema } of questions) {
        answers.push((await ctx.elicit(key, { message, schema })).content);
      }
      return answers;
    };
    tool.handler = (_args, ctx) => run(ctx.answers);
  }
  return tool;
}

const withHandler = ({ run, ...definition }) => ({ ...definition, handler: (args) => run(args) });

function configFor({ tools, templates, resources, prompts, pageSize }) {
  return {
    ...identity,
    tools: tools.map(toolDefinition),
    resources: [...templates, ...resources].map(withHandler),
    prompts: prompts.map(withHandler),
    ...(pageSize && { pageSize }),
  };
}

async function authFor({ issuer, audience, jwksUri }) {
  const { jwtVerifier } = await import('plain-mcp/jwt');
  return { resource: audience, authorizationServers: [issuer], verify: jwtVerifier({ issuer, audience, jwksUri }) };
}

export async function http(catalogue, { issuer, redis }) {
  const { mcpRouter } = await import('plain-mcp/express');
  const config = configFor(catalogue);
  let redisClient;
  if (issuer) config.auth = await authFor(issuer);
  if (redis) {
    const [{ createClient }, { redisBackplane }] = await Promise.all([import('redis'), import('plain-mcp/redis')]);
    redisClient = await createClient({ url: redis.url }).connect();
    config.backplane = redisBackplane(redisClient, { prefix: 'bench:' });
    config.secret = randomBytes(32).toString('hex');
  }
  const server = createMcpServer(config);
  await server.ready;
  return {
    handler: mcpRouter(server),
    changeTools: (tool) => server.tools.add(toolDefinition(tool)),
    async close() {
      await server.close({ graceMs: 0 });
      await redisClient?.close();
    },
  };
}

export async function serve(catalogue) {
  const express = await import('plain-mcp/express');
  const served = await express.serve(configFor(catalogue), { port: 0, host: '127.0.0.1' });
  return { port: Number(new URL(served.url).port), close: () => served.close() };
}

export async function stdio(catalogue) {
  const { runStdio } = await import('plain-mcp/stdio');
  await runStdio(configFor(catalogue));
}
