import { type Address, bitsOf, type Family, formatAddress, parseAddress } from './address';

/** The addresses from `first` to `last`, both included. */
export interface Range {
  readonly family: Family;
  readonly first: bigint;
  readonly last: bigint;
}

export interface Cidr extends Range {
  readonly prefix: number;
}

/** Host bits may be set: `192.168.2.0/20` is `192.168.0.0/20`. */
export function parseCidr(text: string): Cidr | undefined {
  const [, base = '', length] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = parseAddress(base);
  const prefix = Number(length);
  if (!address || prefix > bitsOf(address.family)) return undefined;
  const hostBits = (1n << BigInt(bitsOf(address.family) - prefix)) - 1n;
  return { family: address.family, prefix, first: address.value & ~hostBits, last: address.value | hostBits };
}

export const formatCidr = ({ family, first, prefix }: Cidr): string =>
  `${formatAddress({ family, value: first })}/${prefix}`;

export const formatRange = ({ family, first, last }: Range): string =>
  `${formatAddress({ family, value: first })}-${formatAddress({ family, value: last })}`;

/** Undefined if the ends differ in family or are the wrong way round. */
export const rangeBetween = (start: Address, end: Address): Range | undefined =>
  start.family === end.family && start.value <= end.value
    ? { family: start.family, first: start.value, last: end.value }
    : undefined;

export const contains = (range: Range, { family, value }: Address): boolean =>
  range.family === family && range.first <= value && value <= range.last;

export const overlaps = (a: Range, b: Range): boolean =>
  a.family === b.family && a.first <= b.last && b.first <= a.last;

export const netmask = ({ family, first, last }: Cidr): Address => ({
  family,
  value: BigInt.asUintN(bitsOf(family), ~(last - first)),
});

/** IPv4's network and broadcast addresses, and IPv6's subnet-router anycast address. Point-to-point links have none. */
export function unusableAddresses({ family, first, last, prefix }: Cidr): Address[] {
  if (prefix >= bitsOf(family) - 1) return [];
  return (family === 4 ? [first, last] : [first]).map((value) => ({ family, value }));
}

export const encloses = (outer: Range, inner: Range): boolean =>
  outer.family === inner.family && outer.first <= inner.first && inner.last <= outer.last;

/** Cuts a range into blocks of `size` addresses, from its start. A partial last block is dropped. */
export function* blocksOf({ family, first, last }: Range, size: bigint): Generator<Range, undefined> {
  for (let start = first; start + size - 1n <= last; start += size)
    yield { family, first: start, last: start + size - 1n };
  return undefined;
}
