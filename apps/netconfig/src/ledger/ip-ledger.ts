import type { Net, NetConfig } from '@plinth/api-director';
import { compareText, groupBy, remembered, rememberedFor, sortedEntries } from '@plinth/api-kubernetes';
import { type Outcome, stalled } from '@plinth/conditions';
import { addressKey, countFree, parseAddress } from '@plinth/ipam';
import { type Demand, holdersOf, type Recorded, wantsSubnet } from '../demand/demand';
import { parseAddressing } from './addressing';

export interface IpEntry extends Recorded {
  readonly ip: string;
  readonly formerIPs?: string[];
  readonly vip: boolean;
  readonly serviceVIP: boolean;
  readonly addToPredictableIPs: boolean;
}

export function ipEntriesOf(net: Net | undefined): IpEntry[] {
  return sortedEntries(net?.spec.roleReservations).flatMap(([role, { addToPredictableIPs, reservations }]) =>
    reservations.map(({ hostname, ip, formerIPs, vip, serviceVIP = false, deleted }) => ({
      role,
      hostname,
      ip,
      formerIPs,
      vip,
      serviceVIP,
      deleted,
      addToPredictableIPs,
    })),
  );
}

export function toIpLedger(entries: readonly IpEntry[]): NonNullable<Net['spec']['roleReservations']> {
  const sorted = entries.toSorted((a, b) => compareText(a.hostname, b.hostname));
  return Object.fromEntries(
    [...groupBy(sorted, ({ role }) => role)].map(([role, hosts]) => [
      role,
      {
        addToPredictableIPs: (hosts.find(({ deleted }) => !deleted) ?? hosts[0]).addToPredictableIPs,
        reservations: hosts.map(({ hostname, ip, formerIPs, vip, serviceVIP, deleted }) => ({
          hostname,
          ip,
          formerIPs,
          vip,
          serviceVIP,
          deleted,
        })),
      },
    ]),
  );
}

/** One entry per hostname. Where an old ledger has a host under two roles, the live entry counts. */
export const byHostname = <Entry extends Recorded>(entries: readonly Entry[]): Map<string, Entry> =>
  new Map(
    [...entries.filter(({ deleted }) => deleted), ...entries.filter(({ deleted }) => !deleted)].map(
      (entry) => [entry.hostname, entry],
    ),
  );

/** The groups of live entries that share an address. Plinth makes none, but a ledger can be edited or inherited. */
function sharedIps(entries: readonly IpEntry[]): [IpEntry, ...IpEntry[]][] {
  const keyOf = ({ ip }: IpEntry) => {
    const address = parseAddress(ip);
    return address ? addressKey(address) : ip;
  };
  return [
    ...groupBy(
      entries.filter(({ deleted }) => !deleted),
      keyOf,
    ).values(),
  ].filter((group) => group.length > 1);
}

export const sharedAddress = (address: string, holders: readonly string[]): Outcome =>
  stalled('AddressShared', `${address} is recorded for ${holders.join(' and ')}`, {
    remedy: "give all but one another address in the OpenStackNetConfig's spec.reservations",
  });

export const sharedIpProblems = (entries: readonly IpEntry[]): Outcome[] =>
  sharedIps(entries).map((group) =>
    sharedAddress(
      group[0].ip,
      group.map(({ hostname }) => hostname),
    ),
  );

export const holdersOfNet = (demand: Demand, net: Net): string[] =>
  holdersOf(demand, ipEntriesOf(net), wantsSubnet(net.spec.nameLower));

/** How many addresses a Net's range can issue in all, and how many are left beside its ledger and `config`'s pins. */
export const poolUsage = (
  net: Net,
  config: NetConfig | undefined,
): { size: bigint; free: bigint } | undefined =>
  usageOf(net, net, (config && pinsBySubnet(config).get(net.spec.nameLower)) ?? []);

const pinsBySubnet = remembered(({ spec }: NetConfig) =>
  groupBy(
    Object.values(spec.reservations ?? {}).flatMap(({ ipReservations = {} }) =>
      Object.entries(ipReservations),
    ),
    ([subnet]) => subnet,
  ),
);

// Every set that waits for an address asks for this.
const usageOf = rememberedFor((net: Net, pins: readonly [string, string][]) => {
  const { value: addressing } = parseAddressing(net.spec, 'spec');
  if (!addressing) return undefined;
  const taken = [
    ...ipEntriesOf(net).flatMap(({ ip, formerIPs = [] }) => [ip, ...formerIPs]),
    ...pins.map(([, ip]) => ip),
  ].flatMap((text) => parseAddress(text) ?? []);
  return { size: countFree(addressing.pool), free: countFree(addressing.pool, taken) };
});
