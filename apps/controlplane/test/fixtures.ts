import {
  BackupRequest,
  BaremetalSet,
  Client,
  ControlPlane,
  Net,
  NetConfig,
  VmSet,
} from '@plinth/api-director';
import { BareMetalHost } from '@plinth/api-machines';
import { object, secret } from '@plinth/lab/testing';
import { stringify } from 'yaml';
import { PARAMETERS } from '../src/control-plane/passwords';

export const G = 'osp-director.openstack.org';
export const MARK = { metadata: { annotations: { [`${G}/delete-host`]: 'true' } } };
export const READDRESSED = { metadata: { annotations: { 'plinth.internal/readdressed': 'true' } } };
export const HOSTS = 'openshift-machine-api';
export const IMAGE = 'http://images.example.org/guest.qcow2';
export const PASSWORD_FILE = 'tripleo-overcloud-passwords.yaml';
export const KEYS = [
  'ssh-ed25519 AAAAfirst one@example.org',
  'ssh-ed25519 AAAAsecond two: {{ three }} #four',
];
/** Breaks a pasted YAML scalar, a Jinja template and a shell alike. */
export const ODD_PASSWORD = ` a: "b' #{{ 7*7 }} {% c %}{# \\x7b $(d) é\u2028 `;

export { object, secret };

export const sshSecret = (metadata) =>
  secret(
    'osp-controlplane-ssh-keys',
    { identity: 'private', authorized_keys: `${KEYS.join('\n')}\n`, config: '' },
    metadata,
  );

export const passwordFile = (without = []) =>
  stringify({
    parameter_defaults: Object.fromEntries(
      [...PARAMETERS.keys()]
        .filter((name) => !without.includes(name))
        .sort()
        .map((name) => [name, `old-${name}`]),
    ),
  });

/** With these a control plane makes no RSA keys, which take seconds. */
export const generatedSecrets = (metadata) => [
  sshSecret(metadata),
  secret('tripleo-passwords', { [PASSWORD_FILE]: passwordFile() }, metadata),
];

/** `10.0.<n>.0/24`, issuing from `.10`. */
export const network = (name, subnet, n, rest = {}, ipv4 = {}) => ({
  name,
  nameLower: subnet,
  subnets: [
    {
      name: subnet,
      attachConfiguration: 'main',
      ipv4: {
        cidr: `10.0.${n}.0/24`,
        allocationStart: `10.0.${n}.10`,
        allocationEnd: `10.0.${n}.99`,
        ...ipv4,
      },
    },
  ],
  ...rest,
});

export const CONTROL = network('Control', 'ctlplane', 0, {}, { gateway: '10.0.0.1' });
export const INTERNAL = network('InternalApi', 'internal_api', 1);
export const TENANT = network('Tenant', 'tenant', 2, { vip: false });

export const bridge = (name) => ({
  nodeNetworkConfigurationPolicy: {
    desiredState: {
      interfaces: [{ name, type: 'linux-bridge', state: 'up', bridge: { port: [{ name: 'eth1' }] } }],
    },
  },
});

export const netConfig = (bridgeName, spec = {}) =>
  object(NetConfig, 'cloud', {
    spec: {
      domainName: 'example.org',
      attachConfigurations: { main: bridge(bridgeName) },
      networks: [CONTROL],
      ...spec,
    },
  });

const machine = {
  cores: 2,
  memory: 4,
  networks: ['ctlplane'],
  rootDisk: { diskSize: 20, baseImageVolumeName: 'base' },
};

export const role = (roleName, roleCount, rest = {}) => ({ roleName, roleCount, ...machine, ...rest });

export const controlPlane = (virtualMachineRoles, spec = {}, name = 'overcloud') =>
  object(ControlPlane, name, {
    spec: { virtualMachineRoles, openStackClientNetworks: ['ctlplane'], ...spec },
  });

const deploymentSSHSecret = 'osp-controlplane-ssh-keys';

export const vmSet = (roleName, vmCount, spec = {}, name = roleName.toLowerCase()) =>
  object(VmSet, name, {
    spec: { roleName, vmCount, isTripleoRole: true, deploymentSSHSecret, ...machine, ...spec },
  });

export const client = (spec = {}, name = 'admin') =>
  object(Client, name, { spec: { networks: ['ctlplane'], ...spec } });

/** `Compute`, which claims the hosts labelled with its `pool`. */
export const baremetalSet = (pool, count, spec = {}) =>
  object(BaremetalSet, 'compute', {
    spec: {
      roleName: 'Compute',
      count,
      networks: ['ctlplane'],
      ctlplaneInterface: 'enp1s0',
      baseImageUrl: IMAGE,
      bmhLabelSelector: { pool },
      deploymentSSHSecret,
      ...spec,
    },
  });

export const host = (pool, letter, spec = {}, labels = {}) =>
  object(
    BareMetalHost,
    `${pool}-${letter}`,
    { spec: { online: false, ...spec } },
    { namespace: HOSTS, labels: { pool, ...labels } },
  );

export const backup = (currentState) =>
  object(BackupRequest, 'backup', { spec: {}, status: { currentState } });

/** A Net as netconfig leaves it, for the tests of pure functions. */
export const net = (subnet, spec = {}, metadata = {}) =>
  object(
    Net,
    subnet.replaceAll('_', ''),
    { spec: { cidr: '10.0.0.0/24', vip: true, attachConfiguration: 'main', ...spec } },
    {
      labels: { 'ooo-subnetname': subnet },
      ownerReferences: [{ kind: NetConfig.kind, name: 'cloud', controller: true }],
      ...metadata,
    },
  );

/** The addresses in a status map, by hostname. */
export const addressesIn = (hosts) =>
  Object.fromEntries(Object.entries(hosts).map(([hostname, { ipaddresses }]) => [hostname, ipaddresses]));

/** The inputs of a plan whose `role` has been issued these addresses on `ctlplane`. */
export function issued(role, ips) {
  const entries = Object.entries(ips);
  const reservations = entries.map(([hostname, ip]) => ({ hostname, ip, deleted: false }));
  const hosts = Object.fromEntries(
    entries.map(([hostname, ip]) => [hostname, { ipaddresses: { ctlplane: `${ip}/24` } }]),
  );
  return {
    nets: [net('ctlplane', { roleReservations: { [role]: { reservations } } })],
    configs: [{ ...netConfig('br'), status: { hosts } }],
  };
}
