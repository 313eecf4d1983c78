export { testClient } from './client.js';
export { onEveryRevision } from './every-revision.js';
export { textOf } from './text.js';
export type { Answer, Answers } from './answers.js';
export type { ListEntry, TestClient, TestClientOptions, TestNotification, TestRequestOptions } from './types.js';
