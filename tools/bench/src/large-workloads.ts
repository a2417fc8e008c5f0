// Work that is measured at two sizes, or at a stated limit.
import { ControlPlane, IpSet, NetConfig, VmSet } from '@plinth/api-director';
import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { Vino } from '@plinth/api-vino';
import { SimulatedKeystone } from '@plinth/lab-stand-ins';
import * as make from '@plinth/lab-workloads';
import { bridges } from './neighbours';
import { HOME, manyHosts, manyNodes, manyVms, namespace, node, plane, type Workload } from './scenarios';

const ipSets = (size: number) => make.times(size, (index) => make.ipSet(HOME, `Role${index}`, 1, 2));

export const manyIpSets: Workload = {
  app: 'netconfig',
  name: 'ipsets',
  size: 1000,
  title: 'IPSets',
  prerequisites: () => [namespace(HOME), make.netConfig(HOME, 2)],
  request: ipSets,
  awaited: [NetConfig, IpSet],
  neighbours: [bridges],
};

/** The same work, for the last of the objects alone. */
export const oneMore = (workload: Workload, title: string): Workload => ({
  ...workload,
  name: `one-more-of-${workload.name}`,
  title,
  prerequisites: (size) => [...workload.prerequisites(size), ...workload.request(size)],
  request: (size) => workload.request(size + 1).slice(-1),
});

function subnetOf(index: number) {
  const prefix = `10.${index >> 8}.${index % 256}`;
  const ipv4 = { cidr: `${prefix}.0/24`, allocationStart: `${prefix}.1`, allocationEnd: `${prefix}.99` };
  return { name: `s${index}`, attachConfiguration: 'trunk', ipv4 };
}

const networksOf = (subnets: number) =>
  make.times(Math.ceil(subnets / 256), (index) => ({
    name: `Net${index}`,
    nameLower: `net${index}`,
    subnets: make.times(Math.min(256, subnets - index * 256), (offset) => subnetOf(index * 256 + offset)),
  }));

export const manySubnets: Workload = {
  ...manyIpSets,
  name: 'subnets',
  title: 'Subnets',
  prerequisites: () => [namespace(HOME)],
  request: (size) => [make.netConfig(HOME, 0, { networks: networksOf(size) })],
};

function vmSet(index: number): make.Item {
  const spec = {
    roleName: `Role${index}`,
    vmCount: 1,
    cores: 2,
    memory: 4,
    isTripleoRole: true,
    runStrategy: 'Always',
    ctlplaneInterface: 'enp2s0',
    deploymentSSHSecret: 'osp-controlplane-ssh-keys',
    networks: make.SUBNETS.slice(0, 2),
    rootDisk: { diskSize: 20, baseImageVolumeName: 'guest' },
  };
  return make.item(VmSet, { namespace: HOME, name: `role${index}` }, { spec });
}

export const manySets: Workload = {
  ...manyVms,
  name: 'sets',
  size: 200,
  title: 'VMSets',
  request: (size) => make.times(size, vmSet),
  awaited: [ControlPlane, VmSet],
};

export const manyVinos: Workload = {
  ...manyNodes,
  name: 'vinos',
  size: 50,
  title: 'Vinos of 10 hosts',
  prerequisites: (size) => [
    namespace(HOME),
    ...make.vinoTemplates(HOME),
    ...make.times(size, (index) => node(index, `site-${index}`)),
  ],
  request: (size) =>
    make.times(size, (index) => make.vino(HOME, 10, { name: `site-${index}`, octet: 30 + index })),
  awaited: [Vino],
};

const endpointURL = `http://keystone-internal.${HOME}.svc:5000`;

export const manyCatalogObjects: Workload = {
  app: 'keystone',
  name: 'catalog',
  size: 200,
  title: 'KeystoneServices, each with an endpoint',
  async setUp(lab) {
    const keystone = await SimulatedKeystone.start(lab);
    keystone.bootstrap(HOME, 'admin', 'admin-pw-1');
    // The periodic checks follow the clock, and not the work.
    return [`--resolve=${keystone.resolutions([HOME])}`, '--catalog-check-seconds=3600'];
  },
  prerequisites: () => [
    namespace(HOME),
    make.passwords(HOME),
    make.keystoneApi(HOME, {
      externalKeystoneAPI: true,
      override: { service: { public: { endpointURL }, internal: { endpointURL } } },
    }),
  ],
  request: (size) => make.times(size, (index) => make.glance(HOME, `service${index}`)).flat(),
  awaited: [KeystoneService, KeystoneEndpoint],
  neighbours: [bridges],
};

/** Each is measured at its size, and at a tenth of that. */
export const GROWING: readonly Workload[] = [
  { ...manyHosts, size: 4000, title: 'Hosts on 6 networks' },
  manyIpSets,
  manySubnets,
  manySets,
  manyVinos,
  manyCatalogObjects,
];

const passwordFile = (keys: number) =>
  `parameter_defaults:\n${make.times(keys, (index) => ` ${index.toString(36)}: x`).join('\n')}\n`;

export const AT_LIMITS: readonly Workload[] = [
  { ...manyHosts, name: 'most-hosts', size: 4400, title: '4,400 hosts on 6 networks' },
  { ...manySubnets, name: 'most-subnets', size: 6144, title: '6,144 subnets' },
  { ...manyVms, name: 'most-vms', size: 1000, title: 'A VMSet of 1,000 VMs' },
  {
    ...manyNodes,
    name: 'largest-vino',
    size: 200,
    title: 'A Vino of 2,000 hosts',
    request: () => [make.vino(HOME, 10, { isWide: true })],
  },
  ...[16_000, 100_000].map((size) => ({
    ...manyVms,
    name: `passwords-${size}`,
    size,
    title: `A password file of ${size.toLocaleString('en-US')} keys`,
    request: () => [
      make.secret(HOME, 'tripleo-passwords', { 'tripleo-overcloud-passwords.yaml': passwordFile(size) }),
      plane(0),
    ],
    awaited: [NetConfig],
  })),
];
