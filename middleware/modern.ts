// Stateless HTTP, from 2026-07-28 on.
import type { Call } from '../lib/dispatch/call.js';
import { receiveModern } from '../lib/dispatch/receive.js';
import { readEnvelope, supportedRevision } from '../lib/protocol/envelope.js';
import { Refusal } from '../lib/protocol/errors.js';
import type { Message } from '../lib/protocol/incoming.js';
import { errorReply, type Reply } from '../lib/protocol/outgoing.js';
import type { HeaderArgument } from '../lib/schema/headers.js';
import type { Exchange } from './exchange.js';
import { checkArgumentHeaders, checkRoutingHeaders, checkVersionHeader } from './mirrored-headers.js';
import { PostChannel } from './post-channel.js';

export function postModern(exchange: Exchange, message: Message): void {
  exchange.kind = 'modern-http';
  // Ids are unique only for each sender, so a cancellation must not be acted on: the disconnect is what cancels.
  if (message.kind === 'notification') return exchange.sendEmpty(202);
  if (message.kind === 'response') {
    throw new Refusal('malformed', 'A modern server sends no requests, so it takes no responses.');
  }

  const envelope = readEnvelope(message.params);
  checkVersionHeader(exchange, envelope.version);
  const revision = supportedRevision(exchange.core.settings.modernRevisions, envelope.version);
  checkRoutingHeaders(exchange, message);
  receiveModern(exchange.core, message, new ModernChannel(exchange), revision, envelope);
}

function jsonRequired(): Refusal {
  return new Refusal('notAcceptable', 'The answer is JSON: the Accept header must allow application/json.');
}

/** The definition decides between JSON and a stream, and nothing is converted. */
class ModernChannel extends PostChannel {
  override get canSend(): boolean {
    return this.events !== undefined;
  }

  checkArguments(mirrored: readonly HeaderArgument[], given: unknown): void {
    checkArgumentHeaders(this.exchange, mirrored, given);
  }

  begin(call: Call, isStreaming: boolean): void {
    this.call = call;
    if (isStreaming) {
      this.exchange.requireStream();
      this.stream().onClose(() => call.cancel('The stream was closed.'));
    } else if (!this.exchange.accepts.json) {
      throw jsonRequired();
    }
  }

  override reply(reply: Reply): void {
    const isAcceptable = this.events ?? reply.error ?? this.exchange.accepts.json;
    super.reply(isAcceptable ? reply : errorReply(this.exchange.requestId, jsonRequired()));
  }

  /** A modern call is cancelled only by the loss of its connection. */
  override abandon(): void {
    this.events?.discard();
  }

  protected answersAsStream(): boolean {
    return this.events !== undefined;
  }
}
