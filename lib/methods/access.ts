// Who may see and use a definition. Every method that reaches one goes through here.
import { FORMAT } from '../backplane/format.js';
import type { Settings } from '../config/settings.js';
import type { Compiled } from '../define/compiled.js';
import type { Auth } from '../define/context.js';
import type { Definition, RateLimit, ToolDefinition } from '../define/types.js';
import type { Call } from '../dispatch/call.js';
import { noteDefinition } from '../dispatch/interceptors.js';
import { missingCapabilities, nameCapabilities } from '../protocol/capabilities.js';
import { ErrorCode, McpError, ToolError } from '../protocol/errors.js';
import type { Repository } from '../repository/types.js';
import { andThen, recover, type MaybePromise } from '../support/async.js';
import { errorFields } from '../support/logger.js';
import { own, type JsonObject } from '../support/objects.js';
import { logSparingly } from '../support/sparing-log.js';

export function canSee(call: Call, definition: Definition): MaybePromise<boolean> {
  if (definition.needsSession && !call.session) return false;
  if (!definition.visible) return true;
  return recover(
    () => andThen(definition.visible!(call.ctx), Boolean),
    (error) => {
      const fields = { definition: definition.name, ...errorFields(error) };
      logSparingly(
        call.core.settings,
        'error',
        fields,
        '"visible" threw, so the definition is hidden from this caller.',
      );
      return false;
    },
  );
}

/** A hidden definition looks like a missing one. */
export function findVisible<D extends Definition>(
  call: Call,
  repository: Repository<D>,
  key: string,
): MaybePromise<D | undefined> {
  return andThen(repository.find(key, call.ctx), (definition) => {
    if (!definition) return undefined;
    return andThen(canSee(call, definition), (isVisible) => {
      if (!isVisible) return undefined;
      if (call.core.settings.interceptors) noteDefinition(call, key, definition);
      return definition;
    });
  });
}

export function hasExpired(auth: Auth | undefined): boolean {
  return auth?.expiresAt !== undefined && auth.expiresAt <= Date.now();
}

export function holdsScopes(
  { auth: options }: Settings,
  auth: Auth | undefined,
  needed: readonly string[] = [],
): boolean {
  if (needed.length === 0) return true;
  const held = new Set(auth?.scopes);
  for (const scope of held) for (const implied of own(options?.impliedScopes ?? {}, scope) ?? []) held.add(implied);
  return needed.every((scope) => held.has(scope));
}

export function insufficientScope(requiredScopes: readonly string[]): McpError {
  const message = `The caller needs these scopes: ${requiredScopes.join(', ')}.`;
  return new McpError(ErrorCode.Forbidden, message, { requiredScopes });
}

export function checkScopes({ core, channel }: Call, { scopes }: Definition): void {
  if (scopes && !holdsScopes(core.settings, channel.auth, scopes)) throw insufficientScope(scopes);
}

/** The refusal for a client that lacks some of `needed`, in its revision's form, or `undefined`. */
export function capabilityRefusal(call: Call, needed: JsonObject): Error | undefined {
  const { client, revision, session } = call;
  const missing = missingCapabilities(needed, client.capabilities, revision);
  if (!missing) return undefined;
  const message = `The client lacks a capability that this needs: ${nameCapabilities(missing).join(', ')}.`;
  if (revision.isModern) return new McpError(ErrorCode.MissingCapability, message, { requiredCapabilities: missing });
  if (session) {
    return new ToolError(`${message} It did not declare it, or revision ${revision.version} does not have it.`);
  }
  return new ToolError(
    `${message} This server runs with "sessions: false", so it cannot ask ${revision.version} clients for input.`,
  );
}

export function checkCapabilities(call: Call, { requiredCapabilities }: Pick<Compiled, 'requiredCapabilities'>): void {
  const refusal = requiredCapabilities && capabilityRefusal(call, requiredCapabilities);
  if (refusal) throw refusal;
}

export function checkRateLimit(call: Call, tool: ToolDefinition): Promise<void> | undefined {
  const rule = tool.rateLimit ?? call.core.settings.rateLimit;
  return rule ? countCall(call, tool.name, rule) : undefined;
}

async function countCall(call: Call, name: string, rule: RateLimit): Promise<void> {
  if (await isFreshRound(call)) return;
  const { core, channel } = call;
  const key = JSON.stringify([name, channel.auth?.subject ?? { address: channel.address }]);
  const retryAfterMs = await core.cluster.backplane.consume(key, rule);
  if (retryAfterMs === 0) return;
  const limit = `rateLimit (${rule.limit} in ${rule.windowMs} ms)`;
  const message = `Too many calls to "${name}": past ${limit}. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
  throw new McpError(ErrorCode.RateLimited, message, { retryAfterMs });
}

/** Answering a question goes on with a call that was counted already. Sending the same round again is a new call. */
function isFreshRound({ core, dialogue }: Call): MaybePromise<boolean> {
  if (!dialogue?.isResumed) return false;
  const { id, round } = dialogue.state;
  return core.cluster.backplane.create(`round:${id}:${round}`, { format: FORMAT }, core.settings.stateTtlMs);
}
