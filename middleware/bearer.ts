import type { IncomingMessage } from 'node:http';

/** Whether the client meant to send a bearer token, well-formed or not. */
export function triesBearer({ headers }: IncomingMessage): boolean {
  return /^bearer(\s|$)/i.test(headers.authorization ?? '');
}

export function bearerToken({ headers }: IncomingMessage): string | undefined {
  return /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}
