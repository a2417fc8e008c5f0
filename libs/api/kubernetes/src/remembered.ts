import { isDeepStrictEqual } from 'node:util';

/** Memoises a slow parse for each object. The cache gives the same object until it changes, and nobody edits one. */
export function remembered<Key extends object, Value extends object>(
  read: (key: Key) => Value,
): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? read(key);
    known.set(key, value);
    return value;
  };
}

/** Memoises a pure function. The last result is kept with `holder`, and is given again while the arguments are equal. */
export function rememberedFor<Args extends unknown[], Value>(
  compute: (...args: Args) => Value,
): (holder: object | undefined, ...args: Args) => Value {
  const known = new WeakMap<object, { args: Args; value: Value }>();
  return (holder, ...args) => {
    const last = holder && known.get(holder);
    const value = last && isDeepStrictEqual(last.args, args) ? last.value : compute(...args);
    if (holder) known.set(holder, { args, value });
    return value;
  };
}
