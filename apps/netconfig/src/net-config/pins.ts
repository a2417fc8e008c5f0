import type { NetConfig } from '@plinth/api-director';
import { groupBy, sortedEntries } from '@plinth/api-kubernetes';
import { invalidField, type Outcome } from '@plinth/conditions';
import { type Address, addressKey, type Cidr, formatAddress, unusableAddresses } from '@plinth/ipam';
import { parseMac } from '@plinth/mac';
import { parseAddressField } from '../ledger/addressing';
import { describeSlot, type MacSlot } from '../ledger/mac-ledger';

export interface IpPin {
  readonly hostname: string;
  readonly subnet: string;
  readonly address: Address;
}

/** The static addresses of `spec.reservations`. */
export interface Pins {
  readonly ips: readonly IpPin[];
  readonly macs: readonly MacSlot[];
  /** The subnets and physical networks that pins name but the spec lacks. Those pins are ignored. */
  readonly unknown: readonly string[];
}

export function parsePins(
  { spec }: NetConfig,
  subnets: readonly { name: string; cidr: Cidr }[],
  physnets: readonly { name: string }[],
  complain: (problem: Outcome) => void,
): Pins {
  const cidrs = new Map(subnets.map(({ name, cidr }) => [name, cidr]));
  const ips: IpPin[] = [];
  const macs: MacSlot[] = [];
  const unknown: string[] = [];
  for (const [hostname, { ipReservations, macReservations }] of sortedEntries(spec.reservations)) {
    for (const [subnet, text] of sortedEntries(ipReservations)) {
      const cidr = cidrs.get(subnet);
      const field = `spec.reservations[${hostname}].ipReservations[${subnet}]`;
      const { value: address, problem } = parseAddressField(text, field, cidr);
      if (problem) complain(problem);
      else if (!cidr) unknown.push(`subnet ${subnet}`);
      else if (unusableAddresses(cidr).every(({ value }) => value !== address.value))
        ips.push({ hostname, subnet, address });
      else
        complain(
          invalidField(
            field,
            `${text} is the subnet's ${cidr.family === 4 ? 'network or broadcast' : 'router anycast'} address`,
          ),
        );
    }
    for (const [physnet, text] of sortedEntries(macReservations)) {
      const mac = parseMac(text);
      if (mac === undefined)
        complain(
          invalidField(
            `spec.reservations[${hostname}].macReservations[${physnet}]`,
            `"${text}" is not a MAC address`,
          ),
        );
      else if (physnets.some(({ name }) => name === physnet)) macs.push({ hostname, physnet, mac });
      else unknown.push(`physical network ${physnet}`);
    }
  }

  const checkOnce = (address: string, slots: readonly string[]) => {
    if (slots.length > 1)
      complain(
        invalidField('spec.reservations', `${address} is pinned to ${slots.join(' and to ')}`, 'keep one'),
      );
  };
  for (const group of groupBy(ips, ({ address }) => addressKey(address)).values()) {
    checkOnce(
      formatAddress(group[0].address),
      group.map(({ hostname, subnet }) => `${hostname} on ${subnet}`),
    );
  }
  for (const [mac, group] of groupBy(macs, (slot) => slot.mac)) checkOnce(mac, group.map(describeSlot));
  return { ips, macs, unknown: [...new Set(unknown)] };
}
