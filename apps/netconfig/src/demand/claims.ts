import {
  ADDRESS_DIFFERS,
  BaremetalSet,
  Client,
  clientRole,
  ControlPlane,
  DEFAULT_SERVICE_VIPS,
  type HostStatus,
  IpSet,
  isConsumersIpSet,
  markedRoles,
  namesRoles,
  type Orphans,
  orphansOf,
  type Reporting,
  requestedSubnets,
  serviceVips,
  VIP_ROLE,
  VmSet,
} from '@plinth/api-director';
import {
  annotationOf,
  compareText,
  ConfigMap,
  groupBy,
  own,
  remembered,
  sortedEntries,
  type KubeObject,
} from '@plinth/api-kubernetes';
import type { WithDefaults } from '@plinth/api-schema';
import { findCondition } from '@plinth/conditions';
import { isOwnerless, STATE_ANNOTATION, type Index, type Query, type Reader } from '@plinth/runtime';

export interface Host {
  readonly hostname: string;
  /** The machine that plays it. */
  readonly hostRef?: string;
  /** Marked for deletion: it keeps its IPs, and its MACs count as deleted. */
  readonly leaving: boolean;
  /** The `ip/prefix` per subnet that its consumer shows, and so may be using. */
  readonly shown: Readonly<Record<string, string>>;
  /** The `ip/prefix` per subnet that its machine still has, beside those. */
  readonly held: Readonly<Record<string, string>>;
}

/** What one consumer asks for under one role. */
export interface Claim {
  readonly consumer: KubeObject;
  readonly role: string;
  /** In string order. Undefined while the consumer has not said, as after a restore without status. */
  readonly hosts: readonly Host[] | undefined;
  /** Roles that may turn out to be the consumer's once it has a status. */
  readonly possibleRoles?: readonly string[];
  readonly subnets: ReadonlySet<string>;
  readonly vip: boolean;
  readonly serviceVIP: boolean;
  readonly addToPredictableIPs: boolean;
  readonly wantsMacs: boolean;
  /** The consumer is the marker of an object that was deleted without its hosts. */
  readonly isOrphaned?: boolean;
  /** The consumer's stamp says that it has machines, or may have. Each records the addresses that it runs with. */
  readonly hasMachines?: boolean;
  /** A machine still has a former address, and the original's CRD has no place to say which. */
  readonly hidesAddresses?: boolean;
}

export interface Consumers {
  readonly clients: readonly Client[];
  readonly controlPlanes: readonly ControlPlane[];
  readonly vmSets: readonly VmSet[];
  readonly baremetalSets: readonly BaremetalSet[];
  readonly ipSets: readonly IpSet[];
  readonly markers: readonly ConfigMap[];
}

type Consumer = Client | ControlPlane | VmSet | BaremetalSet | IpSet;

/** `indexed` and `whichMarkers` narrow it to a part of the namespace. */
export async function readConsumers(
  read: Reader,
  namespace: string | undefined,
  indexed?: Query<Consumer>['indexed'],
  whichMarkers: (marker: ConfigMap) => boolean = namesRoles,
): Promise<Consumers> {
  const [clients, controlPlanes, vmSets, baremetalSets, ipSets, markers] = await Promise.all([
    read.list(Client, { namespace, indexed }),
    read.list(ControlPlane, { namespace, indexed }),
    read.list(VmSet, { namespace, indexed }),
    read.list(BaremetalSet, { namespace, indexed }),
    read.list(IpSet, { namespace, indexed }),
    read.list(ConfigMap, { namespace, where: whichMarkers }),
  ]);
  return { clients, controlPlanes, vmSets, baremetalSets, ipSets, markers };
}

const isStamped = (set: KubeObject) => annotationOf(set, STATE_ANNOTATION) !== undefined;

const ownClaims = remembered((consumer: Consumer): Claim[] => {
  if (Client.is(consumer)) {
    const claim = labelled(consumer, clientRole(consumer.metadata.name), consumer.status?.netStatus, false);
    return [{ ...claim, addToPredictableIPs: false }];
  }
  if (ControlPlane.is(consumer)) return controlPlaneClaims(consumer);
  if (IpSet.is(consumer)) return isConsumersIpSet(consumer) ? [] : [ipSetClaim(IpSet.withDefaults(consumer))];
  const hasMachines = isStamped(consumer);
  if (VmSet.is(consumer)) {
    const { roleName, vmCount, isTripleoRole } = consumer.spec;
    const claim = labelled(consumer, roleName, consumer.status?.vmHosts, vmCount === 0);
    return [{ ...claim, addToPredictableIPs: isTripleoRole, wantsMacs: isTripleoRole, hasMachines }];
  }
  const claim = labelled(
    consumer,
    consumer.spec.roleName,
    consumer.status?.baremetalHosts,
    !consumer.spec.count,
  );
  return [{ ...claim, wantsMacs: true, hasMachines }];
});

/** The keys of `BY_CLAIM`. */
export const CLAIM_KEY = {
  role: (role: string) => `role ${role.toLowerCase()}`,
  host: (hostname: string) => `host ${hostname}`,
  name: (name: string) => `name ${name}`,
  controlPlane: 'control plane',
};

/** Finds consumers by what they ask for. */
export const BY_CLAIM: Index<Consumer> = remembered((consumer: Consumer) => [
  ...(IpSet.is(consumer) ? [] : [CLAIM_KEY.name(consumer.metadata.name)]),
  ...(ControlPlane.is(consumer) ? [CLAIM_KEY.controlPlane] : []),
  ...ownClaims(consumer).flatMap(({ role, hosts = [] }) => [
    CLAIM_KEY.role(role),
    ...hosts.map(({ hostname }) => CLAIM_KEY.host(hostname)),
  ]),
]);

/** In the order in which they are served. */
export function claimsOf(consumers: Consumers): Claim[] {
  const { clients, controlPlanes, vmSets, baremetalSets, ipSets, markers } = consumers;
  const withMachines = [...clients, ...controlPlanes, ...vmSets, ...baremetalSets];
  const orphans = orphansOf(markers.filter(isOwnerless), withMachines);
  const claims = [...withMachines, ...ipSets].flatMap((consumer) => ownClaims(consumer));
  const markersByKind = groupBy(markers, ({ data }) => own(data, 'kind'));
  // Orphans stay under their old role until the consumer that takes them back has named them.
  const withMarkedRoles = (claim: Claim): Claim =>
    claim.hosts
      ? claim
      : {
          ...claim,
          possibleRoles: [
            ...(claim.possibleRoles ?? []),
            ...markedRoles(markersByKind.get(claim.consumer.kind) ?? [], claim.consumer),
          ],
        };
  return [...claims.map(withMarkedRoles), ...orphans.flatMap(orphanClaims)];
}

/** Orphans' hostnames are unknown, so every entry under their roles is kept. */
const orphanClaims = ({ marker, roles, subnets }: Orphans): Claim[] =>
  roles.map((role) => ({
    consumer: marker,
    role,
    hosts: undefined,
    subnets: new Set(subnets),
    vip: false,
    serviceVIP: false,
    addToPredictableIPs: true,
    wantsMacs: true,
    isOrphaned: true,
  }));

type HostMap = Readonly<Record<string, HostStatus>>;

function hostsIn(entries: HostMap): Host[] {
  const hosts = Object.values(entries).map(
    ({ hostname, hostRef, annotatedForDeletion = false, ipaddresses = {}, heldAddresses = {} }) => ({
      hostname,
      hostRef,
      leaving: annotatedForDeletion,
      shown: ipaddresses,
      held: heldAddresses,
    }),
  );
  return hosts.filter(({ hostname }) => hostname !== '').sort((a, b) => compareText(a.hostname, b.hostname));
}

/** Only the originals write a status without `Ready`. */
const hasOriginalsStatus = ({ status = {} }: Reporting) =>
  Object.keys(status).length > 0 && !findCondition(status.conditions, 'Ready');

/** The originals omit an empty map. So a missing map means "no hosts" only if they wrote the status and the spec asks for none. */
function labelled(
  consumer: Reporting,
  role: string,
  entries: HostMap | undefined,
  asksForNone: boolean,
): Claim {
  const named = entries ?? (asksForNone && hasOriginalsStatus(consumer) ? {} : undefined);
  return {
    consumer,
    role,
    hosts: named && hostsIn(named),
    hidesAddresses:
      consumer.status?.observedGeneration === undefined &&
      findCondition(consumer.status?.conditions, 'Stalled')?.reason === ADDRESS_DIFFERS,
    subnets: new Set(requestedSubnets(consumer)),
    vip: false,
    serviceVIP: false,
    addToPredictableIPs: true,
    wantsMacs: false,
  };
}

function controlPlaneClaims(plane: ControlPlane): Claim[] {
  const all = labelled(plane, VIP_ROLE, plane.status?.vipStatus, requestedSubnets(plane).length === 0);
  const services = sortedEntries(serviceVips(plane)).map(([service, subnet]) => ({
    ...all,
    role: service,
    hosts: all.hosts?.filter(({ hostname }) => hostname === service.toLowerCase()),
    subnets: new Set([subnet]),
    serviceVIP: true,
  }));
  const hosts = all.hosts?.filter((host) => !services.some((service) => service.hosts?.includes(host)));
  // The release, which decides on the default services, may be known from the status alone.
  return [{ ...all, hosts, vip: true, possibleRoles: Object.keys(DEFAULT_SERVICE_VIPS) }, ...services];
}

export const subnetsOf = ({ spec }: WithDefaults<typeof IpSet>): string[] => [...new Set(spec.networks)];

function ipSetClaim(set: WithDefaults<typeof IpSet>): Claim {
  const { roleName, vip, serviceVIP, addToPredictableIPs } = set.spec;
  const hosts = set.status?.hosts && hostsIn(set.status.hosts);
  return {
    consumer: set,
    role: roleName,
    hosts,
    // A subnet that has left the spec is kept for as long as the status shows an address on it.
    subnets: new Set([...subnetsOf(set), ...(hosts ?? []).flatMap(({ shown }) => Object.keys(shown))]),
    vip,
    serviceVIP,
    addToPredictableIPs,
    wantsMacs: false,
  };
}
