import type { Node } from '@plinth/api-kubernetes';
import type { AddressRange, PoolSlice } from '@plinth/api-vino';
import { refuse } from '../refusal';
import type { Network } from '../spec/networks';
import type { Allocator } from './allocator';
import type { Book } from './book';
import type { Published } from './published';

export interface SliceGrant {
  readonly range: AddressRange;
  readonly isStored: boolean;
}

function findSlice(books: readonly Book[], test: (slice: PoolSlice) => boolean) {
  for (const book of books) {
    const index = book.slices.findIndex(test);
    const slice = book.slices[index];
    if (slice) return { book, index, slice };
  }
  return undefined;
}

const startsIn = (copies: readonly Published[] = []): Set<string> =>
  new Set(copies.flatMap(({ slices }) => [...slices.values()].map(({ start }) => start)));

/** A node's DHCP slice: the one that it has, else the one that it shows, else the first that nobody has or shows. */
export function grantSlice(
  { ledger, owner, published }: Allocator,
  node: Node,
  network: Network,
): SliceGrant {
  const { name } = node.metadata;
  const books = ledger.booksFor(network.cidr);

  function findFree() {
    const cut = books.filter(({ slices }) => slices.length > 0).slice(0, 1);
    const held = new Set(
      books.flatMap(({ slices }) =>
        slices.filter(({ allocatedTo }) => allocatedTo).map(({ start }) => start),
      ),
    );
    const shownHere = startsIn(published.get(name));
    const shown = startsIn([...published.values()].flat());
    return (
      findSlice(cut, ({ start }) => !held.has(start) && shownHere.has(start)) ??
      findSlice(cut, ({ start }) => !held.has(start) && !shown.has(start)) ??
      refuse(
        `network "${network.name}": the DHCP slices of IPPool ${cut[0]?.name ?? ''} are exhausted, so node ${name} has none. Add some to the pool`,
      )
    );
  }

  const found = findSlice(books, ({ allocatedTo }) => allocatedTo === name) ?? findFree();
  const { start, stop } = found.slice;
  ledger.replaceSlice(found, { start, stop, allocatedTo: name, owner });
  return {
    range: { start, stop },
    isStored: found.book.live?.spec.allocatedRanges?.[found.index]?.allocatedTo === name,
  };
}
