import { unavailable } from '../protocol/errors.js';

/** Stored with every record, log entry and sealed state. A release that changes one of them must read the old form. */
export const FORMAT = '1';

/** During a rolling upgrade a newer process may have written the record, so the client should retry, not give up. */
export function checkFormat(format: string | undefined): void {
  if (format !== FORMAT) throw unavailable(`This process cannot read stored format ${format}. Try again.`);
}
