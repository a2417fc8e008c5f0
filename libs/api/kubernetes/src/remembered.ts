import { jsonEqual } from './json';

/** Runs a slow reading once for each object. The cache gives the same object until it changes, and nobody edits one. */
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

/**
 * Runs slow, pure work again only when its input differs from the last, which must be plain data. That input and its
 * result are kept beside `holder`, and so for no longer than the cache keeps that object.
 */
export function rememberedBeside<Input, Value>(
  work: (input: Input) => Value,
): (holder: object, input: Input) => Value {
  const known = new WeakMap<object, { readonly input: Input; readonly value: Value }>();
  return (holder, input) => {
    const last = known.get(holder);
    if (last && jsonEqual(last.input, input)) return last.value;
    const value = work(input);
    known.set(holder, { input, value });
    return value;
  };
}
