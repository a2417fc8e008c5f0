import type { IpPool, PoolEntry, PoolSlice } from '@plinth/api-vino';
import { type Result, stalled } from '@plinth/conditions';
import { addressKey, type Cidr, formatCidr, parseAddress } from '@plinth/ipam';
import { macAbove, parseMac } from '@plinth/mac';
import { PoolDraft } from './pool-draft';

/** Where an entry is. */
export interface Line {
  readonly draft: PoolDraft;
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
  readonly drafts: PoolDraft[];
  readonly #stored: ReadonlySet<string>;
  /** By canonical subnet, then `allocatedTo`. The original could make several pools for one subnet. */
  readonly #lines = new Map<string, Line>();
  readonly #holders = new Map<bigint | string, number>();
  #undo: (() => void)[] = [];

  /** `pools` are in the order of their names. */
  constructor(pools: readonly IpPool[]) {
    this.drafts = pools.map((pool) => new PoolDraft(pool.metadata.name, pool.spec, pool));
    this.#stored = new Set(pools.flatMap(({ spec }) => spec.allocatedIPs.map(fingerprint)));
    for (const draft of this.drafts) {
      const subnet = draft.cidr ? formatCidr(draft.cidr) : draft.name;
      for (const [index, entry] of draft.entries.entries()) {
        this.#count(entry, 1);
        const key = `${subnet} ${entry.allocatedTo}`;
        if (!this.#lines.has(key)) this.#lines.set(key, { draft, index });
      }
    }
  }

  draftsFor({ family, first, prefix }: Cidr): PoolDraft[] {
    return this.drafts.filter(
      ({ cidr }) => cidr?.family === family && cidr.first === first && cidr.prefix === prefix,
    );
  }

  find(cidr: Cidr, allocatedTo: string): (Line & { entry: PoolEntry }) | undefined {
    const line = this.#lines.get(`${formatCidr(cidr)} ${allocatedTo}`);
    const entry = line?.draft.entries[line.index];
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

  /** Undoes what `task` did if it ends in a problem. */
  atomically<T>(task: () => Result<T>): Result<T> {
    this.#undo = [];
    const result = task();
    if (result.problem) for (const undo of this.#undo.reverse()) undo();
    return result;
  }

  add(draft: PoolDraft, cidr: Cidr, entry: PoolEntry): void {
    const key = `${formatCidr(cidr)} ${entry.allocatedTo}`;
    this.#lines.set(key, { draft, index: draft.entries.push(entry) - 1 });
    this.#count(entry, 1);
    this.#undo.push(() => {
      this.#lines.delete(key);
      this.#count(draft.entries.pop(), -1);
    });
  }

  replace({ draft, index }: Line, entry: PoolEntry): void {
    const put = (next: PoolEntry) => {
      const [old] = draft.entries.splice(index, 1, next);
      this.#count(old, -1);
      this.#count(next, 1);
      return old ?? next;
    };
    const old = put(entry);
    this.#undo.push(() => put(old));
  }

  replaceSlice({ draft, index }: Line, slice: PoolSlice): void {
    const old = draft.slices.splice(index, 1, slice);
    this.#undo.push(() => draft.slices.splice(index, 1, ...old));
  }

  /** The next MAC of a pool, past all that any pool holds or has ever issued, and past `skip` more. */
  issueMac(draft: PoolDraft, isInUse: (mac: string) => boolean, skip = 0): Result<string> {
    const { macs } = draft;
    if (!macs) throw new Error(`IPPool ${draft.name} has not been opened`);
    const spentUpTo = (mac: string) =>
      this.drafts.find((other) => other.macs && other.macs.first <= mac && mac < other.macs.next)?.macs?.next;
    // `macAbove` gives undefined past the last MAC address.
    const firstFree = (from: string | undefined) => {
      let mac = from;
      while (mac && (spentUpTo(mac) !== undefined || this.holders(mac) > 0 || isInUse(mac)))
        mac = spentUpTo(mac) ?? macAbove(mac, 1);
      return mac;
    };
    const first = firstFree(macs.next);
    const mac = firstFree(first && macAbove(first, skip));
    const next = mac && macAbove(mac, 1);
    if (!mac || !next)
      return {
        problem: stalled('RangeExhausted', `IPPool ${draft.name} has run out of MAC addresses`, {
          awaited: draft.awaited,
        }),
      };
    draft.macs = { ...macs, next };
    this.#undo.push(() => (draft.macs = macs));
    return { value: mac };
  }

  #count(entry: PoolEntry | undefined, change: number): void {
    for (const address of [entry?.ip, entry?.mac]) {
      if (!address) continue;
      const identity = identityOf(address);
      this.#holders.set(identity, this.holders(identity) + change);
    }
  }
}
