import type { Call } from '../dispatch/call.js';
import { TASKS_EXTENSION } from '../protocol/capabilities.js';
import type { Result } from '../protocol/outgoing.js';
import { checkCapabilities } from './access.js';
import { objectParam, stringParam } from './params.js';

export function checkTasksExtension(call: Call): void {
  checkCapabilities(call, { requiredCapabilities: { extensions: { [TASKS_EXTENSION]: {} } } });
}

function taskIdParam(call: Call): string {
  checkTasksExtension(call);
  return stringParam(call.params, 'taskId');
}

export async function getTask(call: Call): Promise<Result> {
  const { tasks, load } = call.core;
  const task = await tasks.get(taskIdParam(call), call.channel.auth);
  // Polls get through a busy server, but each unread copy of a result takes memory.
  if (task.result && load.isFull) throw load.refusal('bytesInFlight');
  return { ...task };
}

export async function updateTask(call: Call): Promise<Result> {
  await call.core.tasks.answer(taskIdParam(call), call.channel.auth, objectParam(call.params, 'inputResponses'));
  return {};
}

export async function cancelTask(call: Call): Promise<Result> {
  await call.core.tasks.cancel(taskIdParam(call), call.channel.auth);
  return {};
}
