// The only place that knows how the revisions differ. Everything else reads these flags.

/** A protocol revision that plain-mcp speaks. */
export type ProtocolVersion = '2024-11-05' | '2025-03-26' | '2025-06-18' | '2025-11-25' | '2026-07-28';

export interface Revision {
  version: ProtocolVersion;
  /** Each request stands alone; otherwise a session opens with `initialize`. */
  isModern: boolean;
  toolAnnotations: boolean;
  audio: boolean;
  progressMessage: boolean;
  completionsCapability: boolean;
  titles: boolean;
  /** `_meta` on listed definitions, content blocks and resource contents. */
  itemMeta: boolean;
  lastModified: boolean;
  resourceLinks: boolean;
  completionContext: boolean;
  /** HTTP requests must carry `MCP-Protocol-Version`. */
  versionHeader: boolean;
  /** Which roots `outputSchema` and `structuredContent` may have. */
  structuredOutput: 'none' | 'object' | 'any';
  /** `basic` forms have no mode, no titled or multiple choice, and defaults for booleans only. */
  forms: 'none' | 'basic' | 'full';
  /** Icons anywhere, and the server's description and website. */
  icons: boolean;
  urlElicitation: boolean;
  elicitationId: boolean;
  /** Tools, tool blocks and content arrays in sampling. */
  samplingTools: boolean;
  /** `includeContext` waits for the `sampling.context` capability. */
  samplingContextCapability: boolean;
  /** Arguments that break the schema give an `isError` result, not -32602. */
  argumentErrorsAsResults: boolean;
  /** A resumable stream may open with an empty event. */
  primedStreams: boolean;
  /** `true` and `false` may stand for a property's schema. */
  booleanSchemas: boolean;
  resourceNotFoundCode: number;
}

const november2024: Revision = {
  version: '2024-11-05',
  isModern: false,
  toolAnnotations: false,
  audio: false,
  progressMessage: false,
  completionsCapability: false,
  titles: false,
  itemMeta: false,
  lastModified: false,
  resourceLinks: false,
  completionContext: false,
  versionHeader: false,
  structuredOutput: 'none',
  forms: 'none',
  icons: false,
  urlElicitation: false,
  elicitationId: false,
  samplingTools: false,
  samplingContextCapability: false,
  argumentErrorsAsResults: false,
  primedStreams: false,
  booleanSchemas: false,
  resourceNotFoundCode: -32002,
};

const march2025: Revision = {
  ...november2024,
  version: '2025-03-26',
  toolAnnotations: true,
  audio: true,
  progressMessage: true,
  completionsCapability: true,
};

const june2025: Revision = {
  ...march2025,
  version: '2025-06-18',
  titles: true,
  itemMeta: true,
  lastModified: true,
  resourceLinks: true,
  completionContext: true,
  versionHeader: true,
  structuredOutput: 'object',
  forms: 'basic',
};

const november2025: Revision = {
  ...june2025,
  version: '2025-11-25',
  forms: 'full',
  icons: true,
  urlElicitation: true,
  elicitationId: true,
  samplingTools: true,
  samplingContextCapability: true,
  argumentErrorsAsResults: true,
  primedStreams: true,
};

const july2026: Revision = {
  ...november2025,
  version: '2026-07-28',
  isModern: true,
  structuredOutput: 'any',
  elicitationId: false,
  primedStreams: false,
  booleanSchemas: true,
  resourceNotFoundCode: -32602,
};

/** Oldest first. */
export const REVISIONS: readonly Revision[] = [november2024, march2025, june2025, november2025, july2026];

/** Every revision that plain-mcp speaks, oldest first. */
export const PROTOCOL_VERSIONS: readonly ProtocolVersion[] = REVISIONS.map((revision) => revision.version);

/** What the specification assumes of an HTTP request that names no version and has no session. */
export const UNNAMED_REVISION: Revision = march2025;

export function findRevision(revisions: readonly Revision[], version: unknown): Revision | undefined {
  return revisions.find((revision) => revision.version === version);
}
