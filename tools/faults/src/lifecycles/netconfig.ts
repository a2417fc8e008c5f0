import { BaremetalSet, IpSet, NetAttachment, NetConfig } from '@plinth/api-director';
import { NetworkAttachmentDefinition, NodePolicy } from '@plinth/api-node-network';
import { hostRequest, ipSet, netConfig, networks, SUBNETS } from '@plinth/lab-workloads';
import { put, remove, setSpec, type Lifecycle, toggle } from './lifecycle';

const PINS = { reservations: { 'control-0': { ipReservations: { ctlplane: '10.1.200.1' } } } };

const computes = (count: number) => put((namespace) => hostRequest(namespace, 'Compute', count, 2));

export const netconfig: Lifecycle = {
  app: 'netconfig',
  awaited: [NetConfig, IpSet],
  phases: {
    create: [
      put((namespace) => [
        netConfig(namespace, 2, { ...PINS, preserveReservations: false }),
        ipSet(namespace, 'Control', 3, 2),
        ipSet(namespace, 'Ceph', 2, 1),
      ]),
      computes(2),
    ],
    change: [
      computes(5),
      setSpec(NetConfig, 'cloud', { networks: networks(3, 9000), preserveReservations: true }),
      setSpec(IpSet, 'control', { hostCount: 4, networks: SUBNETS.slice(0, 3) }),
    ],
    'scale-down': [
      setSpec(IpSet, 'control', { hostCount: 3, deletedHosts: ['control-1'] }),
      remove(IpSet, 'ceph'),
      computes(3),
    ],
    delete: [
      remove(NetConfig, 'cloud'),
      ...['control', 'ceph'].map((name) => remove(IpSet, name)),
      remove(BaremetalSet, 'compute'),
    ],
  },
  edits: [
    [computes(4), computes(2)],
    toggle(NetConfig, 'cloud', { networks: networks(4, 9000) }, { networks: networks(2) }),
    toggle(NetConfig, 'cloud', { dnsServers: ['192.0.2.53'] }, { dnsServers: null }),
    toggle(IpSet, 'ceph', { networks: SUBNETS.slice(0, 2) }, { networks: SUBNETS.slice(0, 1) }),
    toggle(IpSet, 'control', { networks: ['ctlplane', 'absent'] }, { networks: SUBNETS.slice(0, 2) }),
    toggle(IpSet, 'ceph', { hostCount: 1, deletedHosts: ['ceph-0'] }, { hostCount: 2, deletedHosts: null }),
    [put((namespace) => ipSet(namespace, 'Extra', 5, 2)), remove(IpSet, 'extra')],
  ],
  children: [
    { kind: NetworkAttachmentDefinition, name: /./, patch: { spec: { config: '{}' } } },
    { kind: NetAttachment, name: /./ },
    { kind: NodePolicy, name: /./, patch: { spec: { desiredState: { interfaces: [] } } } },
  ],
};
