import { type Address, addressKey } from './address';
import { contains, type Range } from './range';

/** The addresses that may be issued. Nothing here costs more for a larger range. */
export interface Pool {
  readonly range: Range;
  /** Never issued, such as the gateway. May lie outside the range. */
  readonly excluded?: readonly Address[];
  /** Never issue an address whose last byte is 0. */
  readonly skipZeroLastByte?: boolean;
}

const matchesRules = (pool: Pool, address: Address): boolean =>
  contains(pool.range, address) && !(pool.skipZeroLastByte && address.value % 256n === 0n);

const keysWithin = (pool: Pool, addresses: Iterable<Address>): Set<bigint> =>
  new Set([...addresses].filter((address) => matchesRules(pool, address)).map(addressKey));

/** Yields the free addresses, lowest first. Taking n of them costs n steps, plus one per taken address. */
export function* freeAddresses(pool: Pool, taken: Iterable<Address>): Generator<Address, undefined> {
  const unavailable = keysWithin(pool, [...(pool.excluded ?? []), ...taken]);
  for (let value = pool.range.first; value <= pool.range.last; value++) {
    const address = { family: pool.range.family, value };
    if (matchesRules(pool, address) && !unavailable.has(addressKey(address))) yield address;
  }
  return undefined;
}

/** How many addresses `freeAddresses` would yield. */
export function countFree(pool: Pool, taken: Iterable<Address> = []): bigint {
  const { first, last } = pool.range;
  const zeroEnded = pool.skipZeroLastByte ? last / 256n - (first + 255n) / 256n + 1n : 0n;
  return last - first + 1n - zeroEnded - BigInt(keysWithin(pool, [...(pool.excluded ?? []), ...taken]).size);
}
