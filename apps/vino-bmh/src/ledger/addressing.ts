import { labelOf } from '@plinth/api-kubernetes';
import { type AddressRange, GATEWAY_LABEL, type NetworkSpec } from '@plinth/api-vino';
import { awaiting, type Result, waiting } from '@plinth/conditions';
import { formatAddress, netmask } from '@plinth/ipam';
import type { Inputs } from '../inputs';
import { hostNameOf } from '../names';
import type { Site } from '../sites/survey';
import type { Interface, Layout, Vm } from '../spec/layout';
import type { Network } from '../spec/networks';
import type { Allocator, Grant, Request } from './allocator';
import { firstKey, furtherKey } from './keys';
import type { Ledger } from './ledger';
import { portKey, type Shown } from './published';
import { grantSlice } from './slices';

const BRIDGE_PLACEHOLDERS = ['$vinobridge', '$vino.nodebridgegw'];

export interface SiteNetwork {
  readonly network: Network;
  /** With this node's gateways. */
  readonly spec: NetworkSpec;
  readonly bridge: Shown | undefined;
  readonly slice: AddressRange | undefined;
}

export interface Port extends Interface, Shown {
  readonly netmask: string;
}

export interface Host {
  readonly name: string;
  readonly vm: Vm;
  readonly ports: readonly Port[];
  readonly bootMac: string | undefined;
}

/** All the addresses of one node. */
export interface Addressing {
  readonly site: Site;
  /** Where its Redfish service listens. */
  readonly nodeAddress: string;
  readonly networks: readonly SiteNetwork[];
  readonly hosts: readonly Host[];
  /** Whether the pools on the API server have them all. */
  readonly isStored: boolean;
  /** Whether the node's annotation has them all. */
  readonly isShown: boolean;
  /** Whether any replaces one that clashed. */
  readonly hasRedrawn: boolean;
}

/**
 * The key of each of a host's interfaces. The first on a network has the short key, but an interface that has an
 * entry keeps it, so that adding, dropping or reordering the others moves no address.
 */
function keyedInterfaces(host: string, interfaces: readonly Interface[], ledger: Ledger) {
  const further = ({ network, name }: Interface) => furtherKey(host, network.name, name);
  return interfaces.map((port) => {
    const { cidr, name } = port.network;
    const first = firstKey(host, name);
    const rivals = interfaces.filter(
      (other) => other.network === port.network && !ledger.find(cidr, further(other)),
    );
    const holder = ledger.find(cidr, first)?.entry.interface;
    return {
      port,
      key: port === (rivals.find((other) => other.name === holder) ?? rivals[0]) ? first : further(port),
    };
  });
}

function withGateways({ name, spec }: Network, bridge: Shown | undefined, site: Site): Result<NetworkSpec> {
  const isViaBridge = ({ gateway = '' }) => BRIDGE_PLACEHOLDERS.includes(gateway);
  const gateway = bridge?.ip ?? labelOf(site.node, GATEWAY_LABEL);
  if (!gateway && spec.routes?.some(isViaBridge)) {
    const cause = `waiting for node ${site.name} to get the label ${GATEWAY_LABEL}, the gateway of network "${name}"`;
    return { problem: waiting('GatewayLabelMissing', cause, { awaited: awaiting(site.node) }) };
  }
  const routes = spec.routes?.map((route) => (isViaBridge(route) ? { ...route, gateway } : route));
  return { value: { ...spec, routes } };
}

/** Reserves the IPs with which the node's pod has defined the VMs that are wanted. With others, it would need a restart. */
export function reserveDefined({ node, start }: Site, { vms }: Layout, allocator: Allocator): void {
  const defined = start?.published?.addresses;
  if (!defined) return;
  for (const vm of vms)
    for (const { network, name } of vm.set.interfaces) {
      const former = defined.get(portKey(vm.name, network.name, name));
      if (former) allocator.reserve(node, former.ip);
    }
}

/** In the original's order: each network's bridge and slice, then the sets, their VMs and their interfaces. */
export function addressSite(
  site: Site,
  nodeAddress: string,
  layout: Layout,
  allocator: Allocator,
  inputs: Inputs,
): Result<Addressing> {
  const { node } = site;
  const existing = (names: readonly string[]) => names.flatMap((name) => inputs.hosts.get(name) ?? []);
  const bridgeRequest = (network: Network): Request => ({
    network,
    key: site.name,
    shownAs: network.name,
    users: existing(site.hostNames),
  });
  const wanted = layout.vms.map((vm) => {
    const name = hostNameOf(inputs.vino, site.name, vm.name);
    const ports = keyedInterfaces(name, vm.set.interfaces, allocator.ledger).map(({ port, key }) => {
      const { network } = port;
      const shownAs = portKey(vm.name, network.name, port.name);
      return {
        port,
        request: { network, key, vm: vm.name, port: port.name, shownAs, users: existing([name]) },
      };
    });
    return { name, vm, ports };
  });

  const defined = site.start?.published;
  for (const network of layout.networks)
    if (network.hasBridge) allocator.recall(node, bridgeRequest(network), defined);
  for (const { request } of wanted.flatMap(({ ports }) => ports)) allocator.recall(node, request, defined);

  const grants: Grant[] = [];
  const grant = (request: Request): Result<Shown> => {
    const { value, problem } = allocator.grant(node, request);
    if (problem) return { problem };
    grants.push(value);
    return { value: { ip: value.ip, mac: value.mac } };
  };

  const networks: SiteNetwork[] = [];
  let areSlicesStored = true;
  for (const network of layout.networks) {
    const bridge = network.hasBridge ? grant(bridgeRequest(network)) : undefined;
    if (bridge?.problem) return bridge;
    const slice = network.dhcp && grantSlice(allocator, node, network);
    if (slice?.problem) return slice;
    const spec = withGateways(network, bridge?.value, site);
    if (spec.problem) return spec;
    networks.push({ network, spec: spec.value, bridge: bridge?.value, slice: slice?.value.range });
    areSlicesStored &&= slice?.value.isStored ?? true;
  }

  const hosts: Host[] = [];
  for (const { name, vm, ports: requests } of wanted) {
    const ports: Port[] = [];
    for (const { port, request } of requests) {
      const granted = grant(request);
      if (granted.problem) return granted;
      ports.push({ ...port, ...granted.value, netmask: formatAddress(netmask(port.network.cidr)) });
    }
    hosts.push({ name, vm, ports, bootMac: ports.find(({ spec }) => spec === vm.set.boot?.spec)?.mac });
  }
  return {
    value: {
      site,
      nodeAddress,
      networks,
      hosts,
      isStored: areSlicesStored && grants.every(({ isStored }) => isStored),
      isShown: grants.every(({ isShown }) => isShown),
      hasRedrawn: grants.some(({ isRedrawn }) => isRedrawn),
    },
  };
}
