import { nearMissAmong } from '../support/near-miss.js';
import { isObject, typeOf, valueAt, type JsonObject } from '../support/objects.js';
import type { BranchTest } from './branches.js';
import {
  allowsOtherKeys,
  choicesOf,
  elementOf,
  isNever,
  keyPatternsOf,
  namesKeys,
  propertyOf,
  tupleOf,
  typesOf,
} from './keywords.js';
import { COERCE_MARK, DATE_MARK, FALLBACK_MARK, PREPROCESS_MARK, type Path } from './types.js';
import { propertiesOf, requiredOf, resolveReference, subschemasOf } from './walk.js';

const MOST_SHAPES = 10_000;

/** A branch of a union, with the values that it allows for each of its constant and enum fields. */
interface Branch {
  node: JsonObject;
  types: string[] | undefined;
  tags: [key: string, choices: unknown[]][];
}

/**
 * What may stand at one place in a value, with references followed and unions merged.
 * It errs towards "allowed": the schema's own library has the last word.
 */
export class Shape {
  /** `undefined` when anything goes. */
  readonly types: ReadonlySet<string> | undefined;
  /** The types that are allowed as a whole, not just as a date or as one of `choices`. */
  readonly openTypes: ReadonlySet<string>;
  /** A string here is a date, unless it is one of `choices`. */
  readonly isDate: boolean;
  readonly isCoerced: boolean;
  readonly isPreprocessed: boolean;
  readonly hasFallback: boolean;
  /** An object or array here has several readings, and `child` speaks only for those that declare the key. */
  readonly isAmbiguous: boolean;
  readonly hasDefault: boolean;
  /** An object here has a fixed set of keys. */
  readonly isClosed: boolean;
  /** Some reading refuses an object with other keys, where most ignore them. */
  readonly isStrict: boolean;
  /** A field is named like a member of every object, such as `constructor`. */
  readonly namesInheritedKey: boolean;
  /** The values of an enum. */
  readonly choices: readonly unknown[];

  readonly #root: JsonObject;
  readonly #starts: JsonObject[];
  readonly #ruledOut: JsonObject[];
  readonly #nodes: JsonObject[] = [];
  readonly #unions: JsonObject[][] = [];
  /** Shapes by the nodes they came from, so that a recursive schema stays finite. */
  readonly #known: Shapes;
  #properties: Map<string, Shape> | undefined;
  #required: Set<string> | undefined;
  #coercedKeys: string[] | undefined;
  #branches: Branch[][] | undefined;
  #nearMiss: ((name: string) => string | undefined) | undefined;
  #elements: Shape[] | undefined;
  #otherValues: Shape | undefined;
  #keyPatterns: [RegExp, unknown][] | undefined;

  constructor(root: JsonObject, nodes: JsonObject[] = [root], known = new Shapes(), ruledOut: JsonObject[] = []) {
    this.#root = root;
    this.#starts = nodes;
    this.#ruledOut = ruledOut;
    this.#known = known;
    const leaves = nodes.flatMap((node) => this.#collect(node)).filter((leaf) => !isNever(leaf));
    const types = leaves.map(typesOf);
    this.types = leaves.length === 0 || types.includes(undefined) ? undefined : new Set(types.flat() as string[]);
    const isMarked = (mark: string): boolean => this.#nodes.some((node) => node[mark]);
    const openLeaves = leaves.filter((leaf) => !leaf[DATE_MARK] && choicesOf(leaf).length === 0);
    this.openTypes = new Set(openLeaves.flatMap((leaf) => typesOf(leaf) ?? []));
    this.isDate = isMarked(DATE_MARK) && !this.#allowsAnyText;
    this.isCoerced = isMarked(COERCE_MARK);
    this.isPreprocessed = isMarked(PREPROCESS_MARK);
    this.hasFallback = isMarked(FALLBACK_MARK);
    this.isAmbiguous = !this.types || types.flat().filter((type) => type === 'object' || type === 'array').length > 1;
    this.hasDefault = nodes.length > 0 && nodes.every((node) => 'default' in node || 'default' in this.#follow(node));
    this.isClosed =
      this.#nodes.some(namesKeys) &&
      !this.#nodes.some(allowsOtherKeys) &&
      !nodes.some((node) => this.#isFreeForm(node));
    this.isStrict = this.#nodes.some((node) => node.additionalProperties === false);
    this.namesInheritedKey = this.#nodes.some((node) => Object.keys(propertiesOf(node)).some((key) => key in {}));
    this.choices = this.#nodes.flatMap(choicesOf);
  }

  get properties(): ReadonlyMap<string, Shape> {
    if (!this.#properties) {
      const names = new Set(this.#nodes.flatMap((node) => [...Object.keys(propertiesOf(node)), ...requiredOf(node)]));
      const shapeOf = (name: string): Shape => this.#child((node) => propertyOf(node, name));
      this.#properties = new Map([...names].map((name) => [name, shapeOf(name)]));
    }
    return this.#properties;
  }

  /** The keys that are required by every reading that declares them. */
  get required(): ReadonlySet<string> {
    const isOptionalIn = (node: JsonObject, name: string): boolean =>
      Object.hasOwn(propertiesOf(node), name) && !requiredOf(node).includes(name);
    return (this.#required ??= new Set(
      this.#nodes.flatMap(requiredOf).filter((name) => !this.#nodes.some((node) => isOptionalIn(node, name))),
    ));
  }

  /** The required keys whose absence the library would turn into a value, such as `"undefined"`. */
  get coercedKeys(): readonly string[] {
    const isUnguarded = (child: Shape): boolean => child.isCoerced && !child.isPreprocessed && !child.hasFallback;
    return (this.#coercedKeys ??= this.isAmbiguous
      ? []
      : [...this.required].filter((key) => isUnguarded(this.child(key))));
  }

  /** This shape less the union branches that an object's own tags, such as `kind: 'delete'`, rule out. */
  narrow(value: JsonObject): Shape {
    if (this.#unions.length === 0) return this;
    return this.#keepBranches(({ tags }) =>
      tags.every(([key, choices]) => value[key] === undefined || choices.includes(value[key])),
    );
  }

  /** This shape less the branches that `value` fails, where its type leaves more than one. */
  narrowBy(test: BranchTest, value: object): Shape {
    if (this.#unions.length === 0) return this;
    const isRival = ({ types }: Branch): boolean => types?.includes(typeOf(value)) ?? true;
    return this.#keepBranches(
      (branch, union) =>
        isRival(branch) && (union.every((other) => other === branch || !isRival(other)) || test(branch.node, value)),
    );
  }

  /** The declared key that an undeclared one was meant to be. */
  nearMiss(name: string): string | undefined {
    return (this.#nearMiss ??= nearMissAmong(this.properties.keys()))(name);
  }

  allows(type: string): boolean {
    return !this.types || this.types.has(type) || (type === 'number' && this.types.has('integer'));
  }

  /** Whether `value` is of a type that is allowed. Where all strings are listed, it must be one of them. */
  fits(value: unknown): boolean {
    if (typeof value !== 'string') return this.allows(typeOf(value));
    return this.#allowsAnyText || this.isDate || this.choices.includes(value);
  }

  /** The shape of an object's value or an array's element. */
  child(key: string | number): Shape {
    if (typeof key === 'string') return this.properties.get(key) ?? this.#undeclaredChild(key);
    // One shape for each place in a tuple, and a last one for the rest.
    this.#elements ??= Array.from(
      { length: Math.max(0, ...this.#nodes.map((node) => tupleOf(node).length)) + 1 },
      (_, at) => this.#child((node) => elementOf(node, at)),
    );
    return this.#elements[Math.min(key, this.#elements.length - 1)]!;
  }

  /** The shape at `path` inside `value`. */
  at(path: Path, value: unknown): Shape {
    const shape = isObject(value) ? this.narrow(value) : this;
    const [key, ...rest] = path;
    return key === undefined ? shape : shape.child(key).at(rest, valueAt(value, [key]));
  }

  get #allowsAnyText(): boolean {
    return !this.types || this.openTypes.has('string');
  }

  /** A union with no branch that `fits` is left whole. */
  #keepBranches(fits: (branch: Branch, union: Branch[]) => boolean): Shape {
    this.#branches ??= this.#unions.map((union) =>
      union.map((node) => ({ node, types: typesOf(this.#follow(node)), tags: tagsOf(this.#follow(node)) })),
    );
    const ruledOut = this.#branches.flatMap((union) => {
      const misfits = union.filter((branch) => !fits(branch, union));
      return misfits.length < union.length ? misfits.map(({ node }) => node) : [];
    });
    return ruledOut.length === 0 ? this : this.#known.get(this.#root, this.#starts, [...this.#ruledOut, ...ruledOut]);
  }

  #undeclaredChild(key: string): Shape {
    this.#keyPatterns ??= this.#nodes.flatMap(keyPatternsOf);
    if (this.#keyPatterns.length > 0) {
      const matched = this.#keyPatterns.filter(([pattern]) => pattern.test(key)).map(([, schema]) => schema);
      if (matched.length > 0) return this.#known.get(this.#root, subschemasOf(matched));
    }
    return (this.#otherValues ??= this.#child((node) => node.additionalProperties));
  }

  #follow(node: JsonObject): JsonObject {
    return resolveReference(this.#root, node.$ref) ?? node;
  }

  #unionsOf(node: JsonObject): JsonObject[][] {
    const unions = [node.anyOf, node.oneOf].map(subschemasOf).filter((union) => union.length > 0);
    return unions.map((union) => union.filter((branch) => !this.#ruledOut.includes(branch)));
  }

  /** Whether `node` has a reading in which it takes an object and names none of its keys. */
  #isFreeForm(node: JsonObject, enclosing: JsonObject[] = []): boolean {
    if (enclosing.includes(node) || namesKeys(node) || typesOf(node)?.includes('object') === false) return false;
    const isFreeForm = (part: JsonObject): boolean => this.#isFreeForm(part, [...enclosing, node]);
    const parts = [...subschemasOf(node.allOf), this.#follow(node)].filter((part) => part !== node);
    return !isNever(node) && parts.every(isFreeForm) && this.#unionsOf(node).every((union) => union.some(isFreeForm));
  }

  /** Records `node` and all it is made of, and gives the parts that say which types it allows. */
  #collect(node: JsonObject): JsonObject[] {
    if (this.#nodes.includes(node)) return [];
    this.#nodes.push(node);
    const target =
      node.$ref === undefined ? [] : [resolveReference(this.#root, node.$ref) ?? { additionalProperties: true }];
    const unions = this.#unionsOf(node);
    this.#unions.push(...unions);
    const parts = [...target, ...unions.flat(), ...subschemasOf(node.allOf)];
    const leaves = parts.flatMap((part) => this.#collect(part));
    const dependents = [node.dependentSchemas, node.dependencies].filter(isObject).flatMap(Object.values<unknown>);
    for (const conditional of subschemasOf([node.then, node.else, ...dependents])) this.#collect(conditional);
    return typesOf(node) || parts.length === 0 ? [node] : leaves;
  }

  #child(pick: (node: JsonObject) => unknown): Shape {
    return this.#known.get(this.#root, subschemasOf(this.#nodes.map(pick)));
  }
}

class Shapes {
  readonly #numbers = new Map<JsonObject, number>();
  readonly #shapes = new Map<string, Shape>();

  get(root: JsonObject, nodes: JsonObject[], ruledOut: JsonObject[] = []): Shape {
    const key = `${this.#nameOf(nodes)} ${this.#nameOf(ruledOut)}`;
    const shape = this.#shapes.get(key) ?? new Shape(root, nodes, this, ruledOut);
    // Callers choose which branches are ruled out, so there may be a great many combinations.
    if (ruledOut.length === 0 || this.#shapes.size < MOST_SHAPES) this.#shapes.set(key, shape);
    return shape;
  }

  #nameOf(nodes: JsonObject[]): string {
    for (const node of nodes) if (!this.#numbers.has(node)) this.#numbers.set(node, this.#numbers.size);
    return nodes.map((node) => this.#numbers.get(node)).join();
  }
}

function tagsOf(branch: JsonObject): Branch['tags'] {
  return Object.entries(propertiesOf(branch))
    .map(([key, property]): [string, unknown[]] => [key, isObject(property) ? choicesOf(property) : []])
    .filter(([, choices]) => choices.length > 0 && choices.every((choice) => typeof choice !== 'object'));
}
