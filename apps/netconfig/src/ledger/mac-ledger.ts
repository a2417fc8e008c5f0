import { type MacAddress, type Net, netConfigOf } from '@plinth/api-director';
import { groupBy, sortedEntries } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import { parseMac } from '@plinth/mac';
import { type Demand, holdersOf, type Recorded, wantsMacs } from '../demand/demand';
import { sharedAddress } from './ip-ledger';

export interface MacEntry extends Recorded {
  /** By physical network. */
  readonly macs: ReadonlyMap<string, string>;
}

export function macEntriesOf(ledger: MacAddress | undefined): MacEntry[] {
  return sortedEntries(ledger?.spec.roleReservations).flatMap(([role, hosts]) =>
    sortedEntries(hosts.reservations).map(([hostname, { reservations, deleted = false }]) => ({
      role,
      hostname,
      deleted,
      macs: new Map(sortedEntries(reservations)),
    })),
  );
}

export const toHostMacs = (entries: readonly MacEntry[]) =>
  Object.fromEntries(
    entries.map(({ hostname, macs, deleted }) => [
      hostname,
      { reservations: Object.fromEntries(macs), deleted },
    ]),
  );

export const toMacLedger = (
  entries: readonly MacEntry[],
): NonNullable<MacAddress['spec']['roleReservations']> =>
  Object.fromEntries(
    [...groupBy(entries, ({ role }) => role)].map(([role, hosts]) => [
      role,
      { reservations: toHostMacs(hosts) },
    ]),
  );

/** One MAC address of one host. `mac` is canonical, so that spellings compare equal. */
export interface MacSlot {
  readonly hostname: string;
  readonly physnet: string;
  readonly mac: string;
}

export const slotsOf = (entries: readonly MacEntry[]): MacSlot[] =>
  entries.flatMap(({ hostname, macs }) =>
    [...macs].map(([physnet, text]) => ({ hostname, physnet, mac: parseMac(text) ?? text })),
  );

export const describeSlot = ({ hostname, physnet }: MacSlot): string => `${hostname} on ${physnet}`;

/** A problem for each address that several live hosts have. */
export function sharedMacProblems(entries: readonly MacEntry[]): Outcome[] {
  const slots = slotsOf(entries.filter(({ deleted }) => !deleted));
  return [...groupBy(slots, ({ mac }) => mac)]
    .filter(([, group]) => group.length > 1)
    .map(([mac, group]) => sharedAddress(mac, group.map(describeSlot)));
}

/** Every NetConfig gives every set a MAC, but a set that is only on other NetConfigs' subnets has no use for this one's. */
export function holdersOfMacs(
  demand: Demand,
  ledger: MacAddress | undefined,
  nets: readonly Net[],
): string[] {
  const bySubnet = groupBy(nets, ({ spec }) => spec.nameLower);
  return holdersOf(demand, macEntriesOf(ledger), wantsMacs, ({ subnets }) => {
    const owners = [...subnets]
      .flatMap((subnet) => bySubnet.get(subnet) ?? [])
      .flatMap((net) => netConfigOf(net) ?? []);
    return owners.length === 0 || owners.some((name) => name === ledger?.metadata.name);
  });
}
