import {
  BaremetalSet,
  consumerMarker,
  ControlPlane,
  GROUP,
  IpSet,
  isConsumersIpSet,
  orphansOf,
  requestedSubnets,
  serviceVips,
  VIP_ROLE,
  VmSet,
} from '@plinth/api-director';
import { byAge, byName, ConfigMap, type Labels, nameOf, own } from '@plinth/api-kubernetes';
import { awaiting, type Outcome, stalled } from '@plinth/conditions';
import { isOwnerless, markerLabels, type Index, type Reader } from '@plinth/runtime';

/** An object that asks netconfig for addresses under a role name of its own choosing. */
export type Consumer = ControlPlane | VmSet | BaremetalSet | IpSet;

/** The order in which netconfig breaks ties. */
const KINDS = [ControlPlane.kind, VmSet.kind, BaremetalSet.kind, IpSet.kind];

const rolesOf = (consumer: Consumer): string[] =>
  ControlPlane.is(consumer) ? [VIP_ROLE, ...Object.keys(serviceVips(consumer))] : [consumer.spec.roleName];

const BY_ROLE: Index<Consumer> = (consumer) => rolesOf(consumer).map((role) => role.toLowerCase());

const asksFor = (consumer: Consumer, role: string) =>
  rolesOf(consumer).some((name) => name.toLowerCase() === role.toLowerCase());

function hostsOf(consumer: Consumer): Record<string, { ipaddresses?: object }> | undefined {
  if (ControlPlane.is(consumer)) return consumer.status?.vipStatus;
  if (VmSet.is(consumer)) return consumer.status?.vmHosts;
  return BaremetalSet.is(consumer) ? consumer.status?.baremetalHosts : consumer.status?.hosts;
}

/** How far a consumer has come with a role. Its labels outlast a restore without status. */
function standing(consumer: Consumer, role: string): number {
  const hosts = Object.entries(hostsOf(consumer) ?? {})
    .filter(([hostname]) => [hostname, hostname.replace(/-\d+$/, '')].includes(role.toLowerCase()))
    .map(([, { ipaddresses = {} }]) => ipaddresses);
  if (hosts.some((addresses) => Object.keys(addresses).length > 0)) return 3;
  return hosts.length > 0 ? 2 : Math.min(requestedSubnets(consumer).length, 1);
}

/** Whoever has the role already, else the oldest. Age alone would not do: it has whole seconds, and a restore resets it. */
export const holderOf = <T extends Consumer>(role: string, consumers: readonly T[]): T | undefined =>
  consumers
    .filter((consumer) => asksFor(consumer, role))
    .sort(
      (a, b) =>
        standing(b, role) - standing(a, role) ||
        byAge(a, b) ||
        KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
        byName(a, b),
    )[0];

/** Only a change of spec, or of which one has the virtual IPs, wakes the reader. Their status changes with every host's. */
export const readPlanes = (read: Reader, namespace: string | undefined): Promise<ControlPlane[]> =>
  read.list(ControlPlane, { namespace, aspect: (plane) => [plane.spec, standing(plane, VIP_ROLE)] });

/** The others in `self`'s namespace that ask for one of these roles. */
export async function readRivals(
  read: Reader,
  self: Consumer,
  roles: readonly string[],
): Promise<Consumer[]> {
  const query = {
    namespace: self.metadata.namespace,
    indexed: { by: BY_ROLE, keys: roles.map((role) => role.toLowerCase()) },
    where: (other: Consumer) => other.metadata.uid !== self.metadata.uid,
  };
  const [planes, vmSets, baremetalSets, ipSets] = await Promise.all([
    read.list(ControlPlane, query),
    read.list(VmSet, query),
    read.list(BaremetalSet, query),
    read.list(IpSet, query),
  ]);
  return [...planes, ...vmSets, ...baremetalSets, ...ipSets.filter((set) => !isConsumersIpSet(set))];
}

export function roleClash(self: Consumer, role: string, rivals: readonly Consumer[]): Outcome | undefined {
  const holder = holderOf(role, [self, ...rivals]);
  return holder && holder !== self
    ? stalled('DuplicateRoleName', `role ${role} belongs to ${nameOf(holder)}`, {
        remedy: 'use another name, or delete one of the two',
        field: ControlPlane.is(self) ? undefined : 'spec.roleName',
        awaited: awaiting(holder),
      })
    : undefined;
}

export const markerOf = (consumer: Consumer): Labels =>
  consumerMarker(consumer, rolesOf(consumer), hostsOf(consumer));

export const readOwnerlessMarkers = (read: Reader, namespace: string | undefined): Promise<ConfigMap[]> =>
  read.list(ConfigMap, { namespace, labels: markerLabels(GROUP), where: isOwnerless });

/** Hosts that an orphaning delete left running keep their role, or others would be given their names and addresses. */
export function orphanClash(
  role: string,
  markers: readonly ConfigMap[],
  consumers: readonly Consumer[],
): Outcome | undefined {
  const { marker } =
    orphansOf(markers, consumers).find(({ roles }) =>
      roles.some((name) => name.toLowerCase() === role.toLowerCase()),
    ) ?? {};
  return (
    marker &&
    stalled(
      'DuplicateRoleName',
      `role ${role} belongs to the orphaned hosts of ${own(marker.data, 'kind') ?? ''} ${own(marker.data, 'name') ?? ''}`,
      {
        remedy: `apply that again, use another name, or delete ${nameOf(marker)} once they are gone`,
        field: 'spec.roleName',
        awaited: awaiting(marker),
      },
    )
  );
}
