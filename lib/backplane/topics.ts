import type { Response } from '../protocol/incoming.js';
import type { RequestId } from '../protocol/types.js';
import type { Change, ListName } from '../repository/changes.js';

/** A definition as another process is told of it. Its `visible` cannot travel, so that process looks it up by `key`. */
export interface Mention {
  key: string;
  needsSession: boolean;
  hasVisible: boolean;
}

/** What processes tell each other. */
export interface Topics {
  change: Change;
  /** A list change that not every caller may hear of. */
  restrictedChange: { list: ListName; mentions: Mention[] };
  sessionChanged: { sessionId: string };
  sessionUsed: { sessionId: string };
  streamTaken: { sessionId: string };
  deliver: { sessionId: string; json: string; isPaced: boolean };
  answer: { sessionId: string; response: Response };
  cancel: { sessionId: string; requestId: RequestId };
  follow: { key: string };
  appended: { key: string };
  runsTask: { taskId: string };
  /** The sender could not publish something. */
  catchUp: null;
}
