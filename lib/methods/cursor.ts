import { invalidParams } from '../protocol/errors.js';

/** Where a list goes on: in its repository or in the sequel after it, and at which of their own cursors. */
export interface Position {
  isInSequel: boolean;
  cursor: string | undefined;
}

const START: Position = { isInSequel: false, cursor: undefined };

export function encodeCursor(field: string, { isInSequel, cursor }: Position): string {
  return Buffer.from(JSON.stringify([field, isInSequel, cursor])).toString('base64url');
}

export function decodeCursor(field: string, text: unknown): Position {
  if (text === undefined || text === null) return START;
  try {
    const [owner, isInSequel, cursor] = JSON.parse(Buffer.from(text as string, 'base64url').toString()) as unknown[];
    if (owner === field && typeof isInSequel === 'boolean' && (cursor === null || typeof cursor === 'string')) {
      return { isInSequel, cursor: cursor ?? undefined };
    }
  } catch {
    // Refused below, like any other text that is not one of our cursors.
  }
  throw invalidParams('params.cursor is not a cursor of this list. Start again without one.');
}
