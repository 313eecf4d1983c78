import { messageOf, type JsonObject } from './objects.js';

/** Where the server reports. `console` and a pino logger both fit. */
export interface Logger {
  /** Something worth knowing, such as a recovered connection. */
  info(fields: object, message: string): void;
  /** Something that works, but probably not as meant. */
  warn(fields: object, message: string): void;
  /** A fault in user code or in a service the server needs. */
  error(fields: object, message: string): void;
}

function writeLine(level: string): Logger['info'] {
  return (fields, message) => {
    process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), level, message, ...fields })}\n`);
  };
}

export const stderrLogger: Logger = { info: writeLine('info'), warn: writeLine('warn'), error: writeLine('error') };

/** Log fields for a throw. Its other properties stay out: HTTP clients hang requests and tokens on their errors. */
export function errorFields(error: unknown): JsonObject {
  const { name, stack, cause } = error instanceof Error ? error : ({} as Partial<Error>);
  return { err: { type: name, message: messageOf(error), stack, cause: cause ? messageOf(cause) : undefined } };
}
