import { MacAddress, Net } from '@plinth/api-director';
import { type KubeObject, sortedEntries } from '@plinth/api-kubernetes';
import { IpPool } from '@plinth/api-vino';

/** One address in a ledger. */
export interface Allocation {
  /** The namespace of the ledger. */
  readonly namespace: string;
  /** A subnet, a physical network, or an IPPool. */
  readonly network: string;
  readonly host: string;
  /** The role, or the Vino. */
  readonly owner: string;
  readonly ip?: string;
  readonly mac?: string;
  /** Its host is gone, and it is kept for its return. */
  readonly preserved: boolean;
}

/** The addresses of an OpenStackNet, an OpenStackMACAddress or an IPPool. Any other object has none. */
export function allocationsIn(ledger: KubeObject | undefined): Allocation[] {
  if (!ledger) return [];
  const { namespace = '', name } = ledger.metadata;
  if (Net.is(ledger)) {
    return sortedEntries(ledger.spec.roleReservations).flatMap(([owner, { reservations }]) =>
      reservations.map(({ hostname: host, ip, deleted: preserved }) => ({
        namespace,
        network: ledger.spec.nameLower,
        host,
        owner,
        ip,
        preserved,
      })),
    );
  }
  if (MacAddress.is(ledger)) {
    return sortedEntries(ledger.spec.roleReservations).flatMap(([owner, hosts]) =>
      sortedEntries(hosts.reservations).flatMap(([host, { reservations, deleted: preserved = false }]) =>
        sortedEntries(reservations).map(([network, mac]) => ({
          namespace,
          network,
          host,
          owner,
          mac,
          preserved,
        })),
      ),
    );
  }
  const entries = IpPool.is(ledger) ? ledger.spec.allocatedIPs : [];
  return entries.map(({ allocatedTo: host, owner = '', ip, mac }) => ({
    namespace,
    network: name,
    host,
    owner,
    ip,
    mac,
    preserved: false,
  }));
}
