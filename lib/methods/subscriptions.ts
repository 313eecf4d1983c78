import { nameLimit } from '../config/limits.js';
import type { Call } from '../dispatch/call.js';
import { META_KEY } from '../protocol/envelope.js';
import { invalidParams } from '../protocol/errors.js';
import { notification, type Result } from '../protocol/outgoing.js';
import { LIST_NAMES, type ListName } from '../repository/changes.js';
import { deferred, filter } from '../support/async.js';
import { isStringList, type JsonObject } from '../support/objects.js';
import { checkScopes } from './access.js';
import { mayRead } from './audience.js';
import type { Listener } from './listeners.js';
import { checkUri, objectParam, uriParam } from './params.js';
import { findResource, resourceNotFound } from './resources.js';
import { checkTasksExtension } from './tasks.js';

export async function subscribe(call: Call): Promise<Result> {
  const session = call.session!;
  const uri = uriParam(call);
  const match = await findResource(call, uri);
  if (!match) throw resourceNotFound(uri);
  checkScopes(call, match.compiled.definition);
  if (session.subscriptions?.has(uri)) return {};
  checkCount(call, (session.subscriptions?.size ?? 0) + 1);
  await call.core.sessions.change(session, { subscribe: uri });
  return {};
}

export async function unsubscribe(call: Call): Promise<Result> {
  await call.core.sessions.change(call.session!, { unsubscribe: uriParam(call) });
  return {};
}

/** Runs until the client leaves or the server closes. */
export async function listen(call: Call): Promise<Result> {
  const { core, channel, request } = call;
  const wanted = objectParam(call.params, 'notifications');
  const uris = idsParam(wanted, 'resourceSubscriptions').map((uri) => checkUri(call, uri));
  const taskIds = idsParam(wanted, 'taskIds');
  if (taskIds.length > 0) checkTasksExtension(call);
  checkCount(call, uris.length + taskIds.length);
  call.onEnd(core.load.openStream());
  core.load.reserve(request.weight);
  call.onEnd(() => core.load.release(request.weight));
  channel.begin?.(call, true);

  const _meta = { [META_KEY.subscriptionId]: request.id };
  const ended = deferred();
  const listener: Listener = {
    lists: LIST_NAMES.filter((list) => wanted[flagOf(list)] === true && core.catalog.offers(list)),
    uris: new Set(await filter(uris, (uri) => mayRead(call, uri))),
    caller: call,
    send: (method, params) => void call.send(notification(method, params ? { ...params, _meta } : { _meta })),
    end: ended.resolve,
  };
  const ownTasks = await filter([...new Set(taskIds)], (taskId) => core.tasks.isOwnedBy(taskId, channel.auth));
  listener.send('subscriptions/acknowledged', { notifications: honoured(listener, ownTasks, wanted) });
  call.onEnd(core.listeners.add(listener));
  if (ownTasks.length > 0) call.onEnd(core.tasks.watchers.add(ownTasks, (task) => listener.send('tasks', { ...task })));
  call.onEnd(ended.resolve);
  await ended.promise;

  // On stdio no stream closes, so the specification ends a listen with a cancellation.
  if (call.connection && !call.isOver) {
    call.onEnd(() => void channel.send(notification('cancelled', { requestId: request.id, _meta })));
  }
  return { _meta };
}

function flagOf(list: ListName): string {
  return `${list}ListChanged`;
}

function idsParam(wanted: JsonObject, key: string): string[] {
  const ids = wanted[key] ?? [];
  if (!isStringList(ids)) throw invalidParams(`params.notifications.${key} must be an array of strings.`);
  return ids;
}

function checkCount({ core }: Call, count: number): void {
  const { limits } = core.settings;
  if (count > limits.subscriptions) throw invalidParams(`That is more than ${nameLimit(limits, 'subscriptions')}.`);
}

function honoured({ lists, uris }: Listener, taskIds: string[], wanted: JsonObject): JsonObject {
  return {
    ...Object.fromEntries(lists.map((list) => [flagOf(list), true])),
    resourceSubscriptions: wanted.resourceSubscriptions ? [...uris!] : undefined,
    taskIds: wanted.taskIds ? taskIds : undefined,
  };
}
