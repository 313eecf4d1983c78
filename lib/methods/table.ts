import type { Call } from '../dispatch/call.js';
import { ErrorCode, Refusal } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import type { MaybePromise } from '../support/async.js';
import { quote } from '../support/objects.js';
import { complete } from './completion.js';
import { discover, initialize, setLogLevel } from './lifecycle.js';
import { getPrompt, listPrompts } from './prompts.js';
import { listResources, listTemplates, readResource } from './resources.js';
import { listen, subscribe, unsubscribe } from './subscriptions.js';
import { cancelTask, getTask, updateTask } from './tasks.js';
import { callTool, listTools } from './tools.js';

export interface Method {
  run: (call: Call) => MaybePromise<Result>;
  /** Whether the method exists for this caller. */
  exists: (call: Call) => boolean;
  /** Gets through when the server is busy. */
  isControl?: boolean;
  /** Gets through during shutdown, because running work may be waiting for it. */
  passesDrain?: boolean;
}

const modern = ({ revision }: Call): boolean => revision.isModern;
const older = ({ revision }: Call): boolean => !revision.isModern;
const tools = ({ core }: Call): boolean => core.catalog.offers('tools');
const prompts = ({ core }: Call): boolean => core.catalog.offers('prompts');
const resources = ({ core }: Call): boolean => core.catalog.offers('resources');
const completions = ({ core }: Call): boolean => core.catalog.offersCompletions;
const subscriptions = (call: Call): boolean => call.session !== undefined && resources(call);
const tasks = (call: Call): boolean => modern(call) && tools(call);

const METHODS = new Map<string, Method>([
  ['initialize', { run: initialize, exists: older, isControl: true }],
  ['ping', { run: () => ({}), exists: older, isControl: true, passesDrain: true }],
  ['logging/setLevel', { run: setLogLevel, exists: older, isControl: true }],
  ['server/discover', { run: discover, exists: modern, isControl: true }],
  ['tools/list', { run: listTools, exists: tools }],
  ['tools/call', { run: callTool, exists: tools }],
  ['prompts/list', { run: listPrompts, exists: prompts }],
  ['prompts/get', { run: getPrompt, exists: prompts }],
  ['resources/list', { run: listResources, exists: resources }],
  ['resources/templates/list', { run: listTemplates, exists: resources }],
  ['resources/read', { run: readResource, exists: resources }],
  ['resources/subscribe', { run: subscribe, exists: subscriptions }],
  ['resources/unsubscribe', { run: unsubscribe, exists: subscriptions }],
  ['subscriptions/listen', { run: listen, exists: modern, isControl: true }],
  ['completion/complete', { run: complete, exists: completions }],
  ['tasks/get', { run: getTask, exists: tasks, isControl: true, passesDrain: true }],
  ['tasks/update', { run: updateTask, exists: tasks, isControl: true, passesDrain: true }],
  ['tasks/cancel', { run: cancelTask, exists: tasks, isControl: true, passesDrain: true }],
]);

export function findMethod(call: Call): Method {
  const method = METHODS.get(call.request.method);
  if (method?.exists(call)) return method;
  const message = `Method not found: ${quote(call.request.method)}.`;
  throw new Refusal('unknownMethod', message, ErrorCode.MethodNotFound);
}
