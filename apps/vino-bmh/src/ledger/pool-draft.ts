import { jsonEqual } from '@plinth/api-kubernetes';
import { type AddressRange, IpPool, type PoolEntry, type PoolSlice } from '@plinth/api-vino';
import type { AwaitedObject } from '@plinth/conditions';
import { type Cidr, formatCidr, parseCidr } from '@plinth/ipam';
import { parseMac } from '@plinth/mac';

/** One IPPool, as a plan changes it. */
export class PoolDraft {
  readonly cidr: Cidr | undefined;
  readonly ranges: AddressRange[];
  /** An item is replaced, never changed: the cache shares it. */
  readonly entries: PoolEntry[];
  readonly slices: PoolSlice[];
  /** The pool has issued or skipped the MACs from `first` up to `next`. The first generation's pools have none. */
  macs: { readonly first: string; readonly next: string } | undefined;

  constructor(
    readonly name: string,
    private readonly original: IpPool['spec'],
    readonly live?: IpPool,
  ) {
    this.cidr = parseCidr(original.subnet);
    this.ranges = [...original.ranges];
    this.entries = [...original.allocatedIPs];
    this.slices = [...(original.allocatedRanges ?? [])];
    const first = parseMac(original.macPrefix ?? '');
    this.macs = first === undefined ? undefined : { first, next: parseMac(original.nextMAC ?? '') ?? first };
  }

  static for(cidr: Cidr): PoolDraft {
    const subnet = formatCidr(cidr);
    return new PoolDraft(`ippool-${subnet.replace(/[.:/]/g, '-')}`, { subnet, ranges: [], allocatedIPs: [] });
  }

  get spec(): IpPool['spec'] {
    const { original, ranges, entries, slices, macs } = this;
    return {
      ...original,
      ranges,
      allocatedIPs: entries,
      ...(slices.length > 0 && { allocatedRanges: slices }),
      // An invalid prefix is replaced, or the sequence would start again in every pass.
      ...(macs && {
        macPrefix: parseMac(original.macPrefix ?? '') ? original.macPrefix : macs.first,
        nextMAC: macs.next,
      }),
    };
  }

  /** How a cause names the pool. */
  get awaited(): AwaitedObject {
    return { kind: IpPool.kind, name: this.name, namespace: this.live?.metadata.namespace };
  }

  /** A new pool is not made before it has something to record. */
  get needsWriting(): boolean {
    if (this.live) return !jsonEqual(this.spec, this.original);
    return this.entries.length > 0 || this.slices.some(({ allocatedTo }) => allocatedTo);
  }
}
