import { jsonEqual } from '@plinth/api-kubernetes';
import {
  blocksOf,
  contains,
  formatCidr,
  formatRange,
  overlaps,
  parseAddress,
  type Range,
} from '@plinth/ipam';
import { refuse } from '../refusal';
import { endsOf, type Network, parseRange } from '../spec/networks';
import { Book } from './book';
import type { Ledger } from './ledger';

export const DEFAULT_MAC_PREFIX = '02:00:00:00:00:00';

/**
 * The pool that a network's new addresses go to, made ready for them. Of several for one subnet it is always the
 * first, so that every writer meets the same version check.
 */
export function openBook(ledger: Ledger, network: Network): Book {
  const invalid = (problem: string) => refuse(`network "${network.name}": ${problem}`);
  const books = ledger.booksFor(network.cidr);
  const book = books[0] ?? addBook(ledger, network, invalid);

  const { macPrefix } = network;
  book.macs ??= { first: macPrefix ?? DEFAULT_MAC_PREFIX, next: macPrefix ?? DEFAULT_MAC_PREFIX };
  if (macPrefix && ![book, ...books].some(({ macs }) => macs?.first === macPrefix))
    invalid(
      `macPrefix ${macPrefix} differs from ${book.macs.first}, which IPPool ${book.name} has and which cannot change`,
    );

  for (const { name, slices } of books) {
    const slice = slices
      .flatMap((ends) => parseRange(ends) ?? [])
      .find((range) => overlaps(range, network.range));
    if (slice)
      invalid(
        `the static range ${formatRange(network.range)} overlaps the DHCP slice ${formatRange(slice)} of IPPool ${name}`,
      );
  }
  if (!book.ranges.some((ends) => jsonEqual(ends, network.written))) book.ranges.push(network.written);

  if (network.dhcp && books.every(({ slices }) => slices.length === 0)) {
    const { range, sliceSize } = network.dhcp;
    const inside = books.flatMap(({ entries }) => entries).find(({ ip }) => holds(range, ip));
    if (inside)
      invalid(`the DHCP range ${formatRange(range)} holds ${inside.ip}, which ${inside.allocatedTo} has`);
    // Slices are never cut again, so whoever has that range would be refused for good.
    for (const { name, ranges } of books) {
      const fixed = ranges.flatMap((ends) => parseRange(ends) ?? []).find((other) => overlaps(other, range));
      if (fixed)
        invalid(
          `the DHCP range ${formatRange(range)} overlaps the static range ${formatRange(fixed)} of IPPool ${name}. ` +
            'Move either, and take a range that no Vino names any more out of the pool',
        );
    }
    for (const block of blocksOf(range, sliceSize)) book.slices.push({ ...endsOf(block), allocatedTo: '' });
  }
  return book;
}

export function holds(range: Range, ip: string): boolean {
  const address = parseAddress(ip);
  return address !== undefined && contains(range, address);
}

function addBook({ books }: Ledger, { cidr }: Network, invalid: (problem: string) => never): Book {
  const book = Book.for(cidr);
  for (const other of books) {
    if (other.cidr && overlaps(other.cidr, cidr))
      invalid(
        `subnet ${formatCidr(cidr)} partly overlaps ${formatCidr(other.cidr)} of IPPool ${other.name}. Use that subnet, or delete the pool if it is empty`,
      );
    if (other.name === book.name)
      invalid(`IPPool ${book.name} exists, but is for subnet "${other.spec.subnet}"`);
  }
  books.push(book);
  return book;
}
