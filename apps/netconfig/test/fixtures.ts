import { BaremetalSet, Client, ControlPlane, IpSet, Net, NetConfig, VmSet } from '@plinth/api-director';
import { ConfigMap } from '@plinth/api-kubernetes';
import { claimsOf } from '../src/demand/claims';
import { resolveDemand } from '../src/demand/demand';

export const object = (kind, name, spec, metadata = {}) => ({
  apiVersion: kind.apiVersion,
  kind: kind.kind,
  metadata: { name, ...metadata },
  spec,
});

export const bridge = (name, { port = 'eth1', state = 'up' } = {}) => ({
  nodeNetworkConfigurationPolicy: {
    nodeSelector: { role: 'worker' },
    desiredState: { interfaces: [{ name, type: 'linux-bridge', state, bridge: { port: [{ name: port }] } }] },
  },
});

/** A bridge on a VLAN of `bond`, with an address and a route. */
export const bondedBridge = (name, bond, id) => ({
  nodeNetworkConfigurationPolicy: {
    desiredState: {
      interfaces: [
        {
          name: bond,
          type: 'bond',
          state: 'up',
          'link-aggregation': { mode: 'balance-rr', port: ['eth1', 'eth2'] },
        },
        { name: `${bond}.${id}`, type: 'vlan', state: 'up', vlan: { 'base-iface': bond, id } },
        {
          name,
          type: 'linux-bridge',
          state: 'up',
          ipv4: { enabled: true, address: [{ ip: `10.1.${id}.2`, 'prefix-length': 24 }] },
          bridge: { port: [{ name: `${bond}.${id}` }] },
        },
      ],
      routes: {
        config: [
          { destination: `10.2.${id}.0/24`, 'next-hop-interface': name, 'next-hop-address': `10.1.${id}.1` },
        ],
      },
    },
  },
});

export const sriov = (desiredState = {}) => ({
  nodeSriovConfigurationPolicy: {
    nodeSelector: { role: 'worker' },
    desiredState: { port: 'ens1f0', numVfs: 8, ...desiredState },
  },
});

/** `10.0.<n>.0/24`, issuing `.10` to `.99`. */
export const subnet = (name, n, ipv4 = {}, rest = {}) => ({
  name,
  attachConfiguration: 'main',
  ipv4: { cidr: `10.0.${n}.0/24`, allocationStart: `10.0.${n}.10`, allocationEnd: `10.0.${n}.99`, ...ipv4 },
  ...rest,
});

export const network = (name, ...subnets) => ({ name, nameLower: subnets[0].name, subnets });

/** The subnets `ctlplane` (10.0.0.0/24) and `storage` (10.0.1.0/24) on one bridge. */
export const netConfig = (bridgeName, spec = {}, name = 'cloud') =>
  object(NetConfig, name, {
    attachConfigurations: { main: bridge(bridgeName) },
    networks: [network('Control', subnet('ctlplane', 0)), network('Storage', subnet('storage', 1))],
    ...spec,
  });

export const ipSet = (roleName, hostCount, spec = {}) =>
  object(IpSet, roleName.toLowerCase(), { roleName, hostCount, ...spec });

export const subnetLabels = (subnets) =>
  Object.fromEntries(subnets.map((name) => [`ooo-subnetname/${name}`, 'true']));

/** A status map of hosts. A trailing `!` marks one for deletion. */
export const hostMap = (hostnames) =>
  Object.fromEntries(
    hostnames.map((text) => {
      const hostname = text.replace(/!$/, '');
      return [hostname, { hostname, annotatedForDeletion: hostname !== text }];
    }),
  );

const consumer = (kind, name, spec, field, hostnames, subnets) => ({
  ...object(kind, name, spec, { labels: subnetLabels(subnets) }),
  status: hostnames && { [field]: hostMap(hostnames) },
});

export const vmSet = (roleName, hostnames, subnets = ['ctlplane'], spec = {}) =>
  consumer(
    VmSet,
    roleName.toLowerCase(),
    {
      roleName,
      vmCount: 1,
      cores: 2,
      memory: 4,
      diskSize: 20,
      baseImageVolumeName: 'base',
      isTripleoRole: true,
      deploymentSSHSecret: 'keys',
      ...spec,
    },
    'vmHosts',
    hostnames,
    subnets,
  );

export const baremetalSet = (roleName, hostnames, subnets = ['ctlplane']) =>
  consumer(
    BaremetalSet,
    roleName.toLowerCase(),
    {
      roleName,
      networks: ['ctlplane'],
      ctlplaneInterface: 'eth0',
      deploymentSSHSecret: 'keys',
      baseImageUrl: 'http://images.example.org/a',
    },
    'baremetalHosts',
    hostnames,
    subnets,
  );

export const client = (name, hostnames, subnets = ['ctlplane']) =>
  consumer(Client, name, {}, 'netStatus', hostnames, subnets);

export const controlPlane = (hostnames, subnets = ['ctlplane'], spec = {}) =>
  consumer(ControlPlane, 'overcloud', { virtualMachineRoles: {}, ...spec }, 'vipStatus', hostnames, subnets);

export const pins = (byHost) =>
  Object.fromEntries(Object.entries(byHost).map(([host, ipReservations]) => [host, { ipReservations }]));

/** A Net's ledger as `{ hostname: 'ip' }`, with ` deleted` after an address that is only kept. */
export const ledgerOf = (net) =>
  Object.fromEntries(
    Object.values(net.spec.roleReservations).flatMap(({ reservations }) =>
      reservations.map(({ hostname, ip, deleted }) => [hostname, deleted ? `${ip} deleted` : ip]),
    ),
  );

/** The addresses that a status shows on one subnet, by hostname. */
export const shownOn = ({ status }, subnetName = 'ctlplane') =>
  Object.fromEntries(
    Object.entries(status?.hosts ?? {}).flatMap(([hostname, { ipaddresses }]) =>
      ipaddresses[subnetName] ? [[hostname, ipaddresses[subnetName]]] : [],
    ),
  );

export const macsOf = ({ status }) =>
  Object.fromEntries(
    Object.entries(status.hosts).map(([hostname, host]) => [hostname, host.ovnBridgeMacAdresses]),
  );

export function demandOf(...consumers) {
  const [clients, controlPlanes, vmSets, baremetalSets, ipSets] = [
    Client,
    ControlPlane,
    VmSet,
    BaremetalSet,
    IpSet,
  ].map((kind) => consumers.filter(kind.is));
  return resolveDemand(
    claimsOf({
      clients,
      controlPlanes,
      vmSets,
      baremetalSets,
      ipSets,
      markers: consumers.filter(ConfigMap.is),
    }),
    consumers.filter(Net.is),
  );
}
