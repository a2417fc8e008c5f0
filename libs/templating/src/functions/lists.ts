import type { Budget } from '../budget';
import { fail } from '../errors';
import { deepEqual } from '../values/compare';
import { is, isTrue, type List, list, nilList, typeOf, type Value } from '../values/value';
import { toInteger } from './arithmetic';
import { type Functions, takes } from './signature';

/** The items, paid for: the caller is about to copy or visit them. */
function itemsOf({ items }: List, budget: Budget): readonly Value[] {
  budget.spend(items.length / 4);
  return items;
}

const holds = (items: readonly Value[], wanted: Value, budget: Budget): boolean =>
  items.some((item) => deepEqual(wanted, item, budget));

function slice(source: List, [from, to]: Value[], budget: Budget): Value {
  const { length } = source.items;
  if (length === 0) return null;
  const start = Number(toInteger(from));
  const end = to === undefined ? length : Number(toInteger(to));
  if (start < 0 || start > end || end > length)
    fail(`${start} to ${end} is out of range for a length of ${length}`);
  return list(itemsOf(source, budget).slice(start, end), source.of);
}

const part = (start: number, end?: number) =>
  takes.list.gives((source, budget) =>
    isTrue(source) ? list(itemsOf(source, budget).slice(start, end)) : nilList(),
  );

const build = takes.anyMore.gives((items) => list(items));
const append = takes.list.any.gives((source, item, budget) => list([...itemsOf(source, budget), item]));

export const lists: Functions = {
  list: build,
  tuple: build,
  append,
  push: append,
  prepend: takes.list.any.gives((source, item, budget) => list([item, ...itemsOf(source, budget)])),
  concat: takes.lists.gives((sources, budget) => {
    const items = sources.flatMap((source) => itemsOf(source, budget));
    return items.length > 0 ? list(items) : nilList();
  }),

  first: takes.list.gives(({ items }) => items[0] ?? null),
  last: takes.list.gives(({ items }) => items.at(-1) ?? null),
  rest: part(1),
  initial: part(0, -1),
  slice: takes.list.anyMore.gives(slice),

  reverse: takes.list.gives((source, budget) => list(itemsOf(source, budget).toReversed())),
  compact: takes.list.gives((source, budget) => list(itemsOf(source, budget).filter(isTrue))),
  uniq: takes.list.gives(({ items }, budget) => {
    const kept: Value[] = [];
    for (const item of items) if (!holds(kept, item, budget)) kept.push(item);
    return list(kept);
  }),
  without: takes.list.anyMore.gives((source, unwanted, budget) =>
    list(itemsOf(source, budget).filter((item) => !holds(unwanted, item, budget))),
  ),
  has: takes.any.any.gives((wanted, source, budget) => {
    if (source === null) return false;
    return is('slice', source)
      ? holds(source.items, wanted, budget)
      : fail(`${typeOf(source)} is not a list`);
  }),
};
