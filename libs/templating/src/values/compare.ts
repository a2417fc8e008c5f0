import { type Budget, inside } from '../budget';
import { fail } from '../errors';
import { is, isNil, isNothing, kindOf, typeOf, type Value, visibleFields } from './value';

const scalarOf = (value: Value) =>
  is('int', value) ? value.value : typeof value === 'object' ? undefined : value;

const incomparable = (a: Value, b: Value): never => fail(`cannot compare ${typeOf(a)} with ${typeOf(b)}`);

/** The template language's `eq`. Integers of all types compare; other types do not mix. */
export function equals(a: Value, b: Value): boolean {
  if (isNothing(a) || isNothing(b)) return isNil(a) && isNil(b);
  const left = scalarOf(a);
  const right = scalarOf(b);
  if (typeof left !== typeof right) return incomparable(a, b);
  if (left !== undefined) return left === right;
  if (kindOf(a) !== kindOf(b)) return incomparable(a, b);
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  return isComparable(b) ? identical(a, b) : incomparable(a, b);
}

const isComparable = (value: Value): boolean =>
  is('struct', value)
    ? visibleFields(value).every((field) => isComparable(field.value))
    : !is('slice', value) && !is('map', value);

/** Go's `==`. */
function identical(a: Value, b: Value): boolean {
  if (typeOf(a) !== typeOf(b)) return false;
  if (is('ptr', a) && is('ptr', b)) return a.target === b.target;
  if (!is('struct', a) || !is('struct', b)) return scalarOf(a) === scalarOf(b);
  const others = visibleFields(b);
  return visibleFields(a).every((field, index) => identical(field.value, others[index]?.value));
}

export function isLess(a: Value, b: Value): boolean {
  if (is('int', a) && is('int', b)) return a.value < b.value;
  if (typeof a === 'string' && typeof b === 'string') return a < b;
  if (typeof a === 'number' && typeof b === 'number') return a < b;
  return incomparable(a, b);
}

/** `reflect.DeepEqual`: types must match exactly, and a nil list is not an empty one. */
export function deepEqual(a: Value, b: Value, budget: Budget, depth = 0): boolean {
  budget.spend();
  if (typeof a === 'string') budget.spend(a.length / 64);
  if (a === b) return true;
  if (typeOf(a) !== typeOf(b) || isNil(a) !== isNil(b)) return false;
  const same = (x: Value, y: Value) => deepEqual(x, y, budget, inside(depth));
  if (is('slice', a) && is('slice', b))
    return a.items.length === b.items.length && a.items.every((item, index) => same(item, b.items[index]));
  if (is('map', a) && is('map', b)) {
    if (a.entries.size !== b.entries.size) return false;
    for (const [key, item] of a.entries)
      if (!b.entries.has(key) || !same(item, b.entries.get(key))) return false;
    return true;
  }
  if (is('ptr', a) && is('ptr', b)) return same(a.target, b.target);
  if (!is('struct', a) || !is('struct', b)) return scalarOf(a) === scalarOf(b);
  const others = visibleFields(b);
  return visibleFields(a).every((field, index) => same(field.value, others[index]?.value));
}
