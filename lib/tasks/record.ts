// A task as the backplane stores it. Its `outcome` field is written once, which settles every race for the end.
import { FORMAT } from '../backplane/format.js';
import type { Fields } from '../backplane/types.js';
import type { TaskOptions } from '../config/types.js';
import type { InputRequests } from '../input/requests.js';
import { own, type JsonObject } from '../support/objects.js';

/** The part of a task that changes. */
export interface TaskState {
  status: 'working' | 'input_required' | 'completed' | 'failed' | 'cancelled';
  statusMessage?: string;
  inputRequests?: InputRequests;
  result?: JsonObject;
  error?: JsonObject;
}

/** A task as `tasks/get` gives it. */
export interface Task extends TaskState {
  taskId: string;
  createdAt: string;
  lastUpdatedAt: string;
  ttlMs: number;
  pollIntervalMs: number;
}

export const OUTCOME = 'outcome';

export const taskKey = (taskId: string): string => `task:${taskId}`;
export const answerField = (key: string): string => `answer:${key}`;

export function isFinal({ status }: TaskState): boolean {
  return status !== 'working' && status !== 'input_required';
}

export function stateJson(state: TaskState): string {
  return JSON.stringify({ ...state, lastUpdatedAt: new Date().toISOString() });
}

export function newTaskFields(owner: string | undefined, { ttlMs, leaseMs }: TaskOptions): Fields {
  return {
    format: FORMAT,
    ...(owner !== undefined && { owner }),
    createdAt: new Date().toISOString(),
    ttlMs: String(ttlMs),
    aliveUntil: String(Date.now() + leaseMs),
    state: stateJson({ status: 'working' }),
  };
}

export function readTask(taskId: string, fields: Fields, { pollIntervalMs }: TaskOptions): Task {
  const state = JSON.parse(fields[OUTCOME] ?? fields.state!) as TaskState & { lastUpdatedAt: string };
  const task = { taskId, ...state, createdAt: fields.createdAt!, ttlMs: Number(fields.ttlMs), pollIntervalMs };
  if (!state.inputRequests) return task;
  const open = Object.entries(state.inputRequests).filter(([key]) => own(fields, answerField(key)) === undefined);
  return open.length > 0
    ? { ...task, inputRequests: Object.fromEntries(open) }
    : { ...task, status: 'working', inputRequests: undefined };
}
