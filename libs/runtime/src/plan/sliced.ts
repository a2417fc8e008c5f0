/** A long, pure computation. The runtime may let other objects' passes run at each `yield`. */
export type Sliced<T> = Generator<undefined, T, undefined>;

/** Runs it to its end at once. */
export function whole<T>(work: Sliced<T>): T {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

/** `items.map(work)`, with a slice for each item. */
export function* mapSliced<Item, T>(items: Iterable<Item>, work: (item: Item) => T): Sliced<T[]> {
  const results: T[] = [];
  for (const item of items) {
    results.push(work(item));
    yield;
  }
  return results;
}
