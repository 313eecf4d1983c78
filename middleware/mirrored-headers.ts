// Modern clients repeat parts of the body in headers, for gateways to route on. Both must say the same.
import { isUtf8 } from 'node:buffer';
import { ErrorCode, McpError } from '../lib/protocol/errors.js';
import type { Request } from '../lib/protocol/incoming.js';
import type { HeaderArgument } from '../lib/schema/headers.js';
import { valueAt } from '../lib/support/objects.js';
import type { Exchange } from './exchange.js';

/** The parameter that `Mcp-Name` repeats. */
const NAME_PARAMS = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tasks/cancel', 'taskId'],
]);

const VISIBLE_ASCII = /^[\t -~]*$/;
const DECIMAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

export function checkVersionHeader(exchange: Exchange, version: string): void {
  const sent = exchange.header('mcp-protocol-version');
  if (sent !== version) throw mismatch('MCP-Protocol-Version', sent, "the version in the body's _meta");
}

export function checkRoutingHeaders(exchange: Exchange, { method, params }: Request): void {
  const sentMethod = exchange.header('mcp-method');
  if (sentMethod !== method) throw mismatch('Mcp-Method', sentMethod, "the body's method");
  const param = NAME_PARAMS.get(method);
  // A body without the parameter is reported by the method itself.
  if (param === undefined || typeof params[param] !== 'string') return;
  const sentName = exchange.header('mcp-name');
  if (sentName === undefined || decode(sentName) !== params[param]) {
    throw mismatch('Mcp-Name', sentName, `params.${param}`);
  }
}

export function checkArgumentHeaders(exchange: Exchange, mirrored: readonly HeaderArgument[], given: unknown): void {
  for (const { header, path } of mirrored) {
    const sent = exchange.header(header.toLowerCase());
    const value = valueAt(given, path) ?? undefined;
    const agrees = sent === undefined ? value === undefined : spells(decode(sent), value);
    if (!agrees) throw mismatch(header, sent, `the argument "${path.join('.')}"`);
  }
}

function spells(text: string | undefined, value: unknown): boolean {
  if (text === undefined) return false;
  if (typeof value === 'number') return DECIMAL.test(text) && Number(text) === value;
  return text === (typeof value === 'boolean' ? String(value) : value);
}

/** `undefined` for a value that is not well formed. */
function decode(sent: string): string | undefined {
  if (!sent.startsWith('=?base64?') || !sent.endsWith('?=')) return VISIBLE_ASCII.test(sent) ? sent : undefined;
  const encoded = sent.slice('=?base64?'.length, -'?='.length);
  const bytes = Buffer.from(encoded, 'base64');
  // Node's decoder forgives bad padding and stray characters; encoding again shows them.
  return bytes.toString('base64') === encoded && isUtf8(bytes) ? bytes.toString() : undefined;
}

function mismatch(header: string, sent: string | undefined, counterpart: string): McpError {
  const problem = sent === undefined ? 'is missing. It must repeat' : 'is malformed or differs from';
  return new McpError(ErrorCode.HeaderMismatch, `The ${header} header ${problem} ${counterpart}.`);
}
