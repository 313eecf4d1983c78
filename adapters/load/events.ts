import { EventEmitter } from 'node:events';

/** How the CLI learns what to watch and what is broken, when it is the user's config that calls `loadDefinitions`. */
export const loadEvents = new EventEmitter<{ folder: [path: string]; skipped: [file: string, error: unknown] }>();
