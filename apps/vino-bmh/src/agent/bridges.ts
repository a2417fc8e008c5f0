import { digest, groupBy } from '@plinth/api-kubernetes';
import { type BridgeSpec, LINK_NAME, type Vino } from '@plinth/api-vino';
import { invalidField, type Outcome } from '@plinth/conditions';
import { formatAddress, formatCidr, netmask, parseAddress } from '@plinth/ipam';
import type { Addressing, SiteNetwork } from '../ledger/addressing';
import type { Layout } from '../spec/layout';
import type { Network } from '../spec/networks';

const MTU = { usual: 1500, most: 65_535 };

/** Networks on one subnet share the node's address, and so their bridge. */
export function bridgeNameOf(network: Network, networks: readonly Network[], { spec }: Vino): string {
  const alike = networks.filter(({ cidr }) => formatCidr(cidr) === formatCidr(network.cidr));
  const { name } = alike[0] ?? network;
  const given = network.spec.bridgeName || alike.find((each) => each.spec.bridgeName)?.spec.bridgeName;
  return (
    given ||
    spec.vmBridge ||
    (LINK_NAME.test(`vino-${name}`) ? `vino-${name}` : `vino-${digest(name).slice(0, 10)}`)
  );
}

export function bridgeProblems(layout: Layout, vino: Vino): Outcome[] {
  const badName = (field: string, name: string | undefined) =>
    name && !LINK_NAME.test(name)
      ? [invalidField(field, `"${name}" must have 1 to 15 letters, digits, '-', '_' and '.'`)]
      : [];
  const bridgeOf = (network: Network) => bridgeNameOf(network, layout.networks, vino);
  const clashes = layout.networks.flatMap((network, index) =>
    layout.networks.slice(0, index).flatMap((other) => {
      const isShared = bridgeOf(network) === bridgeOf(other);
      const [ours, theirs] = [network, other].map(({ spec }) => spec.physicalInterface);
      if (!isShared && formatCidr(network.cidr) === formatCidr(other.cidr))
        return invalidField(
          `${network.path}.bridgeName`,
          `network "${other.name}" has this subnet on another bridge`,
        );
      return ours && theirs && (ours === theirs) !== isShared
        ? invalidField(
            `${network.path}.physicalInterface`,
            `network "${other.name}" joins ${theirs} to ${bridgeOf(other)}, and an interface and a bridge can each have only one of the other`,
          )
        : [];
    }),
  );
  return [
    ...badName('spec.vmBridge', vino.spec.vmBridge),
    ...layout.networks.flatMap(({ path, spec }) => [
      ...badName(`${path}.bridgeName`, spec.bridgeName),
      ...badName(`${path}.physicalInterface`, spec.physicalInterface),
    ]),
    ...clashes,
  ];
}

const canonical = (text: string) => {
  const address = parseAddress(text);
  return address ? formatAddress(address) : text;
};

function dhcpOf({ network, spec, bridge, slice }: SiteNetwork): BridgeSpec['dhcp'] {
  if (!bridge || !slice) return [];
  const dnsServers = (spec.dns_servers ?? []).filter((server) => parseAddress(server)?.family === 4);
  return [{ ...slice, netmask: formatAddress(netmask(network.cidr)), dnsServers }];
}

export function renderBridges({ networks, hosts }: Addressing, layout: Layout, vino: Vino): BridgeSpec[] {
  const ports = hosts.flatMap((host) => host.ports);
  return [...groupBy(networks, ({ network }) => bridgeNameOf(network, layout.networks, vino))].map(
    ([name, members]) => {
      const addresses = members.flatMap(({ network, bridge }) =>
        bridge ? `${canonical(bridge.ip)}/${network.cidr.prefix}` : [],
      );
      const mtus = ports
        .filter((port) => members.some(({ network }) => network === port.network))
        .map(({ spec }) => spec.mtu ?? 0);
      return {
        name,
        addresses: [...new Set(addresses)],
        dhcp: [...new Map(members.flatMap(dhcpOf).map((range) => [range.start, range])).values()],
        existing: name === vino.spec.vmBridge || undefined,
        mac: members.find(({ bridge }) => bridge)?.bridge?.mac,
        mtu: Math.min(Math.max(MTU.usual, ...mtus), MTU.most),
        uplink: members.find(({ spec }) => spec.physicalInterface)?.spec.physicalInterface,
      };
    },
  );
}
