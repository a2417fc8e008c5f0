import type { AddressRange, NetworkSpec } from '@plinth/api-vino';
import { type Outcome, type Result, stalled } from '@plinth/conditions';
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

const DEFAULT_BIT_STEP = 4;

/** Every slice is an item in the IPPool, used or not. */
const MAX_SLICES = 4096n;

export interface Network {
  readonly name: string;
  /** Where it stands in the Vino. */
  readonly path: string;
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

type Refuse = (field: keyof NetworkSpec, fault: string) => { readonly problem: Outcome };

export function parseNetwork(spec: NetworkSpec, path: string): Result<Network> {
  const { name = '', subnet = '' } = spec;
  const refuse: Refuse = (field, fault) => ({
    problem: stalled('InvalidSpec', `network "${name}": ${fault}`, { field: `${path}.${field}` }),
  });
  const cidr = parseCidr(subnet);
  if (!cidr) return refuse('subnet', `subnet "${subnet}" is not a CIDR`);

  const shared = rangeIn(spec, 'staticAllocation', cidr, refuse);
  const fixed =
    shared ??
    rangeIn(spec, 'allocation', cidr, refuse) ??
    refuse('staticAllocationStart', 'it has no staticAllocationStart and staticAllocationStop');
  if (fixed.problem) return fixed;
  const dhcp = dhcpOf(spec, cidr, fixed.value.range, refuse);
  if (dhcp?.problem) return dhcp;

  const macPrefix = parseMac(spec.macPrefix ?? '');
  if (spec.macPrefix && !macPrefix)
    return refuse(
      'macPrefix',
      `macPrefix "${spec.macPrefix}" is not a whole MAC address, such as 02:00:00:00:00:00`,
    );
  return {
    value: {
      name,
      path,
      spec,
      cidr,
      ...fixed.value,
      hasBridge: shared !== undefined,
      dhcp: dhcp?.value,
      macPrefix,
    },
  };
}

/** Undefined if neither end is set. */
function rangeIn(
  spec: NetworkSpec,
  fields: 'allocation' | 'staticAllocation' | 'dhcpAllocation',
  cidr: Cidr,
  refuse: Refuse,
): Result<Pick<Network, 'range' | 'written'>> | undefined {
  const start = `${fields}Start` as const;
  const stop = `${fields}Stop` as const;
  const written = { start: spec[start] ?? '', stop: spec[stop] ?? '' };
  if (!written.start && !written.stop) return undefined;
  if (!parseAddress(written.start)) return refuse(start, `${start} "${written.start}" is not an IP address`);
  if (!parseAddress(written.stop)) return refuse(stop, `${stop} "${written.stop}" is not an IP address`);
  const range = parseRange(written);
  if (!range) return refuse(stop, `${stop} ${written.stop} does not come after ${start} ${written.start}`);
  if (!encloses(cidr, range))
    return refuse(start, `${fields} range ${formatRange(range)} is not inside subnet ${formatCidr(cidr)}`);
  return { value: { range, written } };
}

function dhcpOf(
  spec: NetworkSpec,
  cidr: Cidr,
  fixed: Range,
  refuse: Refuse,
): Result<Network['dhcp']> | undefined {
  const parsed = rangeIn(spec, 'dhcpAllocation', cidr, refuse);
  if (!parsed || parsed.problem) return parsed;
  const { range } = parsed.value;
  if (overlaps(range, fixed))
    return refuse(
      'dhcpAllocationStart',
      `the static range ${formatRange(fixed)} overlaps the DHCP range ${formatRange(range)}`,
    );
  if (range.family !== 4) return refuse('dhcpAllocationStart', 'a DHCP range must be IPv4');

  const field = 'instanceSubnetBitStep';
  const bitStep = spec[field] || DEFAULT_BIT_STEP;
  if (bitStep < 0 || bitStep > 32) return refuse(field, `${field} ${bitStep} is not between 0 and 32`);
  const sliceSize = 2n ** BigInt(bitStep);
  const count = (range.last - range.first + 1n) / sliceSize;
  if (count === 0n || count > MAX_SLICES)
    return refuse(
      field,
      `${field} ${bitStep} cuts the DHCP range ${formatRange(range)} into ${String(count)} slices, ` +
        `and there must be 1 to ${String(MAX_SLICES)}`,
    );
  return { value: { range, sliceSize } };
}
