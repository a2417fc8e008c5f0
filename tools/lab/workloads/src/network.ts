import { BaremetalSet, IpSet, LABELS, NetConfig } from '@plinth/api-director';
import { type Item, item, times } from './item';

export const SUBNETS = ['ctlplane', 'internal_api', 'storage', 'storage_mgmt', 'tenant', 'external'];

/** Matches the addresses that these networks issue, and no gateway. */
export const ISSUED_IP = /\b10\.[1-6]\.[1-9]\d*\.\d+\b/g;

export const networks = (count: number, mtu = 1500) =>
  SUBNETS.slice(0, count).map((name, index) => {
    const prefix = `10.${index + 1}`;
    const range = { allocationStart: `${prefix}.1.1`, allocationEnd: `${prefix}.99.254` };
    const ipv4 = { cidr: `${prefix}.0.0/16`, gateway: `${prefix}.0.1`, ...range };
    const subnets = [{ name, attachConfiguration: 'trunk', vlan: index * 10, ipv4 }];
    return { name: index === 0 ? 'Control' : `Net${index}`, nameLower: name, mtu, subnets };
  });

/** Bridges are cluster-wide, so each namespace has its own. */
export const bridgeOf = (namespace: string): string => `br-${namespace}`;

export function netConfig(namespace: string, networkCount: number, spec: object = {}): Item {
  const bridge = { name: bridgeOf(namespace), type: 'linux-bridge', state: 'up' };
  const interfaces = [{ ...bridge, bridge: { port: [{ name: 'eth1' }] } }];
  const trunk = { nodeNetworkConfigurationPolicy: { desiredState: { interfaces } } };
  const base = { domainName: 'example.org', attachConfigurations: { trunk } };
  return item(
    NetConfig,
    { namespace, name: 'cloud' },
    { spec: { ...base, networks: networks(networkCount), ...spec } },
  );
}

export const ipSet = (namespace: string, roleName: string, hostCount: number, networkCount: number): Item =>
  item(
    IpSet,
    { namespace, name: roleName.toLowerCase() },
    { spec: { roleName, hostCount, networks: SUBNETS.slice(0, networkCount) } },
  );

/** A set whose status names its hosts, as controlplane would leave it. Unlike an IPSet's, they get MACs too. */
export function hostRequest(namespace: string, roleName: string, count: number, networkCount: number): Item {
  const name = roleName.toLowerCase();
  const networks = SUBNETS.slice(0, networkCount);
  const labels = Object.fromEntries(networks.map((subnet) => [`${LABELS.subnet}/${subnet}`, 'true']));
  const spec = {
    roleName,
    networks,
    ctlplaneInterface: 'eth0',
    deploymentSSHSecret: 'keys',
    baseImageUrl: 'http://unused',
  };
  const hosts = times(count, (index) => [`${name}-${index}`, { hostname: `${name}-${index}` }] as const);
  const status = { baremetalHosts: Object.fromEntries(hosts) };
  return item(BaremetalSet, { namespace, name, labels }, { spec, status });
}
