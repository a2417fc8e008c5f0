import { jsonEqual, nameOf, own } from '@plinth/api-kubernetes';
import { invalidField, type Outcome, stalled } from '@plinth/conditions';
import {
  type Address,
  addressKey,
  contains,
  formatAddress,
  formatCidr,
  freeAddresses,
  parseAddress,
} from '@plinth/ipam';
import type { Claim, Host } from '../demand/claims';
import { type Demand, holderOf, type Request, wantsSubnet } from '../demand/demand';
import { roleKey } from '../demand/precedence';
import { type Addressing, parsePublished } from './addressing';
import { type IpEntry, sharedIpProblems } from './ip-ledger';
import { sortOut } from './sort-out';

export interface IpSubnet extends Addressing {
  readonly name: string;
  /** Static addresses, by hostname. */
  readonly pins: ReadonlyMap<string, Address>;
}

export interface IpAllocationInput {
  readonly subnet: IpSubnet;
  readonly recorded: readonly IpEntry[];
  readonly demand: Demand;
  readonly preserve: boolean;
  /** The `ip/prefix` that the NetConfig shows on this subnet, by hostname. */
  readonly published: ReadonlyMap<string, string>;
  /** What other subnets record or pin inside this one's CIDR, since CIDRs may overlap. */
  readonly elsewhere: readonly Holding[];
}

export interface Holding {
  readonly hostname: string;
  readonly address: Address;
  readonly deleted?: boolean;
  /** The host has been given another address, and its machine still has this one. */
  readonly isFormer?: boolean;
}

export interface IpAllocation {
  /** The ledger to store, unless there are conflicts. */
  readonly entries: readonly IpEntry[];
  /** What a person has to settle. The stored ledger must then stay as it is. */
  readonly conflicts: readonly Outcome[];
  /** Hosts for which no address was left. */
  readonly unserved: readonly string[];
  /** Consumers whose hosts are not known yet. While there are any, no free address is issued. */
  readonly awaited: readonly string[];
  /** Whether an address was freed, moved or taken from a status, none of which may rest on a stale read. */
  readonly irreversible: boolean;
}

export const holdingsOf = (entries: readonly IpEntry[]): Holding[] =>
  entries.flatMap(({ hostname, ip, formerIPs = [], deleted }) =>
    [ip, ...formerIPs].flatMap((text) => {
      const address = parseAddress(text);
      return address ? [{ hostname, address, deleted, isFormer: text !== ip }] : [];
    }),
  );

/** What a consumer shows for a host, and what the host's machine still has. */
const addressesInUse = ({ shown, held }: Host, subnet: string): Address[] =>
  [own(shown, subnet), own(held, subnet)].flatMap((text) => (text && parsePublished(text)) || []);

const entryFor = ({ hostname, claim }: Pick<Request, 'hostname' | 'claim'>, ip: string): IpEntry => {
  const { role, vip, serviceVIP, addToPredictableIPs } = claim;
  return { role, hostname, ip, vip, serviceVIP, addToPredictableIPs, deleted: false };
};

/** One subnet's next ledger. A host gets its static address, else its recorded one, else the lowest free one. */
export function allocateIps(input: IpAllocationInput): IpAllocation {
  const { subnet, demand, elsewhere } = input;
  const recorded = recover(input);
  const recovered = recorded.at(-1) !== input.recorded.at(-1);
  const { wanted, others, frees } = sortOut(recorded, demand, wantsSubnet(subnet.name), input.preserve);
  const current = wanted.flatMap(({ request, entry }) =>
    entry ? withFormerIps(entry, request, subnet) : [],
  );
  const staying = [...holdingsOf([...current, ...others]), ...elsewhere];
  const inUse = new Set(staying.filter(({ deleted }) => !deleted).map(({ address }) => addressKey(address)));

  // What this pass frees, or a consumer still shows, is not issued yet: its old host may still be using it.
  const shown = demand.claims.flatMap(({ hosts = [] }) =>
    hosts.flatMap((host) => addressesInUse(host, subnet.name)),
  );
  const held = [...holdingsOf(recorded), ...elsewhere].map(({ address }) => address);
  const free = freeAddresses(subnet.pool, [...held, ...subnet.pins.values(), ...shown]);
  const awaited = unrecordedConsumers(input);

  /** A deleted entry is of no use once the CIDR has changed, or if a live host has the same address. */
  const isReusable = ({ ip, deleted }: IpEntry) => {
    const address = parseAddress(ip);
    return (
      !deleted || (address !== undefined && contains(subnet.cidr, address) && !inUse.has(addressKey(address)))
    );
  };
  const entries = [...others];
  const unserved: string[] = [];
  let moved = false;
  for (const { request, entry } of wanted) {
    const fixed = subnet.pins.get(request.hostname) ?? formerAddress(request, entry, subnet);
    const stays = entry && (fixed ? isAt(entry, fixed) : isReusable(entry));
    const address = stays ? undefined : (fixed ?? (awaited.length > 0 ? undefined : free.next().value));
    const ip = stays ? entry.ip : address && formatAddress(address);
    if (ip === undefined) {
      unserved.push(request.hostname);
      if (entry) entries.push(entry);
      continue;
    }
    const next = withFormerIps(entryFor(request, ip), request, subnet, entry);
    entries.push(next);
    moved ||= entry !== undefined && (!stays || !jsonEqual(next.formerIPs, entry.formerIPs));
  }

  const conflicts = [...pinConflicts(subnet, staying), ...strandedEntries(subnet, entries)];
  if (conflicts.length === 0) conflicts.push(...sharedIpProblems(entries));
  return { entries, conflicts, unserved, awaited, irreversible: frees || moved || recovered };
}

/** Sets that may have any address: restored ones of which the ledger knows nothing, and those that hide one. */
function unrecordedConsumers({ subnet, recorded, demand }: IpAllocationInput): string[] {
  const roles = new Set(recorded.map(({ role }) => roleKey(role)));
  const isUnknown = ({ hosts, role }: Claim) => !hosts && !roles.has(roleKey(role));
  return demand.claims
    .filter(
      (claim) =>
        claim.hasMachines && claim.subnets.has(subnet.name) && (claim.hidesAddresses || isUnknown(claim)),
    )
    .map(({ consumer }) => nameOf(consumer));
}

/** `entry`, with those addresses of `before` that the host no longer gets and still uses. */
function withFormerIps(entry: IpEntry, host: Host, { name }: IpSubnet, before: IpEntry = entry): IpEntry {
  const formerIPs = [...(before.formerIPs ?? []), before.ip].filter(
    (ip) => ip !== entry.ip && addressesInUse(host, name).some((address) => isAt({ ip }, address)),
  );
  return { ...entry, formerIPs: formerIPs.length > 0 ? formerIPs : undefined };
}

/** A host that is no longer pinned returns to the address that its machine never gave up. */
function formerAddress(
  { held }: Host,
  entry: IpEntry | undefined,
  { name, cidr }: IpSubnet,
): Address | undefined {
  const address = parsePublished(own(held, name));
  return address && contains(cidr, address) && entry?.formerIPs?.some((ip) => isAt({ ip }, address))
    ? address
    : undefined;
}

function isAt({ ip }: Pick<IpEntry, 'ip'>, address: Address): boolean {
  const recorded = parseAddress(ip);
  return recorded !== undefined && addressKey(recorded) === addressKey(address);
}

/** The ledger with the entries that it has lost put back, so that hosts keep the addresses that they show or run with. */
function recover({ subnet, recorded, demand, published, elsewhere }: IpAllocationInput): readonly IpEntry[] {
  const wants = wantsSubnet(subnet.name);
  const known = new Set(recorded.map(({ hostname }) => hostname));
  const hosts = demand.claims.flatMap((claim) => claim.hosts ?? []);
  const shown = hosts.map((host) => [host.hostname, own(host.shown, subnet.name)] as const);
  const held = hosts.map((host) => [host.hostname, own(host.held, subnet.name)] as const);
  const lost = [...published, ...shown, ...held].filter(
    ([hostname, text]) => text !== undefined && !known.has(hostname),
  );
  if (lost.length === 0) return recorded;

  const keysOf = (entries: readonly IpEntry[]) =>
    new Set([...holdingsOf(entries), ...elsewhere].map(({ address }) => addressKey(address)));
  const listed = keysOf(recorded);
  const inUse = keysOf(recorded.filter((entry) => holderOf(demand, entry, wants)));
  let entries = [...recorded];
  for (const [hostname, text] of lost) {
    const address = parsePublished(text);
    const claim = demand.claimantOf(hostname, wants);
    if (
      !address ||
      !claim ||
      known.has(hostname) ||
      !contains(subnet.cidr, address) ||
      inUse.has(addressKey(address))
    )
      continue;
    if (listed.has(addressKey(address))) {
      // A ledger from an older backup may record it for a host that has left. The NetConfig's status overrides that.
      if (published.get(hostname) !== text) continue;
      entries = entries.filter((entry) => !isAt(entry, address));
    }
    known.add(hostname);
    inUse.add(addressKey(address));
    entries.push(entryFor({ hostname, claim }, formatAddress(address)));
  }
  return entries;
}

function pinConflicts({ name, pins }: IpSubnet, staying: readonly Holding[]): Outcome[] {
  const pinned = new Map([...pins].map(([hostname, address]) => [addressKey(address), hostname]));
  // A pin on an address that its host already has is no conflict.
  for (const { hostname, address } of staying)
    if (pinned.get(addressKey(address)) === hostname) pinned.delete(addressKey(address));
  return staying.flatMap((holding) => {
    const owner = pinned.get(addressKey(holding.address));
    if (owner === undefined) return [];
    const remedy = holding.deleted
      ? 'turn preserveReservations off to free it'
      : holding.isFormer
        ? `move the machine of ${holding.hostname} off it first`
        : `pin ${holding.hostname} elsewhere first`;
    return invalidField(
      `spec.reservations[${owner}].ipReservations[${name}]`,
      `${formatAddress(holding.address)} is recorded for ${holding.deleted ? 'the deleted host ' : ''}${holding.hostname}`,
      `choose another address, or ${remedy}`,
    );
  });
}

function strandedEntries({ cidr }: IpSubnet, entries: readonly IpEntry[]): Outcome[] {
  return entries.flatMap(({ hostname, ip, deleted }) => {
    const address = parseAddress(ip);
    if (deleted || (address && contains(cidr, address))) return [];
    return stalled(
      'AddressOutsideSubnet',
      `${hostname} has ${ip}, which lies outside cidr ${formatCidr(cidr)}`,
      { remedy: 'restore the cidr, or pin the host to an address inside it' },
    );
  });
}
