import type { IpPool, PoolEntry, PoolSlice } from '@plinth/api-vino';
import { addressKey, type Cidr, formatCidr, parseAddress } from '@plinth/ipam';
import { macAbove, parseMac } from '@plinth/mac';
import { refuse } from '../refusal';
import { Book } from './book';

/** Where an entry is. */
export interface Line {
  readonly book: Book;
  readonly index: number;
}

/** The same for all spellings of an IP or a MAC address. */
export function identityOf(address: string): bigint | string {
  const ip = parseAddress(address);
  return ip ? addressKey(ip) : (parseMac(address) ?? address);
}

const fingerprint = ({ ip, mac, allocatedTo }: PoolEntry): string => `${ip} ${mac ?? ''} ${allocatedTo}`;

/** All the IPPools, as one plan changes them. An address that any of them holds is taken for all. */
export class Ledger {
  readonly books: Book[];
  readonly #stored: ReadonlySet<string>;
  /** By canonical subnet, then `allocatedTo`. The original could make several pools for one subnet. */
  readonly #lines = new Map<string, Line>();
  readonly #holders = new Map<bigint | string, number>();
  #undo: (() => void)[] = [];

  /** `pools` are in the order of their names. */
  constructor(pools: readonly IpPool[]) {
    this.books = pools.map((pool) => new Book(pool.metadata.name, pool.spec, pool));
    this.#stored = new Set(pools.flatMap(({ spec }) => spec.allocatedIPs.map(fingerprint)));
    for (const book of this.books) {
      const subnet = book.cidr ? formatCidr(book.cidr) : book.name;
      for (const [index, entry] of book.entries.entries()) {
        this.#count(entry, 1);
        const key = `${subnet} ${entry.allocatedTo}`;
        if (!this.#lines.has(key)) this.#lines.set(key, { book, index });
      }
    }
  }

  booksFor({ family, first, prefix }: Cidr): Book[] {
    return this.books.filter(
      ({ cidr }) => cidr?.family === family && cidr.first === first && cidr.prefix === prefix,
    );
  }

  find(cidr: Cidr, allocatedTo: string): (Line & { entry: PoolEntry }) | undefined {
    const line = this.#lines.get(`${formatCidr(cidr)} ${allocatedTo}`);
    const entry = line?.book.entries[line.index];
    return line && entry && { ...line, entry };
  }

  /** How many entries hold an IP or MAC address, given by its `identityOf`. */
  holders(identity: bigint | string): number {
    return this.#holders.get(identity) ?? 0;
  }

  /** Whether the API server has it already. */
  isStored(entry: PoolEntry): boolean {
    return this.#stored.has(fingerprint(entry));
  }

  /** Keeps nothing of what `task` did if it throws. */
  atomically<T>(task: () => T): T {
    this.#undo = [];
    try {
      return task();
    } catch (error) {
      for (const undo of this.#undo.reverse()) undo();
      throw error;
    }
  }

  add(book: Book, cidr: Cidr, entry: PoolEntry): void {
    const key = `${formatCidr(cidr)} ${entry.allocatedTo}`;
    this.#lines.set(key, { book, index: book.entries.push(entry) - 1 });
    this.#count(entry, 1);
    this.#undo.push(() => {
      this.#lines.delete(key);
      this.#count(book.entries.pop(), -1);
    });
  }

  replace({ book, index }: Line, entry: PoolEntry): void {
    const put = (next: PoolEntry) => {
      const [old] = book.entries.splice(index, 1, next);
      this.#count(old, -1);
      this.#count(next, 1);
      return old ?? next;
    };
    const old = put(entry);
    this.#undo.push(() => put(old));
  }

  replaceSlice({ book, index }: Line, slice: PoolSlice): void {
    const old = book.slices.splice(index, 1, slice);
    this.#undo.push(() => book.slices.splice(index, 1, ...old));
  }

  /** The next MAC of a pool, past all that any pool holds or has ever issued, and past `skip` more. */
  issueMac(book: Book, isInUse: (mac: string) => boolean, skip = 0): string {
    const { macs } = book;
    const above = (mac: string, distance: number) =>
      macAbove(mac, distance) ?? refuse(`IPPool ${book.name} has run out of MAC addresses`);
    if (!macs) throw new Error(`IPPool ${book.name} has not been opened`);
    const spentUpTo = (mac: string) =>
      this.books.find((other) => other.macs && other.macs.first <= mac && mac < other.macs.next)?.macs?.next;
    const firstFree = (from: string) => {
      let mac = from;
      while (spentUpTo(mac) !== undefined || this.holders(mac) > 0 || isInUse(mac))
        mac = spentUpTo(mac) ?? above(mac, 1);
      return mac;
    };
    const mac = firstFree(above(firstFree(macs.next), skip));
    book.macs = { ...macs, next: above(mac, 1) };
    this.#undo.push(() => (book.macs = macs));
    return mac;
  }

  #count(entry: PoolEntry | undefined, change: number): void {
    for (const address of [entry?.ip, entry?.mac]) {
      if (!address) continue;
      const identity = identityOf(address);
      this.#holders.set(identity, this.holders(identity) + change);
    }
  }
}
