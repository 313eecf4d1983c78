const HTTP = ['modern', 'session', 'sse'];
const EVERYTHING = [...HTTP, 'stdio', 'completion', 'filtering', 'paging', 'redis'];
const at = (path) => new URL(path, import.meta.url).href;

export const OURS = 'plain-mcp';
export const FLOOR = 'floor';

/** `has` lists interfaces and features. A peer has a feature when it ships it, not when a user could write it. */
export const contestants = [
  { name: OURS, url: at('./plain-mcp.js'), has: EVERYTHING },
  { name: FLOOR, url: at('./floor/index.js'), has: EVERYTHING },
  { name: 'sdk-v1', url: at('../peers/sdk-v1.js'), has: ['session', 'sse', 'stdio', 'completion', 'filtering'] },
  { name: 'sdk-v2', url: at('../peers/sdk-v2.js'), has: ['modern', 'session', 'stdio', 'completion', 'filtering'] },
  { name: 'tmcp', url: at('../peers/tmcp.js'), has: EVERYTHING },
  // It answers in JSON, its faster way, only to a client that accepts nothing else.
  { name: 'mcp-lite', url: at('../peers/mcp-lite.js'), has: ['session'], prefersJsonClient: true },
];

export const missingFeature = (contestant, row) =>
  [row.interface, row.needs].find((feature) => feature && !contestant.has.includes(feature));
