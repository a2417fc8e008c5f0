// What nmstate is asked for when a bridge goes. Whatever this leaves out stays on the nodes as it is.
import { isList, isRecord } from '@plinth/api-kubernetes';
import type { NodePolicy } from '@plinth/api-node-network';

type Entry = Record<string, unknown>;

/** The node may be reached through these. A bond may be from its installation, with addresses and VLANs that no policy names. */
const UPLINK_TYPES: readonly unknown[] = ['ethernet', 'infiniband', 'loopback', 'bond'];

const entriesIn = (value: unknown): Entry[] => (isList(value) ? value.filter(isRecord) : []);

const interfacesOf = ({ spec }: NodePolicy) => entriesIn(spec?.desiredState?.interfaces);

/** Every word that could name an interface: as a port, a VLAN's base, a next hop, or in a capture's expression. */
function namesIn(value: unknown): string[] {
  if (typeof value === 'string') return [value, ...value.split('"')];
  if (isRecord(value) && value.state === 'absent') return [];
  return isList(value) || isRecord(value) ? Object.values(value).flatMap(namesIn) : [];
}

/** `names`, and the interfaces that those rest on. */
function withLowerLinks(names: Iterable<string>, interfaces: readonly Entry[]): Set<string> {
  const links = new Map(
    interfaces.map((entry) => [entry.name, namesIn({ ...entry, controller: undefined })]),
  );
  const all = new Set(names);
  // A set's iteration reaches what is added during it.
  for (const name of all) {
    const ports = interfaces.filter(({ controller }) => controller === name).map((port) => String(port.name));
    for (const lower of [...(links.get(name) ?? []), ...ports]) all.add(lower);
  }
  return all;
}

const hasAddress = ({ ipv4, ipv6 }: Entry) => [ipv4, ipv6].some((ip) => isRecord(ip) && ip.enabled === true);

/** A lease, or an address that a capture has moved here from a NIC. */
const hasNodeAddress = ({ ipv4, ipv6 }: Entry) =>
  [ipv4, ipv6].some(
    (ip) =>
      typeof ip === 'string' ||
      (isRecord(ip) && (ip.dhcp === true || ip.autoconf === true || typeof ip.address === 'string')),
  );

function defaultRouteInterfaces({ spec }: NodePolicy): string[] {
  const routes = spec?.desiredState?.routes;
  return entriesIn(isRecord(routes) ? routes.config : undefined)
    .filter(({ destination, state }) => state !== 'absent' && String(destination).endsWith('/0'))
    .map((route) => String(route['next-hop-interface']));
}

/** The interfaces that stay: NICs and bonds, those through which the node is reached, and all that another policy needs. */
function keptInterfaces(policy: NodePolicy, others: readonly NodePolicy[]): Set<string> {
  const interfaces = interfacesOf(policy);
  const restsOnBridge = ({ name }: Entry) =>
    withLowerLinks([String(name)], interfaces).has(policy.metadata.name);
  const ofTheNode = interfaces.filter(
    (entry) =>
      entry.state !== 'absent' &&
      (restsOnBridge(entry)
        ? hasNodeAddress(entry)
        : entry.type === undefined ||
          UPLINK_TYPES.includes(entry.type) ||
          hasAddress(entry) ||
          hasNodeAddress(entry)),
  );
  const needed = others.flatMap(({ spec }) => namesIn([spec?.desiredState, spec?.capture]));
  return withLowerLinks(
    [...ofTheNode.map(({ name }) => String(name)), ...defaultRouteInterfaces(policy), ...needed],
    interfaces,
  );
}

/** The state that takes the policy's interfaces off the nodes. Routes go with their interface, and may not be named. */
export function removalState(policy: NodePolicy, all: readonly NodePolicy[]): Record<string, unknown> {
  const kept = keptInterfaces(
    policy,
    all.filter(({ metadata }) => metadata.name !== policy.metadata.name),
  );
  const removed = interfacesOf(policy).filter(
    ({ name, state, bridge }) =>
      !kept.has(String(name)) && (bridge !== undefined || (state !== 'down' && state !== 'ignore')),
  );
  return { interfaces: removed.map(({ name, type }) => ({ name, type, state: 'absent' })) };
}
