import { until } from './wait.js';
import { modern } from './wire.js';

export const TASKS = 'io.modelcontextprotocol/tasks';

/** A modern client that declares the tasks extension. Each method gives the JSON-RPC result, or `{ error }`. */
export function taskClient(url, options = {}) {
  const send = (method, params) =>
    modern(url, method, params, { capabilities: { elicitation: {}, extensions: { [TASKS]: {} } }, ...options });
  async function request(method, params) {
    const { result, error } = await (await send(method, params)).final();
    return result ?? { error };
  }
  const get = (taskId) => request('tasks/get', { taskId });
  return {
    send,
    request,
    get,
    call: (name, more = {}) => request('tools/call', { name, ...more }),
    update: (taskId, inputResponses) => request('tasks/update', { taskId, inputResponses }),
    cancel: (taskId) => request('tasks/cancel', { taskId }),
    listen: (...taskIds) => send('subscriptions/listen', { notifications: { taskIds } }),
    /** The task, once it has this status. */
    reaches: (taskId, status) => until(() => get(taskId).then((task) => task.status === status && task)),
  };
}
