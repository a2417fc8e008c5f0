import type { Address } from './address';
import type { Range } from './range';

const compare = (a: Address, b: Address) => a.family - b.family || Number(a.value - b.value);

const startOf = ({ family, first }: Range): Address => ({ family, value: first });

/** Gives a function that finds the items in a range, at a cost that follows their number and not that of all. */
export function searchByAddress<Item extends { readonly address: Address }>(
  items: readonly Item[],
): (range: Range) => Item[] {
  const sorted = items.toSorted((a, b) => compare(a.address, b.address));
  const firstFrom = (address: Address) => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (compare(sorted[middle]?.address ?? address, address) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return (range) =>
    sorted.slice(firstFrom(startOf(range)), firstFrom({ ...startOf(range), value: range.last + 1n }));
}

/** The items whose range shares an address with another's. */
export function overlapping<Item extends { readonly range: Range }>(items: readonly Item[]): Set<Item> {
  const found = new Set<Item>();
  let furthest: Item | undefined;
  for (const item of items.toSorted((a, b) => compare(startOf(a.range), startOf(b.range)))) {
    const { family, first, last } = item.range;
    if (furthest?.range.family === family && first <= furthest.range.last) found.add(furthest).add(item);
    if (furthest?.range.family !== family || last > furthest.range.last) furthest = item;
  }
  return found;
}
