export { PROTOCOL_VERSIONS } from '../../lib/protocol/revisions.js';
export { testClient } from './client.js';
export { onEveryRevision } from './every-revision.js';
export { textOf } from './text.js';
export type { Answer, Answerer, Answers } from './answers.js';
export type { Listed, TestClient, TestClientOptions, TestNotification, TestRequestOptions } from './types.js';
