import type { NetConfig } from '@plinth/api-director';
import { nameOf, own } from '@plinth/api-kubernetes';
import { awaiting, type Outcome, stalled } from '@plinth/conditions';
import type { Claim } from '../demand/claims';
import type { Demand } from '../demand/demand';
import type { Layout } from './layout';

/** etcd refuses an object above 1.5 MiB. The rest is left for metadata and conditions. */
const OBJECT_BYTES = 1_400_000;
/** A spec is stored up to three times: as itself, in kubectl's annotation, and in managedFields. */
const SPEC_COPIES = 3;
const ADDRESS_BYTES = { 4: '255.255.255.255/32'.length, 6: 43 };
const MAC_BYTES = 17;
/** Quotes, a colon and a comma. */
const PAIR_BYTES = 6;

/**
 * The claims that must not grow, because a status or a ledger would become too large to store. Without this, a
 * ledger could record hosts that can never be published, and every other consumer would wait with them.
 */
export function overCapacity(config: NetConfig, layout: Layout, demand: Demand): Map<Claim, Outcome> {
  const subnetBytes = new Map(
    layout.subnets.map(({ name, cidr }) => [name, name.length + ADDRESS_BYTES[cidr.family] + PAIR_BYTES]),
  );
  const physnetBytes = new Map(
    layout.physnets.map(({ name }) => [name, Buffer.byteLength(name) + MAC_BYTES + PAIR_BYTES]),
  );
  const total = (sizes: ReadonlyMap<string, number>, names: Iterable<string>) =>
    [...names].reduce((sum, name) => sum + (sizes.get(name) ?? 0), 0);

  /** The most that a host adds to any one object: an IPSet's or the NetConfig's status, a Net, or the MAC ledger. */
  function hostBytes(hostname: string, subnets: readonly string[], physnets: Iterable<string>): number {
    const name = Buffer.byteLength(hostname);
    const ips = total(subnetBytes, subnets);
    const macs = total(physnetBytes, physnets);
    const largestIp = Math.max(0, ...subnets.map((subnet) => subnetBytes.get(subnet) ?? 0));
    return ips + macs === 0
      ? 0
      : Math.max(3 * name + 50 + ips + macs, 2 * (name + 45 + Math.max(largestIp, macs)));
  }
  const sumOver = (claim: Claim, bytes: (hostname: string) => number) =>
    (claim.hosts ?? []).reduce((sum, host) => sum + bytes(host.hostname), 0);
  const published = (claim: Claim) =>
    sumOver(claim, (hostname) => {
      const shown = own(config.status?.hosts, hostname);
      return shown
        ? hostBytes(hostname, Object.keys(shown.ipaddresses), Object.keys(shown.ovnBridgeMacAdresses))
        : 0;
    });
  const wanted = (claim: Claim) =>
    sumOver(claim, (hostname) =>
      hostBytes(hostname, [...claim.subnets], claim.wantsMacs ? physnetBytes.keys() : []),
    );

  const sizes = demand.ranked.map((claim) => ({ claim, now: published(claim) }));
  let room =
    OBJECT_BYTES -
    SPEC_COPIES * Buffer.byteLength(JSON.stringify(config.spec)) -
    sizes.reduce((sum, { now }) => sum + now, 0);
  const refused = new Map<Claim, Outcome>();
  for (const { claim, now } of sizes.filter(({ claim }) => !demand.refusals.has(claim))) {
    const growth = wanted(claim) - now;
    if (growth <= Math.max(room, 0)) room -= growth;
    else
      refused.set(
        claim,
        stalled(
          'TooLarge',
          `the ${claim.hosts?.length ?? 0} hosts of ${nameOf(claim.consumer)} would make this object too large to store`,
          {
            remedy: 'ask for fewer, or put them on the subnets of a second OpenStackNetConfig',
            awaited: awaiting(claim.consumer),
          },
        ),
      );
  }
  return refused;
}
