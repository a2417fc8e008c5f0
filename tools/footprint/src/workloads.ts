import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';

export const CLOUDS = Array.from({ length: 50 }, (_, index) => `cloud-${index}`);
export const HYPERVISORS = Array.from({ length: 50 }, (_, index) => `big-${index}`);
export const HYPERVISOR_LABELS = { 'example.com/hypervisor': 'true' };

export const WORKLOADS: Record<string, string> = {
  netconfig: '1,000 hosts on 3 networks, beside the VMs',
  controlplane: '100 VMs',
  keystone: `${CLOUDS.length} namespaces`,
  placement: `${CLOUDS.length} namespaces`,
  'vino-bmh': `${HYPERVISORS.length} nodes with 10 hosts each`,
};

/** An example with some of its text replaced. */
function example(name: string, edits: Record<string, string> = {}): unknown[] {
  const text = Object.entries(edits).reduce(
    (edited, [from, to]) => {
      if (!edited.includes(from)) throw new Error(`the example ${name} no longer has "${from}"`);
      return edited.replaceAll(from, to);
    },
    readFileSync(`deploy/examples/${name}.yaml`, 'utf8'),
  );
  return [...parseAllDocuments(text)].map((document): unknown => document.toJS());
}

/** The examples, grown to the size of a large cloud. */
export const manifests = (): unknown[] => [
  ...example('netconfig/networks', {
    ...{ '192.0.2.0/24': '10.1.0.0/16', '192.0.2.199': '10.1.9.9', '192.0.2.': '10.1.0.' },
    ...{ '198.51.100.0/24': '10.2.0.0/16', '198.51.100.250': '10.2.9.9', '198.51.100.': '10.2.0.' },
  }),
  {
    apiVersion: 'osp-director.openstack.org/v1beta1',
    kind: 'OpenStackIPSet',
    metadata: { name: 'many', namespace: 'openstack' },
    spec: {
      roleName: 'Many',
      hostCount: 1000,
      networks: ['ctlplane', 'internal_api', 'storage'],
      addToPredictableIPs: true,
    },
  },
  ...example('controlplane/control-plane', { 'roleCount: 3': 'roleCount: 100' }),
  ...example('vino-bmh/network-data'),
  ...example('vino-bmh/vino', {
    'count: 2': 'count: 10',
    '10.23.0.250': '10.23.7.250',
    '10.23.1.0': '10.23.8.0',
    '10.23.1.255': '10.23.15.255',
    '/22': '/20',
  }),
  ...CLOUDS.flatMap((namespace) =>
    ['keystone/keystone', 'placement/control-plane'].flatMap((name) =>
      example(name, { 'namespace: openstack': `namespace: ${namespace}` }),
    ),
  ),
];
