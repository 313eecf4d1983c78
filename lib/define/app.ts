// MCP Apps: a page that a host shows in place of a tool's result.
import { UI_EXTENSION } from '../protocol/capabilities.js';
import type { Awaitable } from '../support/async.js';
import type { JsonObject } from '../support/objects.js';
import * as rules from '../support/rules.js';
import { COMMON_RULES, CACHE_HINT_RULES } from './compiled.js';
import type { Context } from './context.js';
import { defineResource } from './define.js';
import type { ResourceDefinition, ResourceKeys } from './types.js';

const APP_MIME_TYPE = 'text/html;profile=mcp-app';

/** The MCP Apps extension: the config's `extensions`, or in `ctx.supports({ extensions: APPS_EXTENSION })`. */
export const APPS_EXTENSION: Readonly<Record<string, object>> = { [UI_EXTENSION]: { mimeTypes: [APP_MIME_TYPE] } };

/** The origins that an app may reach. The host blocks all others. */
export interface AppCsp {
  /** For `fetch` and WebSockets. */
  connectDomains?: readonly string[];
  /** For scripts, styles, images, fonts and media. */
  resourceDomains?: readonly string[];
  /** For nested frames. */
  frameDomains?: readonly string[];
  /** For the `<base>` element. */
  baseUriDomains?: readonly string[];
}

/** A page for hosts that have MCP Apps. */
export interface AppOptions extends Pick<
  ResourceKeys,
  'name' | 'title' | 'description' | 'icons' | 'scopes' | 'visible' | 'ttlMs' | 'cacheScope'
> {
  /** The page's address, which starts with `ui://`. */
  uri: `ui://${string}`;
  /** A whole HTML document: its text, the `file:` URL of a file that is read for each request, or a function. */
  html: string | URL | ((ctx: Context) => Awaitable<string>);
  /** The origins that the page may reach. Default: none. */
  csp?: AppCsp;
  /** Browser features to ask the host for, such as `{ camera: {} }`. */
  permissions?: Partial<Record<'camera' | 'microphone' | 'geolocation' | 'clipboardWrite', object>>;
  /** A stable origin for the page, in the form that the host prescribes. */
  domain?: string;
  /** Whether the host should draw a frame around the page. */
  prefersBorder?: boolean;
}

/** How a tool takes part in an app. */
export interface AppToolOptions {
  /** Who the host lets call the tool. Default: both. This is no access control: use `scopes` for that. */
  visibility?: readonly ('model' | 'app')[];
}

const { name, title, description, icons, scopes, visible } = COMMON_RULES;
const UI_URI = rules.rule(
  'a URI that starts with "ui://"',
  (uri) => typeof uri === 'string' && uri.startsWith('ui://'),
);

const APP_RULES = {
  name,
  title,
  description,
  icons,
  scopes,
  visible,
  ...CACHE_HINT_RULES,
  uri: rules.required(UI_URI),
  html: rules.required(
    rules.rule('HTML text, a function that gives it, or a file as in new URL("./app.html", import.meta.url)', (html) =>
      html instanceof URL ? html.protocol === 'file:' : rules.callable.test(html) || isHtml(html),
    ),
  ),
  csp: rules.objectOf({
    connectDomains: rules.strings,
    resourceDomains: rules.strings,
    frameDomains: rules.strings,
    baseUriDomains: rules.strings,
  }),
  permissions: rules.object,
  domain: rules.nonEmptyString,
  prefersBorder: rules.boolean,
};

const VISIBILITY_RULE = rules.rule(
  'an array of "model", "app" or both',
  (value) => Array.isArray(value) && value.length > 0 && value.every(rules.oneOf('model', 'app').test),
);

function isHtml(value: unknown): boolean {
  return typeof value === 'string' && value.includes('<');
}

/**
 * Defines the page of an MCP App. It belongs in the config's `resources`; `appMeta` ties tools to it.
 *
 * @example
 * const chart = defineApp({ name: 'chart', uri: 'ui://sales/chart', html: new URL('./chart.html', import.meta.url) });
 */
export function defineApp(options: AppOptions): ResourceDefinition {
  rules.checkKeys(options?.name ? `App "${options.name}"` : 'App', options, APP_RULES);
  const { html, csp, permissions, domain, prefersBorder, ...keys } = options;
  const _meta = { ui: { csp, permissions, domain, prefersBorder } };
  return defineResource({
    ...keys,
    mimeType: APP_MIME_TYPE,
    _meta,
    async handler(_args, ctx) {
      const text = typeof html === 'function' ? await html(ctx) : await readHtml(html);
      if (typeof text !== 'string') throw new TypeError(`App "${keys.name}": "html" must give a string.`);
      return { contents: [{ uri: keys.uri, mimeType: APP_MIME_TYPE, text, _meta }] };
    },
  });
}

/**
 * The `_meta` of a tool whose results an app shows.
 *
 * @example
 * defineTool({ name: 'sales', _meta: appMeta(chart), output, handler });
 */
export function appMeta(app: ResourceDefinition, options: AppToolOptions = {}): JsonObject {
  if (!UI_URI.test(app?.uri)) throw new rules.ConfigError('appMeta: give it what defineApp returned.');
  rules.checkKeys('appMeta', options, { visibility: VISIBILITY_RULE });
  return { ui: { resourceUri: app.uri, ...options } };
}

function readHtml(html: string | URL): string | Promise<string> {
  // Not imported, because loading it would add 5 ms to the start of every server.
  return html instanceof URL ? process.getBuiltinModule('node:fs/promises').readFile(html, 'utf8') : html;
}
