import { jsonEqual } from '@plinth/api-kubernetes';
import type { AddressRange } from '@plinth/api-vino';
import { type Result, stalled } from '@plinth/conditions';
import {
  blocksOf,
  contains,
  formatCidr,
  formatRange,
  overlaps,
  parseAddress,
  type Range,
} from '@plinth/ipam';
import { endsOf, type Network, parseRange } from '../spec/networks';
import type { Ledger } from './ledger';
import { PoolDraft } from './pool-draft';

export const DEFAULT_MAC_PREFIX = '02:00:00:00:00:00';

/**
 * The pool that a network's new addresses go to, made ready for them. Of several for one subnet it is always the
 * first, so that every writer meets the same version check.
 */
export function openPool(ledger: Ledger, network: Network): Result<PoolDraft> {
  const drafts = ledger.draftsFor(network.cidr);
  const { value: draft, problem } = drafts[0] ? { value: drafts[0] } : addPool(ledger, network);
  if (problem) return { problem };

  const { macPrefix, dhcp } = network;
  draft.macs ??= { first: macPrefix ?? DEFAULT_MAC_PREFIX, next: macPrefix ?? DEFAULT_MAC_PREFIX };
  if (macPrefix && ![draft, ...drafts].some(({ macs }) => macs?.first === macPrefix))
    return conflict(
      network,
      draft,
      `macPrefix ${macPrefix} differs from ${draft.macs.first}, which IPPool ${draft.name} has and which cannot change`,
    );

  for (const other of drafts) {
    const slice = overlapping(other.slices, network.range);
    if (slice)
      return conflict(
        network,
        other,
        `the static range ${formatRange(network.range)} overlaps the DHCP slice ${formatRange(slice)} of IPPool ${other.name}`,
      );
  }
  if (!draft.ranges.some((ends) => jsonEqual(ends, network.written))) draft.ranges.push(network.written);
  if (!dhcp || drafts.some(({ slices }) => slices.length > 0)) return { value: draft };

  const { range, sliceSize } = dhcp;
  const inside = drafts.flatMap(({ entries }) => entries).find(({ ip }) => holds(range, ip));
  if (inside)
    return conflict(
      network,
      draft,
      `the DHCP range ${formatRange(range)} holds ${inside.ip}, which ${inside.allocatedTo} has`,
    );
  // Slices are cut only once, so an overlap would refuse the Vino with that static range for good.
  for (const other of drafts) {
    const fixed = overlapping(other.ranges, range);
    if (fixed)
      return conflict(
        network,
        other,
        `the DHCP range ${formatRange(range)} overlaps the static range ${formatRange(fixed)} of IPPool ${other.name}`,
        'move either, and take a range that no Vino names any more out of the pool',
      );
  }
  for (const block of blocksOf(range, sliceSize)) draft.slices.push({ ...endsOf(block), allocatedTo: '' });
  return { value: draft };
}

const conflict = ({ name, path }: Network, { awaited }: PoolDraft, fault: string, remedy?: string) => ({
  problem: stalled('PoolConflict', `network "${name}": ${fault}`, { remedy, field: path, awaited }),
});

const overlapping = (written: readonly AddressRange[], range: Range): Range | undefined =>
  written.flatMap((ends) => parseRange(ends) ?? []).find((other) => overlaps(other, range));

export function holds(range: Range, ip: string): boolean {
  const address = parseAddress(ip);
  return address !== undefined && contains(range, address);
}

function addPool({ drafts }: Ledger, network: Network): Result<PoolDraft> {
  const { cidr } = network;
  const draft = PoolDraft.for(cidr);
  for (const other of drafts) {
    if (other.cidr && overlaps(other.cidr, cidr))
      return conflict(
        network,
        other,
        `subnet ${formatCidr(cidr)} partly overlaps ${formatCidr(other.cidr)} of IPPool ${other.name}`,
        'use that subnet, or delete the pool if it is empty',
      );
    if (other.name === draft.name)
      return conflict(
        network,
        other,
        `IPPool ${draft.name} exists, but is for subnet "${other.spec.subnet}"`,
      );
  }
  drafts.push(draft);
  return { value: draft };
}
