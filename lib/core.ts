import { Cluster } from './backplane/cluster.js';
import { resolveSettings, type Settings } from './config/settings.js';
import type { Config } from './config/types.js';
import { startupWarnings } from './config/warnings.js';
import { Load } from './dispatch/load.js';
import { Sealer } from './input/sealer.js';
import { ListCache } from './methods/list-cache.js';
import { Listeners } from './methods/listeners.js';
import { ErrorCode, McpError, unavailable } from './protocol/errors.js';
import { Catalog } from './repository/catalog.js';
import { ClientRequests } from './session/client-requests.js';
import { Resumption } from './session/resumption.js';
import { Sessions } from './session/sessions.js';
import { SharedSessions } from './session/shared-sessions.js';
import { SessionStreams } from './session/streams.js';
import { Tasks } from './tasks/tasks.js';
import {
  all,
  andThen,
  deferred,
  ignore,
  isThenable,
  nextTurn,
  sleep,
  withTimeout,
  type MaybePromise,
} from './support/async.js';
import { errorFields } from './support/logger.js';

const BACKPLANE_START_MS = 5000;
const DRAIN_POLL_MS = 5;
const MOST_WARNINGS = 1000;

type Hook = 'onRootsChanged' | 'onSessionEnded';

/** One server's parts, and its life from start to close. Transports are given this; users get an `McpServer`. */
export class Core {
  readonly settings: Settings;
  readonly catalog: Catalog;
  readonly lists = new ListCache();
  readonly load: Load;
  readonly sealer: Sealer;
  readonly cluster: Cluster;
  readonly listeners: Listeners;
  readonly sessions: Sessions;
  readonly streams: SessionStreams;
  readonly clientRequests: ClientRequests;
  readonly resumption: Resumption | undefined;
  readonly tasks: Tasks;
  readonly hooks: Partial<Record<Hook, ((sessionId: string) => unknown) | null>>;
  readonly ready: Promise<void>;
  /** Once it is `true`, requests need not wait for `whenReady`. */
  isReady = false;
  isClosed = false;
  #closing: Promise<void> | undefined;
  #drainDeadline = Infinity;
  readonly #startedOrClosed: Promise<void>;
  readonly #closed = deferred();
  readonly closed = this.#closed.promise;
  readonly #lastWrites = new Set<Promise<void>>();
  readonly #startChecks: (() => void)[] = [];
  readonly #warnings = new Set<string>();

  constructor(config: Config) {
    this.settings = resolveSettings(config);
    this.hooks = { onRootsChanged: config.onRootsChanged, onSessionEnded: config.onSessionEnded };
    this.catalog = new Catalog(config, this.settings.logger);
    this.load = new Load(this.settings.limits);
    this.sealer = new Sealer(this.settings);
    this.cluster = new Cluster(this.settings);
    this.sessions = this.cluster.isShared ? new SharedSessions(this) : new Sessions(this);
    this.listeners = new Listeners(this);
    this.streams = new SessionStreams(this);
    this.clientRequests = new ClientRequests(this);
    this.resumption = this.settings.resumable && new Resumption(this);
    this.tasks = new Tasks(this);
    this.ready = Promise.resolve(this.#start());
    this.ready.catch((error: unknown) => this.settings.logger.error(errorFields(error), 'The server failed to start.'));
    this.#startedOrClosed = Promise.race([this.ready.catch(ignore), this.closed]);
  }

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  async whenReady(): Promise<void> {
    await this.#startedOrClosed;
    if (this.isReady) return;
    this.assertOpen();
    throw unavailable('The server failed to start. Its log has the cause.');
  }

  /** Runs a transport's own check of the definitions now, and again if more are still loading. */
  checkWhenLoaded(check: () => void): void {
    check();
    if (!this.isReady) this.#startChecks.push(check);
  }

  assertOpen(): void {
    if (this.#closing) throw unavailable('The server is shutting down. Send the request again.');
  }

  /** Runs an app's callback beside the request that caused it. Whatever it throws is logged and stops nothing. */
  callHook(hook: Hook, sessionId: string): void {
    const callback = this.hooks[hook];
    if (!callback) return;
    Promise.resolve(sessionId)
      .then(callback)
      .catch((error: unknown) => this.settings.logger.error(errorFields(error), `${hook} failed.`));
  }

  warnOnce(message: string): void {
    if (this.#warnings.has(message) || this.#warnings.size >= MOST_WARNINGS) return;
    this.#warnings.add(message);
    this.settings.logger.warn({}, message);
  }

  /** For a write to the backplane that no request waits for, but that shutdown must. It must not reject. */
  finishBeforeClosing(write: Promise<void>): void {
    this.#lastWrites.add(write);
    void write.then(() => this.#lastWrites.delete(write));
  }

  /** A later call can shorten the grace time, but not extend it. */
  close(graceMs?: number): Promise<void> {
    if (graceMs !== undefined && !(typeof graceMs === 'number' && graceMs >= 0)) {
      return Promise.reject(new TypeError('close: "graceMs" must be a number of milliseconds, 0 or more.'));
    }
    if (graceMs !== undefined || !this.#closing) {
      this.#drainDeadline = Math.min(this.#drainDeadline, Date.now() + (graceMs ?? this.settings.graceMs));
    }
    return (this.#closing ??= this.#drain().finally(this.#closed.resolve));
  }

  #start(): MaybePromise<void> {
    const connected = this.cluster.isShared ? this.#connect() : undefined;
    const started = andThen(all([this.catalog.loaded, connected]), () => {
      for (const check of this.#startChecks) check();
      for (const warning of startupWarnings(this.settings, this.catalog.known())) this.warnOnce(warning);
      this.isReady = true;
    });
    if (!connected || !isThenable(started)) return started;
    // `ready` gives up on a backplane that is down, but the server still starts if it comes up later.
    const timeLimit = withTimeout(connected, BACKPLANE_START_MS, () => {
      throw new Error(`The backplane could not be reached within ${BACKPLANE_START_MS} ms.`);
    });
    return Promise.all([started, timeLimit]).then(ignore);
  }

  #connect(): Promise<void> {
    const online = deferred();
    this.cluster.onOnline(online.resolve);
    void this.cluster.backplane;
    return online.promise;
  }

  async #drain(): Promise<void> {
    // A handler that closes its own server is not counted until it has returned its promise.
    await nextTurn();
    await this.#untilIdle();
    this.isClosed = true;
    this.listeners.endAll();
    // Not `unavailable`, which invites a retry: these calls may have done part of their work.
    const cutOff = new McpError(ErrorCode.InternalError, 'The server shut down before the call finished.');
    for (const call of this.load.running) call.interrupt(cutOff);
    // The listens that were just ended send their results now.
    await nextTurn();
    await Promise.all(this.#lastWrites);
    this.resumption?.close();
    this.sessions.close();
    this.catalog.close();
    await Promise.all(this.#lastWrites);
    await this.#untilIdle();
    // A client that has stopped reading would otherwise keep its socket, and so the process, alive.
    this.load.dropUnread();
    await this.cluster.close();
  }

  async #untilIdle(): Promise<void> {
    while ((!this.load.isIdle || this.resumption?.hasUncollected) && Date.now() < this.#drainDeadline) {
      await sleep(DRAIN_POLL_MS);
    }
  }
}
