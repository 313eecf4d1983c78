import type { Config } from '../../lib/config/types.js';
import type { Core } from '../../lib/core.js';
import { META_KEY, supportedRevision } from '../../lib/protocol/envelope.js';
import { PROTOCOL_VERSIONS, type Revision } from '../../lib/protocol/revisions.js';
import { LOG_LEVELS, type InputRequest } from '../../lib/protocol/types.js';
import type { ListName } from '../../lib/repository/changes.js';
import { isServer, toServer, type McpServer, type ServerSource } from '../../lib/server.js';
import { deferred, withTimeout, type Deferred } from '../../lib/support/async.js';
import { omit, type JsonObject } from '../../lib/support/objects.js';
import * as rules from '../../lib/support/rules.js';
import { answerQuestion } from './answers.js';
import { Loopback } from './loopback.js';
import type { ListEntry, TestClient, TestClientOptions, TestNotification, TestRequestOptions } from './types.js';

const CLIENT_INFO = { name: 'plain-mcp-test-client', version: '1.0.0' };
const ALL_CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} };
const ALL_LISTS = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };

const OPTION_RULES = {
  protocolVersion: rules.oneOf(...PROTOCOL_VERSIONS),
  capabilities: rules.object,
  auth: rules.object,
  locals: rules.object,
  answers: rules.either(rules.object, rules.callable),
  logLevel: rules.oneOf(...LOG_LEVELS),
  onNotification: rules.callable,
};

/**
 * Connects a client to a config or server, in this process.
 *
 * @example
 * const client = await testClient(config, { answers: { sure: true } });
 * const { content } = await client.callTool('delete_note', { id: '7' });
 */
export async function testClient<C extends Config>(
  source: ServerSource<C>,
  options: TestClientOptions = {},
): Promise<TestClient<C>> {
  rules.checkKeys('testClient', options, OPTION_RULES);
  const { server, core } = toServer(source);
  const closeServer = async (): Promise<void> => (isServer(source) ? undefined : server.close({ graceMs: 0 }));
  try {
    await server.ready;
    return await connect(server, core, options, closeServer);
  } catch (error) {
    await closeServer();
    throw error;
  }
}

/** The revisions that a server offers, oldest first. */
export function offeredRevisions({ settings }: Core): Revision[] {
  return [...settings.sessionRevisions, ...settings.modernRevisions];
}

async function connect<C>(
  server: McpServer<C>,
  core: Core,
  options: TestClientOptions,
  closeServer: () => Promise<void>,
): Promise<TestClient<C>> {
  const {
    answers = {},
    auth,
    locals = {},
    logLevel = 'debug',
    capabilities = options.answers ? ALL_CAPABILITIES : {},
  } = options;
  const offered = offeredRevisions(core);
  const { version, isModern } = supportedRevision(offered, options.protocolVersion ?? offered.at(-1)!.version);
  const records: Pick<TestClient, 'progress' | 'logs' | 'changes' | 'questions'> = {
    progress: [],
    logs: [],
    changes: [],
    questions: [],
  };
  const acknowledgements: Deferred<JsonObject>[] = [];
  const arrivals: Deferred<void>[] = [];
  let changesTaken = 0;

  function onNotification(method: string, params: JsonObject): void {
    const notification: TestNotification = { method, params: omit(params, '_meta', 'progressToken') };
    if (method === 'notifications/subscriptions/acknowledged') return acknowledgements.shift()?.resolve(params);
    if (method === 'notifications/progress') records.progress.push(notification.params as never);
    else if (method === 'notifications/message') records.logs.push(notification.params as never);
    else if (method !== 'notifications/cancelled') records.changes.push(notification);
    for (const arrival of arrivals.splice(0)) arrival.resolve();
    options.onNotification?.(notification);
  }

  async function nextChange(timeoutMs = 2000): Promise<TestNotification> {
    const deadline = Date.now() + timeoutMs;
    while (changesTaken >= records.changes.length) {
      arrivals.push(deferred());
      await withTimeout(arrivals.at(-1)!.promise, Math.max(deadline - Date.now(), 0), () => {
        throw new Error(`No list change or resource update came within ${timeoutMs} ms.`);
      });
    }
    return records.changes[changesTaken++]!;
  }

  function onQuestion(question: InputRequest, key: string): Promise<JsonObject> {
    records.questions.push({ key, ...question });
    return answerQuestion(answers, question, key);
  }

  const peer = { transport: { kind: 'test' }, locals, auth: auth && { ...auth, scopes: auth.scopes ?? [] } } as const;
  const connection = new Loopback(core, peer, { onNotification, onQuestion });
  const envelope = isModern && {
    [META_KEY.protocolVersion]: version,
    [META_KEY.clientCapabilities]: capabilities,
    [META_KEY.clientInfo]: CLIENT_INFO,
    [META_KEY.logLevel]: logLevel,
  };
  let lastToken = 0;

  function request(method: string, params: JsonObject = {}, { signal }: TestRequestOptions = {}): Promise<JsonObject> {
    const _meta = { ...envelope, progressToken: ++lastToken, ...(params._meta as JsonObject) };
    return connection.request(method, { ...params, _meta }, signal);
  }

  async function converse<T>(method: string, params: JsonObject, requestOptions?: TestRequestOptions): Promise<T> {
    let result = await request(method, params, requestOptions);
    for (let round = 0; result.resultType === 'input_required'; round++) {
      if (round === core.settings.limits.rounds) throw new Error(`The server was still asking after ${round} rounds.`);
      const inputResponses: JsonObject = {};
      for (const [key, question] of Object.entries(result.inputRequests ?? {})) {
        inputResponses[key] = await onQuestion(question as InputRequest, key);
      }
      result = await request(method, { ...params, inputResponses, requestState: result.requestState }, requestOptions);
    }
    return result as T;
  }

  async function listAll(kind: ListName, method: string, field: string = kind): Promise<ListEntry[]> {
    // A server has no methods for a kind that it does not offer, and a real client would not ask.
    if (!core.catalog.offers(kind)) return [];
    const pages: ListEntry[][] = [];
    let cursor: unknown;
    do {
      const page = await request(method, { cursor });
      pages.push(page[field] as ListEntry[]);
      cursor = page.nextCursor;
    } while (cursor !== undefined);
    return pages.flat();
  }

  async function listen(notifications: JsonObject): Promise<JsonObject> {
    const acknowledged = deferred<JsonObject>();
    acknowledgements.push(acknowledged);
    request('subscriptions/listen', { notifications }).catch(acknowledged.reject);
    return (await acknowledged.promise).notifications as JsonObject;
  }

  async function close(): Promise<void> {
    await connection.close();
    await closeServer();
  }

  if (isModern) {
    await listen(ALL_LISTS);
  } else {
    await connection.request('initialize', { protocolVersion: version, capabilities, clientInfo: CLIENT_INFO });
    await connection.notify('initialized');
    await connection.request('logging/setLevel', { level: logLevel });
  }

  return {
    ...records,
    server,
    protocolVersion: version,
    sessionId: isModern ? undefined : connection.session.id,
    request,
    listTools: () => listAll('tools', 'tools/list'),
    listPrompts: () => listAll('prompts', 'prompts/list'),
    listResources: () => listAll('resources', 'resources/list'),
    listResourceTemplates: () => listAll('resources', 'resources/templates/list', 'resourceTemplates'),
    callTool: (name, args, callOptions) => converse('tools/call', { name, arguments: args }, callOptions),
    getPrompt: (name, args, getOptions) => converse('prompts/get', { name, arguments: args }, getOptions),
    readResource: (uri, readOptions) => converse('resources/read', { uri }, readOptions),
    async complete(target, name, value = '', filled = {}) {
      const ref =
        'prompt' in target
          ? { type: 'ref/prompt', name: target.prompt }
          : { type: 'ref/resource', uri: target.uriTemplate };
      const { completion } = await request('completion/complete', {
        ref,
        argument: { name, value },
        context: { arguments: filled },
      });
      return (completion as { values: string[] }).values;
    },
    async subscribe(uri) {
      if (!isModern) return void (await request('resources/subscribe', { uri }));
      const { resourceSubscriptions } = await listen({ resourceSubscriptions: [uri] });
      if ((resourceSubscriptions as string[]).length === 0) {
        throw new Error(`The server did not accept a subscription to ${uri}.`);
      }
    },
    nextChange,
    close,
    [Symbol.asyncDispose]: close,
  };
}
