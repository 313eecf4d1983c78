import type { Core } from '../core.js';
import { ignore } from '../support/async.js';
import { isFinal, type Task } from './record.js';

/** What a watcher has heard of a task that has ended or expired. */
const OVER = 'over';

interface Watcher {
  /** What it last heard of each of its tasks. */
  news: Map<string, string>;
  tell(task: Task): void;
}

/** Tells listens of each change to their tasks, wherever those run. */
export class TaskWatchers {
  readonly #core: Core;
  readonly #watchers = new Set<Watcher>();
  #poller: NodeJS.Timeout | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  /** Tells of each task as it is now and after each change, until the function it returns is called. */
  add(taskIds: readonly string[], tell: Watcher['tell']): () => void {
    const watcher = { news: new Map(taskIds.map((taskId) => [taskId, ''])), tell };
    // A process that dies announces nothing, so watched tasks are also looked at now and then.
    if (this.#watchers.size === 0) {
      this.#poller = setInterval(() => this.#reportOpenTasks(), this.#core.settings.tasks.leaseMs).unref();
    }
    this.#watchers.add(watcher);
    for (const taskId of watcher.news.keys()) this.#report(taskId);
    return () => {
      this.#watchers.delete(watcher);
      if (this.#watchers.size === 0) clearInterval(this.#poller);
    };
  }

  noticeChange(taskId: string): void {
    if ([...this.#watchers].some(({ news }) => news.has(taskId))) this.#report(taskId);
  }

  #report(taskId: string): void {
    this.#core.tasks.inspect(taskId).then((task) => {
      const summary = summarize(task);
      for (const watcher of this.#watchers) {
        const heard = watcher.news.get(taskId);
        // Two looks at a task can finish out of order, and nothing follows its end.
        if (heard === undefined || heard === OVER || heard === summary) continue;
        watcher.news.set(taskId, summary);
        if (task) watcher.tell(task);
      }
    }, ignore);
  }

  #reportOpenTasks(): void {
    const open = [...this.#watchers].flatMap(({ news }) => [...news.keys()].filter((id) => news.get(id) !== OVER));
    for (const taskId of new Set(open)) this.#report(taskId);
  }
}

function summarize(task: Task | undefined): string {
  if (!task || isFinal(task)) return OVER;
  return JSON.stringify([task.status, task.statusMessage, Object.keys(task.inputRequests ?? {})]);
}
