import { nameOf } from '@plinth/api-kubernetes';
import { allOf, awaiting, type Result, stalled } from '@plinth/conditions';
import { type Cidr, formatAddress, formatCidr, netmask, parseAddress, parseCidr } from '@plinth/ipam';
import { controlPlaneNetwork, type Network } from '../hosts/networks';
import type { Dns } from './dns';
import { toYaml } from './user-data';

/** A machine's link to the control plane network, but for its own address. TripleO sets up the other networks. */
export interface Uplink {
  readonly subnet: string;
  readonly device: string;
  readonly cidr: Cidr;
  readonly gateway: string | undefined;
  readonly routes: readonly { readonly to: Cidr; readonly via: string }[];
  readonly dns: Dns;
}

export function uplinkOf(networks: readonly Network[], device: string, dns: Dns): Result<Uplink> {
  const { value: network, problem } = controlPlaneNetwork(networks);
  if (problem) return { problem };
  const { net, subnet } = network;
  const refuse = (what: string) => ({
    problem: stalled('OSNetError', `${nameOf(net)} has ${what}`, {
      remedy: `correct it in ${nameOf(network.config)}`,
      awaited: awaiting(net),
    }),
  });
  const cidr = parseCidr(net.spec.cidr);
  if (!cidr) return refuse(`the invalid CIDR ${net.spec.cidr}`);
  const routes = allOf(
    (net.spec.routes ?? []).map(({ destination, nexthop: via }): Result<Uplink['routes'][number]> => {
      const to = parseCidr(destination);
      return to?.family === cidr.family && parseAddress(via)?.family === cidr.family
        ? { value: { to, via } }
        : refuse(`a route to ${destination} via ${via}, which is not a valid IPv${cidr.family} route`);
    }),
  );
  if (routes.problem) return routes;
  return {
    value: { subnet, device, cidr, gateway: net.spec.gateway || undefined, routes: routes.value, dns },
  };
}

const ifAny = <Item>(items: readonly Item[]) => (items.length > 0 ? items : undefined);

/** cloud-init's network config, version 2. `address` has its prefix length. */
export function vmNetworkData({ device, cidr, gateway, routes, dns }: Uplink, address: string): string {
  const ethernet = {
    addresses: [address],
    [`gateway${cidr.family}`]: gateway,
    nameservers: ifAny(dns.servers) && { addresses: dns.servers, search: ifAny(dns.searches) },
    routes: ifAny(routes.map(({ to, via }) => ({ to: formatCidr(to), via }))),
  };
  return toYaml({ version: 2, ethernets: { [device]: ethernet } });
}

/** OpenStack's `network_data.json`, which metal3 puts on the config drive. */
export function baremetalNetworkData(
  { device, cidr, gateway, routes, dns }: Uplink,
  address: string,
  mac?: string,
): string {
  const maskOf = (range: Cidr) => formatAddress(netmask(range));
  const network = {
    id: device,
    link: device,
    type: `ipv${cidr.family}`,
    ip_address: address.split('/')[0],
    netmask: maskOf(cidr),
    gateway,
    routes: ifAny(
      routes.map(({ to, via }) => ({
        network: formatAddress({ family: to.family, value: to.first }),
        netmask: maskOf(to),
        gateway: via,
      })),
    ),
  };
  const services = ifAny(dns.servers) && [
    { type: 'dns-nameserver', address: dns.servers, search: ifAny(dns.searches) },
  ];
  return JSON.stringify(
    {
      links: [{ name: device, id: device, type: 'vif', ethernet_mac_address: mac }],
      networks: [network],
      services,
    },
    null,
    2,
  );
}
