import { type Budget, inside } from '../budget';
import { fail } from '../errors';
import { show } from '../format/print';
import type { Bytes } from '../text/bytes';
import { type Dict, dict, is, isTrue, list, sortedEntries, typeOf, type Value } from '../values/value';
import { type Func, type Functions, takes } from './signature';

function set(target: Dict, key: Bytes, value: Value): Dict {
  if (target.nil) fail('cannot set a key of a nil map');
  target.entries.set(key, value);
  return target;
}

/** Maps merge with maps. Otherwise a value fills a gap, or with `overwrite` replaces another, unless it is a map. */
function mergeInto(target: Dict, source: Dict, overwrite: boolean, budget: Budget, depth: number): void {
  for (const [key, value] of sortedEntries(source, budget)) {
    const old = target.entries.get(key);
    if (value === null && !overwrite) continue;
    if (is('map', value) && is('map', old)) mergeInto(old, value, overwrite, budget, inside(depth));
    if (isTrue(old) && (!overwrite || is('map', value))) continue;
    if (target.of === 'string' && source.of !== 'string')
      fail(`cannot merge ${typeOf(source)} into ${typeOf(target)}`);
    set(target, key, value);
  }
}

const merging = (overwrite: boolean): Func =>
  takes.dict.dicts.gives((first, sources, budget) => {
    const target = first.nil && sources.some((source) => !source.nil) ? dict([]) : first;
    for (const source of sources) mergeInto(target, source, overwrite, budget, 0);
    return target;
  });

export const dicts: Functions = {
  dict: takes.anyMore.gives((values, budget) => {
    const result = dict([]);
    for (let index = 0; index < values.length; index += 2)
      set(result, show(values[index], budget), index + 1 < values.length ? values[index + 1] : '');
    return result;
  }),
  set: takes.dict.text.any.gives(set),
  unset: takes.dict.text.gives((target, key) => {
    target.entries.delete(key);
    return target;
  }),
  hasKey: takes.dict.text.gives(({ entries }, key) => entries.has(key)),
  pluck: takes.text.dicts.gives((key, sources) =>
    list(sources.filter(({ entries }) => entries.has(key)).map(({ entries }) => entries.get(key))),
  ),
  // Go gives these two in random order, with which no output would ever settle.
  keys: takes.dicts.gives((sources, budget) =>
    list(
      sources.flatMap((source) => sortedEntries(source, budget).map(([key]) => key)),
      'string',
    ),
  ),
  values: takes.dict.gives((source, budget) => list(sortedEntries(source, budget).map(([, value]) => value))),
  pick: takes.dict.texts.gives(({ entries }, keys) =>
    dict(keys.filter((key) => entries.has(key)).map((key) => [key, entries.get(key)])),
  ),
  omit: takes.dict.texts.gives(({ entries }, keys, budget) => {
    budget.spend(entries.size);
    const result = dict(entries);
    for (const key of keys) result.entries.delete(key);
    return result;
  }),
  merge: merging(false),
  mergeOverwrite: merging(true),
};
