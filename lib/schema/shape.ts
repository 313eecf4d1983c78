import { isObject, typeOf, type JsonObject } from '../support/objects.js';
import { DATE_MARK, type Path } from './types.js';
import { propertiesOf, requiredOf, resolveReference, subschemasOf } from './walk.js';

/**
 * What may stand at one place in a value, with references followed and unions merged.
 * It errs towards "allowed": the schema's own library has the last word.
 */
export class Shape {
  /** `undefined` when anything goes. */
  readonly types: ReadonlySet<string> | undefined;
  readonly isDate: boolean;
  readonly hasDefault: boolean;
  /** An object here has a fixed set of keys. */
  readonly isClosed: boolean;
  /** The values of an enum. */
  readonly choices: readonly unknown[];

  readonly #root: JsonObject;
  readonly #nodes: JsonObject[] = [];
  /** Shapes by the nodes they came from, so that a recursive schema stays finite. */
  readonly #known: Shapes;
  #properties: Map<string, Shape> | undefined;
  #elements: Shape[] | undefined;
  #otherValues: Shape | undefined;

  constructor(root: JsonObject, nodes: JsonObject[] = [root], known: Shapes = new Shapes()) {
    this.#root = root;
    this.#known = known;
    const leaves = nodes.flatMap((node) => this.#collect(node));
    const types = leaves.map(typesOf);
    this.types = leaves.length === 0 || types.includes(undefined) ? undefined : new Set(types.flat() as string[]);
    const strings = leaves.filter((leaf) => typesOf(leaf)?.includes('string') ?? true);
    this.isDate = strings.length > 0 && strings.every((leaf) => leaf[DATE_MARK]);
    this.hasDefault = this.#nodes.some((node) => 'default' in node);
    this.isClosed = this.#nodes.some((node) => node.properties) && !this.#nodes.some(allowsOtherKeys);
    this.choices = this.#nodes.flatMap((node) => node.enum ?? ('const' in node ? [node.const] : []));
  }

  get properties(): ReadonlyMap<string, Shape> {
    if (!this.#properties) {
      const names = new Set(this.#nodes.flatMap((node) => [...Object.keys(propertiesOf(node)), ...requiredOf(node)]));
      const shapeOf = (name: string): Shape => this.#child((node) => propertiesOf(node)[name]);
      this.#properties = new Map([...names].map((name) => [name, shapeOf(name)]));
    }
    return this.#properties;
  }

  allows(type: string): boolean {
    return !this.types || this.types.has(type) || (type === 'number' && this.types.has('integer'));
  }

  requires(name: string): boolean {
    const declaring = this.#nodes.filter((node) => name in propertiesOf(node) || requiredOf(node).includes(name));
    return declaring.length > 0 && declaring.every((node) => requiredOf(node).includes(name));
  }

  /** The shape of an object's value or an array's element. */
  child(key: string | number): Shape {
    if (typeof key === 'string') {
      return this.properties.get(key) ?? (this.#otherValues ??= this.#child((node) => node.additionalProperties));
    }
    // One shape for each place in a tuple, and a last one for the rest.
    this.#elements ??= Array.from(
      { length: Math.max(0, ...this.#nodes.map((node) => tupleOf(node).length)) + 1 },
      (_, at) =>
        this.#child((node) => tupleOf(node)[at] ?? (Array.isArray(node.items) ? node.additionalItems : node.items)),
    );
    return this.#elements[Math.min(key, this.#elements.length - 1)]!;
  }

  at(path: Path): Shape {
    return path.reduce<Shape>((shape, key) => shape.child(key), this);
  }

  /** Records `node` and all it is made of, and gives the parts that say which types it allows. */
  #collect(node: JsonObject): JsonObject[] {
    if (this.#nodes.includes(node)) return [];
    this.#nodes.push(node);
    const target =
      node.$ref === undefined ? [] : [resolveReference(this.#root, node.$ref) ?? { additionalProperties: true }];
    const parts = [...target, ...[node.anyOf, node.oneOf, node.allOf].flatMap(subschemasOf)];
    const leaves = parts.flatMap((part) => this.#collect(part));
    const dependents = isObject(node.dependentSchemas) ? Object.values(node.dependentSchemas) : [];
    for (const conditional of subschemasOf([node.then, node.else, ...dependents])) this.#collect(conditional);
    return typesOf(node) || parts.length === 0 ? [node] : leaves;
  }

  #child(pick: (node: JsonObject) => unknown): Shape {
    const nodes = subschemasOf(this.#nodes.map(pick));
    return this.#known.get(nodes, () => new Shape(this.#root, nodes, this.#known));
  }
}

class Shapes {
  readonly #numbers = new Map<JsonObject, number>();
  readonly #shapes = new Map<string, Shape>();

  get(nodes: JsonObject[], create: () => Shape): Shape {
    for (const node of nodes) if (!this.#numbers.has(node)) this.#numbers.set(node, this.#numbers.size);
    const key = nodes.map((node) => this.#numbers.get(node)).join();
    if (!this.#shapes.has(key)) this.#shapes.set(key, create());
    return this.#shapes.get(key)!;
  }
}

function typesOf(node: JsonObject): string[] | undefined {
  if (node.type !== undefined) return [node.type].flat() as string[];
  if (Array.isArray(node.enum)) return node.enum.map(typeOf);
  return 'const' in node ? [typeOf(node.const)] : undefined;
}

function tupleOf(node: JsonObject): unknown[] {
  return [node.prefixItems, node.items].find(Array.isArray) ?? [];
}

function allowsOtherKeys(node: JsonObject): boolean {
  return Boolean(node.additionalProperties ?? node.unevaluatedProperties) || node.patternProperties !== undefined;
}
