import type { Config } from '../../lib/config/types.js';
import { META_KEY, supportedRevision } from '../../lib/protocol/envelope.js';
import type { InputRequest } from '../../lib/protocol/types.js';
import { isServer, toServer, type ServerSource } from '../../lib/server.js';
import { deferred, type Deferred } from '../../lib/support/async.js';
import { omit, type JsonObject } from '../../lib/support/objects.js';
import { answerQuestion } from './answers.js';
import { Loopback } from './loopback.js';
import type { Listed, TestClient, TestClientOptions, TestNotification, TestRequestOptions } from './types.js';

export { PROTOCOL_VERSIONS } from '../../lib/protocol/revisions.js';
export type { Answer, Answers } from './answers.js';
export type { TestClient, TestClientOptions } from './types.js';

const CLIENT_INFO = { name: 'plain-mcp-test-client', version: '1.0.0' };
const ALL_CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} };
const ALL_LISTS = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };

/**
 * Connects a client to a config or server, in this process.
 *
 * @example
 * for (const protocolVersion of PROTOCOL_VERSIONS) {
 *   const client = await testClient(config, { protocolVersion, answers: { sure: true } });
 *   const { content } = await client.callTool('delete_note', { id: '7' });
 * }
 */
export async function testClient<C extends Config>(
  source: ServerSource<C>,
  options: TestClientOptions = {},
): Promise<TestClient<C>> {
  const {
    answers = {},
    auth,
    locals = {},
    logLevel = 'debug',
    capabilities = options.answers ? ALL_CAPABILITIES : {},
  } = options;
  const { server, core } = toServer(source);
  await server.ready;
  const offered = [...core.settings.sessionRevisions, ...core.settings.modernRevisions];
  const { version, isModern } = supportedRevision(offered, options.protocolVersion ?? offered.at(-1)!.version);
  const records: Pick<TestClient, 'progress' | 'logs' | 'changes' | 'questions'> = {
    progress: [],
    logs: [],
    changes: [],
    questions: [],
  };
  const acknowledgements: Deferred<JsonObject>[] = [];

  function onNotification(method: string, params: JsonObject): void {
    const notification: TestNotification = { method, params: omit(params, '_meta', 'progressToken') };
    if (method === 'notifications/subscriptions/acknowledged') return acknowledgements.shift()?.resolve(params);
    if (method === 'notifications/progress') records.progress.push(notification.params as never);
    else if (method === 'notifications/message') records.logs.push(notification.params as never);
    else if (method !== 'notifications/cancelled') records.changes.push(notification);
    options.onNotification?.(notification);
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

  async function listAll(method: string, field: string): Promise<Listed[]> {
    const pages = [await request(method)];
    while (pages.at(-1)!.nextCursor !== undefined)
      pages.push(await request(method, { cursor: pages.at(-1)!.nextCursor }));
    return pages.flatMap((page) => page[field] as Listed[]);
  }

  async function listen(notifications: JsonObject): Promise<JsonObject> {
    const acknowledged = deferred<JsonObject>();
    acknowledgements.push(acknowledged);
    request('subscriptions/listen', { notifications }).catch(acknowledged.reject);
    return (await acknowledged.promise).notifications as JsonObject;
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
    listTools: () => listAll('tools/list', 'tools'),
    listPrompts: () => listAll('prompts/list', 'prompts'),
    listResources: () => listAll('resources/list', 'resources'),
    listResourceTemplates: () => listAll('resources/templates/list', 'resourceTemplates'),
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
      if ((resourceSubscriptions as string[]).length === 0)
        throw new Error(`The server did not accept a subscription to ${uri}.`);
    },
    async close() {
      await connection.close();
      if (!isServer(source)) await server.close({ graceMs: 0 });
    },
  };
}
