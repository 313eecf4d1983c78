import { isObject, own } from '../support/objects.js';
import { mustBe } from './issues.js';
import type { Shape } from './shape.js';
import type { Issue, Path } from './types.js';

/**
 * The first wrong types and missing fields, if there are more than `most`; the library words a few better.
 * It stands in for libraries that cannot stop early, so it passes over every place where they might disagree.
 */
export function findManyMisfits(root: unknown, rootShape: Shape, most: number): Issue[] {
  const issues: Issue[] = [];
  const path: Path[number][] = [];

  function visit(value: unknown, place: Shape): void {
    if (issues.length > most || !place.types || place.isCoerced || place.isPreprocessed || place.hasFallback) return;
    if (!place.fits(value)) return void issues.push({ path: [...path], message: mustBe(place) });
    const shape = isObject(value) ? place.narrow(value) : place;
    if (shape.isAmbiguous) return;
    if (Array.isArray(value)) value.forEach((element, index) => visitChild(element, shape, index));
    if (!isObject(value)) return;
    for (const key in value) visitChild(value[key], shape, key);
    for (const key of shape.required) {
      if (own(value, key) === undefined && !shape.child(key).hasDefault) visitChild(undefined, shape, key);
    }
  }

  function visitChild(value: unknown, parent: Shape, key: string | number): void {
    path.push(key);
    visit(value, parent.child(key));
    path.pop();
  }

  visit(root, rootShape);
  return issues.length > most ? issues : [];
}
