import type { AddressRange, NetworkSpec } from '@plinth/api-vino';
import {
  type Cidr,
  encloses,
  formatAddress,
  formatCidr,
  formatRange,
  overlaps,
  parseAddress,
  parseCidr,
  type Range,
  rangeBetween,
} from '@plinth/ipam';
import { parseMac } from '@plinth/mac';
import { refuse } from '../refusal';

const DEFAULT_BIT_STEP = 4;

/** Every slice is an item in the IPPool, used or not. */
const MAX_SLICES = 4096n;

export interface Network {
  readonly name: string;
  readonly spec: NetworkSpec;
  readonly cidr: Cidr;
  readonly range: Range;
  /** `range`, as the Vino spells it. */
  readonly written: AddressRange;
  /** The first generation's ranges are sized for the VMs alone. */
  readonly hasBridge: boolean;
  readonly dhcp: { readonly range: Range; readonly sliceSize: bigint } | undefined;
  readonly macPrefix: string | undefined;
}

export function parseRange({ start, stop }: AddressRange): Range | undefined {
  const first = parseAddress(start);
  const last = parseAddress(stop);
  return first && last && rangeBetween(first, last);
}

export const endsOf = ({ family, first, last }: Range): AddressRange => ({
  start: formatAddress({ family, value: first }),
  stop: formatAddress({ family, value: last }),
});

export function checkNetwork(spec: NetworkSpec): Network {
  const { name = '', subnet = '', macPrefix } = spec;
  const invalid = (problem: string) => refuse(`network "${name}": ${problem}`);
  const cidr = parseCidr(subnet) ?? invalid(`subnet "${subnet}" is not a CIDR`);

  function rangeIn(fields: 'allocation' | 'staticAllocation' | 'dhcpAllocation') {
    const written = { start: spec[`${fields}Start`] ?? '', stop: spec[`${fields}Stop`] ?? '' };
    if (!written.start && !written.stop) return undefined;
    if (!parseAddress(written.start)) invalid(`${fields}Start "${written.start}" is not an IP address`);
    if (!parseAddress(written.stop)) invalid(`${fields}Stop "${written.stop}" is not an IP address`);
    const range =
      parseRange(written) ??
      invalid(`${fields}Stop ${written.stop} does not come after ${fields}Start ${written.start}`);
    if (!encloses(cidr, range))
      invalid(`${fields} range ${formatRange(range)} is not inside subnet ${formatCidr(cidr)}`);
    return { range, written };
  }

  const shared = rangeIn('staticAllocation');
  const fixed =
    shared ?? rangeIn('allocation') ?? invalid('it has no staticAllocationStart and staticAllocationStop');
  const dhcp = rangeIn('dhcpAllocation')?.range;
  if (dhcp && overlaps(dhcp, fixed.range))
    invalid(`the static range ${formatRange(fixed.range)} overlaps the DHCP range ${formatRange(dhcp)}`);
  return {
    name,
    spec,
    cidr,
    ...fixed,
    hasBridge: shared !== undefined,
    dhcp: dhcp && {
      range: dhcp,
      sliceSize: sliceSizeOf(dhcp, spec.instanceSubnetBitStep || DEFAULT_BIT_STEP, invalid),
    },
    macPrefix: macPrefix
      ? (parseMac(macPrefix) ??
        invalid(`macPrefix "${macPrefix}" is not a whole MAC address, such as 02:00:00:00:00:00`))
      : undefined,
  };
}

function sliceSizeOf(range: Range, bitStep: number, invalid: (problem: string) => never): bigint {
  if (range.family !== 4) invalid('a DHCP range must be IPv4');
  if (bitStep < 0 || bitStep > 32) invalid(`instanceSubnetBitStep ${bitStep} is not between 0 and 32`);
  const size = 2n ** BigInt(bitStep);
  const count = (range.last - range.first + 1n) / size;
  if (count === 0n || count > MAX_SLICES)
    invalid(
      `instanceSubnetBitStep ${bitStep} cuts the DHCP range ${formatRange(range)} into ${String(count)} slices, ` +
        `and there must be 1 to ${String(MAX_SLICES)}`,
    );
  return size;
}
