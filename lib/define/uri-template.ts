// RFC 6570 in reverse. The libraries that do this let undeclared variables through, or backtrack for seconds.

export type Variables = Record<string, string | string[]>;

interface Variable {
  name: string;
  isExploded: boolean;
}

/** A variable before the query, with the text that must follow it. */
interface Slot extends Variable {
  /** What introduces the value. A slot that has one may be absent. */
  lead: string;
  /** Characters that cannot be part of the value. */
  stops: string;
  /** What stands between the values of an exploded variable. */
  separator: string;
  literal: string;
}

const EXPRESSION = /^([+#./;?&]?)([\w.%-]+(?:\*|:\d+)?(?:,[\w.%-]+(?:\*|:\d+)?)*)$/;

export class UriTemplate {
  /** The text that every match starts with. */
  readonly prefix: string;
  /** The text that every match ends with. */
  readonly suffix: string;
  readonly names: string[];
  readonly #slots: Slot[] = [];
  readonly #query: Variable[] = [];
  #queryStart = '';
  /** A read matches twice in a row: once to find the template, and once for its variables. */
  #lastSplit: { text: string; values: (string | undefined)[] | undefined } | undefined;

  constructor(template: string) {
    const [prefix = '', ...rest] = withPlainLetters(template).split(/\{([^{}]*)\}/);
    if (/[{}]/.test(prefix + rest.join(''))) throw new Error('a brace has no partner.');
    this.prefix = prefix;
    for (let at = 0; at < rest.length; at += 2) this.#addExpression(rest[at]!, rest[at + 1]!);
    this.suffix = this.#queryStart ? '' : (this.#slots.at(-1)?.literal ?? '');
    this.names = [...this.#slots, ...this.#query].map(({ name }) => name);
    if (new Set(this.names).size < this.names.length) throw new Error('a variable appears twice. Rename one.');
  }

  /** The declared variables, each from its own place and decoded once, or `undefined` if the URI does not fit. */
  match(given: string): Variables | undefined {
    const uri = withPlainLetters(given);
    if (!uri.startsWith(this.prefix)) return undefined;
    const queryAt = this.#queryStart ? uri.indexOf(this.#queryStart, this.prefix.length) : -1;
    const text = queryAt === -1 ? uri : uri.slice(0, queryAt);
    if (this.#lastSplit?.text !== text) this.#lastSplit = { text, values: this.#split(text) };
    const { values } = this.#lastSplit;
    if (!values) return undefined;

    const variables: Variables = {};
    try {
      for (const [index, { name, isExploded, separator }] of this.#slots.entries()) {
        const value = values[index];
        if (value !== undefined) variables[name] = isExploded ? value.split(separator).map(decode) : decode(value);
      }
    } catch {
      return undefined;
    }
    if (queryAt !== -1) this.#readQuery(uri.slice(queryAt + 1), variables);
    return variables;
  }

  #addExpression(expression: string, literal: string): void {
    const [, operator = '', list] = EXPRESSION.exec(expression) ?? [];
    if (!list) throw new Error(`{${expression}} is not an RFC 6570 expression.`);
    const variables = list
      .split(',')
      .map((spec) => ({ name: spec.replace(/[*:].*/, ''), isExploded: spec.endsWith('*') }));
    const isQuery = operator === '?' || operator === '&';
    if (isQuery ? literal : this.#queryStart) throw new Error('query variables must come last.');
    if (isQuery) {
      this.#queryStart ||= operator;
      this.#query.push(...variables);
      return;
    }
    const isInWrittenQuery = this.prefix.includes('?') || this.#slots.some((slot) => slot.literal.includes('?'));
    for (const [index, variable] of variables.entries()) {
      const isLast = index === variables.length - 1;
      const place = placeOf(operator, variable, index, isLast);
      const stops = place.stops + (isInWrittenQuery && operator === '' ? '&' : '');
      this.#slots.push({ ...variable, ...place, stops, literal: isLast ? literal : '' });
    }
  }

  /** The text of each slot. Nothing backtracks, so the time is linear in the URI's length. */
  #split(text: string): (string | undefined)[] | undefined {
    if (this.#slots.length === 1 && this.#slots[0]!.lead === '') return this.#splitSingle(text, this.#slots[0]!);
    const fits = this.#fitTable(text);
    let at = this.prefix.length;
    if (!fits[0]![at]) return undefined;
    return this.#slots.map(({ lead, stops, literal }, index) => {
      // A value is as long as it can be, unless it would swallow the next one: `{name}{.extension}`.
      const yields = literal === '' && Boolean(this.#slots[index + 1]?.lead);
      const start = at + lead.length;
      let value: string | undefined;
      for (let end = start; text.startsWith(lead, at) && end < text.length && !stops.includes(text[end]!);) {
        if (!text.startsWith(literal, ++end) || !fits[index + 1]![end + literal.length]) continue;
        value = text.slice(start, end);
        if (yields) break;
      }
      at = (value === undefined ? at : start + value.length) + literal.length;
      return value;
    });
  }

  /** Most templates have one variable, which can only be what lies between their fixed ends. */
  #splitSingle(text: string, { stops, literal }: Slot): [string] | undefined {
    const end = text.length - literal.length;
    if (end <= this.prefix.length || !text.endsWith(literal)) return undefined;
    const value = text.slice(this.prefix.length, end);
    for (const stop of stops) if (value.includes(stop)) return undefined;
    return [value];
  }

  /** `table[index][at]` says whether the slots from `index` on match the text from `at` to its end. */
  #fitTable(text: string): Uint8Array[] {
    const table = [new Uint8Array(text.length + 1).fill(1, text.length)];
    for (const { lead, stops, literal } of this.#slots.toReversed()) {
      const next = table[0]!;
      const restFits = (at: number): boolean => next[at + literal.length] === 1 && text.startsWith(literal, at);
      const valueFits = new Uint8Array(text.length + 1);
      const fits = lead === '' ? valueFits : new Uint8Array(text.length + 1);
      for (let at = text.length; at >= this.prefix.length; at--) {
        if (at < text.length && !stops.includes(text[at]!) && (valueFits[at + 1] || restFits(at + 1))) {
          valueFits[at] = 1;
        }
        if (lead !== '' && (restFits(at) || (valueFits[at + lead.length] && text.startsWith(lead, at)))) fits[at] = 1;
      }
      table.unshift(fits);
    }
    return table;
  }

  #readQuery(text: string, variables: Variables): void {
    const query = new URLSearchParams(text.split('#')[0]);
    for (const { name, isExploded } of this.#query) {
      if (query.has(name)) variables[name] = isExploded ? query.getAll(name) : query.get(name)!;
    }
  }
}

/** Some clients encode the `é` in a template's fixed text and some do not. No letter beyond ASCII is a delimiter. */
export function withPlainLetters(uri: string): string {
  try {
    return uri.includes('%') ? uri.replaceAll(/(%[89a-f][\da-f])+/gi, decodeURIComponent) : uri;
  } catch {
    return uri;
  }
}

function placeOf(
  operator: string,
  { name, isExploded }: Variable,
  index: number,
  isLast: boolean,
): Pick<Slot, 'lead' | 'stops' | 'separator'> {
  if (operator === '/' || operator === '.' || operator === ';') {
    const lead = operator === ';' ? `;${name}=` : operator;
    const stops = `/?#${operator}`;
    return { lead, separator: lead, stops: isExploded ? stops.replaceAll(operator, '') : stops };
  }
  const lead = index > 0 ? ',' : operator === '#' ? '#' : '';
  return { lead, separator: ',', stops: (operator === '' ? '/?#' : '') + (isLast ? '' : ',') };
}

function decode(text: string): string {
  return text.includes('%') ? decodeURIComponent(text) : text;
}
