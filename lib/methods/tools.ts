import { compileTool, type CompiledTool } from '../define/tool.js';
import type { Call } from '../dispatch/call.js';
import { Dialogue } from '../input/dialogue.js';
import { ToolError, invalidParams } from '../protocol/errors.js';
import type { Result } from '../protocol/outgoing.js';
import { toolResult } from '../results/tool.js';
import { parseObjectText, type RepairPolicy } from '../schema/repair.js';
import { andThen, type MaybePromise } from '../support/async.js';
import { isObject, quote, type JsonObject } from '../support/objects.js';
import { checkCapabilities, checkRateLimit, checkScopes, findVisible } from './access.js';
import { describeArguments, invoke } from './invoke.js';
import { list } from './listing.js';
import { stringParam } from './params.js';

export function listTools(call: Call): MaybePromise<Result> {
  return list(call, { field: 'tools', repository: call.core.catalog.tools, compile: compileTool });
}

export function callTool(call: Call): MaybePromise<Result> {
  const name = stringParam(call.params, 'name');
  const given = givenArguments(call);
  Dialogue.resume(call);
  return andThen(findVisible(call, call.core.catalog.tools, name), (definition) => {
    if (!definition) throw invalidParams(`Unknown tool: ${quote(name)}.`);
    const tool = compileTool(definition);
    checkScopes(call, definition);
    call.channel.checkArguments?.(tool.headerArguments, given);
    checkCapabilities(call, tool);
    return andThen(checkRateLimit(call, definition), () => runTool(call, tool, given));
  });
}

function givenArguments({ params, core: { settings } }: Call): JsonObject {
  const sent = params.arguments ?? {};
  const given = typeof sent === 'string' && settings.repairArguments ? parseObjectText(sent, settings.limits) : sent;
  if (!isObject(given)) throw invalidParams('params.arguments must be an object.');
  return given;
}

function runTool(call: Call, tool: CompiledTool, given: JsonObject): MaybePromise<Result> {
  return invoke(call, {
    compiled: tool,
    given,
    parse: (sent) => parseArguments(call, tool, sent),
    finish: (value) => toolResult(value, tool, call.dialect, call.core.settings.limits),
  });
}

function parseArguments(
  { core, channel, revision }: Call,
  tool: CompiledTool,
  given: JsonObject,
): MaybePromise<unknown> {
  const { input, definition, headerArguments } = tool;
  if (!input) return {};
  const { limits, repairArguments } = core.settings;
  const policy: RepairPolicy = { isReadOnly: definition.annotations?.readOnlyHint === true, isFromForm: false };
  // Repair can bring out an argument that no gateway saw in a header.
  if (headerArguments.length > 0) policy.check = (repaired) => channel.checkArguments?.(headerArguments, repaired);
  return andThen(input.parseInput(given, limits, repairArguments ? policy : undefined), (parsed) => {
    if (parsed.problems === undefined) return parsed.value;
    const message = describeArguments(tool, parsed.problems);
    throw revision.argumentErrorsAsResults ? new ToolError(message) : invalidParams(message);
  });
}
