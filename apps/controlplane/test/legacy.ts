import { BaremetalSet, Client, ControlPlane, IpSet, Net, VmSet } from '@plinth/api-director';
import {
  ConfigMap,
  controllerReference,
  PersistentVolumeClaim,
  Pod,
  ServiceAccount,
} from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import { baseImage } from '@plinth/lab-stand-ins';
import { suite } from '@plinth/lab/testing';
import {
  baremetalSet,
  client,
  controlPlane,
  G,
  generatedSecrets,
  host,
  HOSTS,
  object,
  role,
  secret,
  vmSet,
} from './fixtures';
import { ControlplaneNamespace } from './setup';

/** Neither the lowest free numbers nor the lowest free addresses, so that nothing comes out right by chance. */
export const ADDRESSES = {
  controlplane: '10.0.0.77',
  'openstackclient-0': '10.0.0.66',
  'controller-0': '10.0.0.55',
  'controller-2': '10.0.0.44',
  'compute-3': '10.0.0.33',
};
export const SERVED_IMAGE = 'http://192.0.2.1:6190/images/guest.qcow2';
export const CLIENT_IMAGE = 'example.org/tripleoclient:16.2';

const REQUEST = { 'ooo-subnetname/ctlplane': 'true', 'osnetconfig-ref': 'cloud' };

const hostsOf = (hostnames, rest = {}) =>
  Object.fromEntries(
    hostnames.map((hostname) => [
      hostname,
      {
        hostname,
        hostRef: hostname,
        ipaddresses: { ctlplane: `${ADDRESSES[hostname]}/24` },
        provisioningState: 'Provisioned',
        ...rest,
      },
    ]),
  );

const labelsOf = ({ metadata: { name, namespace, uid } }, controller) => ({
  [`${G}/name`]: name,
  [`${G}/namespace`]: namespace,
  [`${G}/uid`]: uid,
  [`${G}/controller`]: controller,
});

const childOf = (owner, controller, labels) => ({
  labels: { ...labelsOf(owner, controller), ...labels },
  ownerReferences: [controllerReference(owner)],
});

const withMetadata = (manifest, metadata) => ({
  ...manifest,
  metadata: { ...manifest.metadata, ...metadata },
});

/** Creates an object as `manager` would, with no apply. */
export async function create(manager, namespace, { status, ...manifest }) {
  const api = (suite[manager] ??= suite.lab.connect(manager));
  const kind = new ControlplaneNamespace(namespace).kindOf(manifest);
  const stored = await api.create(kind, withMetadata(manifest, { namespace, ...manifest.metadata }));
  return status ? api.replaceStatus(kind, stored, status) : stored;
}

const vmOf = (set, hostname) => {
  const root = `${hostname}-${set.metadata.uid.slice(0, 4)}`;
  const cloudInitNoCloud = {
    secretRef: { name: 'controller-cloudinit' },
    networkDataSecretRef: { name: `controller-${hostname}-networkdata` },
  };
  const volumes = [
    { name: 'fencingdisk', secret: { secretName: 'osp-director-operator-fencing-kubeconfig' } },
    { name: 'rootdisk', dataVolume: { name: root } },
    { name: 'cloudinitdisk', cloudInitNoCloud },
  ];
  const pvc = {
    accessModes: ['ReadWriteMany'],
    storageClassName: '',
    volumeMode: 'Filesystem',
    resources: { requests: { storage: '20Gi' } },
  };
  const domain = {
    cpu: { cores: 2 },
    resources: { requests: { memory: '4Gi' } },
    machine: { type: 'pc-q35-rhel8.4.0' },
    devices: {
      disks: volumes.map(({ name }) => ({ name, disk: { bus: 'virtio' }, dedicatedIOThread: false })),
      interfaces: [
        {
          name: 'default',
          model: 'virtio',
          masquerade: {},
          macAddress: `02:00:00:00:0${hostname.at(-1)}:00`,
        },
        { name: 'ctlplane', model: 'virtio', bridge: {}, macAddress: `02:00:00:00:0${hostname.at(-1)}:01` },
      ],
    },
  };
  const networks = [
    { name: 'default', pod: {} },
    { name: 'ctlplane', multus: { networkName: 'ctlplane' } },
  ];
  const spec = {
    runStrategy: 'RerunOnFailure',
    dataVolumeTemplates: [
      {
        metadata: { name: root },
        spec: { pvc, source: { pvc: { name: 'base', namespace: set.metadata.namespace } } },
      },
    ],
    template: {
      metadata: { name: hostname, namespace: set.metadata.namespace },
      spec: { hostname, domain, volumes, networks },
    },
  };
  return object(VirtualMachine, hostname, { spec }, childOf(set, 'osp-vmset'));
};

/** A running cloud, as the Go operator leaves it. */
export async function leftByTheOriginal() {
  const ns = await ControlplaneNamespace.empty('legacy');
  const make = (manifest, metadata) => create('manager', ns.namespace, withMetadata(manifest, metadata));
  const provisioningStatus = { state: 'Provisioned', reason: 'All provisioned' };

  const config = await make(ns.netConfig({ preserveReservations: false }));
  const reserved = (vip, ...hostnames) => ({
    addToPredictableIPs: true,
    reservations: hostnames.map((hostname) => ({ hostname, ip: ADDRESSES[hostname], vip, deleted: false })),
  });
  const roleReservations = {
    ControlPlane: reserved(true, 'controlplane'),
    OpenstackClientopenstackclient: reserved(false, 'openstackclient-0'),
    Controller: reserved(false, 'controller-0', 'controller-2'),
    Compute: reserved(false, 'compute-3'),
  };
  const ledger = {
    name: 'Control',
    nameLower: 'ctlplane',
    attachConfiguration: 'main',
    ...config.spec.networks[0].subnets[0].ipv4,
    roleReservations,
  };
  await make(
    object(Net, 'ctlplane', { spec: ledger }),
    childOf(config, 'osp-openstacknetconfig', { 'ooo-subnetname': 'ctlplane' }),
  );

  const plane = await make(
    {
      ...controlPlane({ controller: role('Controller', 2) }, { openStackClientImageURL: CLIENT_IMAGE }),
      status: { vipStatus: hostsOf(['controlplane']), provisioningStatus },
    },
    { labels: REQUEST },
  );
  for (const each of [baseImage({ name: 'base' }), ...generatedSecrets(childOf(plane, 'osp-controlplane'))])
    await make(each);

  const ofPlane = { labels: REQUEST, ownerReferences: [controllerReference(plane)] };
  const set = await make(
    {
      ...vmSet('Controller', 2),
      status: { vmHosts: hostsOf(['controller-0', 'controller-2']), provisioningStatus },
    },
    { ...ofPlane, finalizers: [`openstackvmsets.${G}/virtualmachine`] },
  );
  await make(
    object(IpSet, 'controller', {
      spec: { roleName: 'Controller', hostCount: 2 },
      status: { hosts: hostsOf(['controller-0', 'controller-2'], { provisioningState: undefined }) },
    }),
    childOf(set, 'osp-controlplane', REQUEST),
  );
  await make(object(ServiceAccount, 'osp-director-operator-kubevirtagent'));
  await make(
    { ...secret('osp-director-operator-fencing-sa', {}), type: 'kubernetes.io/service-account-token' },
    {
      ...childOf(set, 'osp-vmset'),
      annotations: { 'kubernetes.io/service-account.name': 'osp-director-operator-kubevirtagent' },
    },
  );
  await make(
    secret('osp-director-operator-fencing-kubeconfig', { kubeconfig: 'insecure-skip-tls-verify: true' }),
  );
  await make(secret('controller-cloudinit', { userdata: '#cloud-config' }, childOf(set, 'osp-vmset')));
  for (const hostname of ['controller-0', 'controller-2']) {
    await make(
      secret(`controller-${hostname}-networkdata`, { networkdata: 'version: 2' }, childOf(set, 'osp-vmset')),
    );
    await make(vmOf(set, hostname));
    await ns.until(VirtualMachine, hostname, ({ status }) => expect(status?.ready).toBe(true));
  }

  const admin = await make(
    {
      ...client(
        { imageURL: CLIENT_IMAGE, cloudName: 'overcloud', deploymentSSHSecret: 'osp-controlplane-ssh-keys' },
        'openstackclient',
      ),
      status: { netStatus: hostsOf(['openstackclient-0']) },
    },
    ofPlane,
  );
  const ofClient = childOf(admin, 'osp-openstackclient');
  await make(
    object(ConfigMap, 'openstackclient-sh', { data: { 'tripleo-deploy.sh': 'theirs', 'init.sh': 'theirs' } }),
    ofClient,
  );
  for (const key of ['hosts', 'cloud-admin', 'kolla-src'])
    await make(
      object(PersistentVolumeClaim, `openstackclient-${key}`, { spec: baseImage({}).spec }),
      ofClient,
    );
  const account = await make(object(ServiceAccount, 'osp-director-operator-openstackclient'));
  await make(
    object(Pod, 'openstackclient', {
      spec: {
        serviceAccountName: account.metadata.name,
        containers: [{ name: 'openstackclient', image: CLIENT_IMAGE }],
      },
    }),
    {
      ...ofClient,
      annotations: {
        'k8s.v1.cni.cncf.io/networks':
          '[{"name": "ctlplane-static", "namespace": "legacy", "ips": ["10.0.0.66/24"]}]',
      },
    },
  );

  const compute = await make(
    {
      ...baremetalSet('legacy', 1),
      status: {
        baremetalHosts: hostsOf(['compute-3'], { hostRef: 'legacy-b', provisioningState: 'provisioned' }),
        provisioningStatus,
      },
    },
    { labels: REQUEST, finalizers: [`baremetalset.${G}-compute`] },
  );
  const labels = labelsOf(compute, 'osp-baremetalset');
  const [userData, networkData] = ['userdata', 'networkdata'].map((part) => ({
    namespace: HOSTS,
    name: `compute-cloudinit-${part}-legacy-b`,
  }));
  for (const { name } of [userData, networkData])
    await make(secret(name, { theirs: 'old' }, { namespace: HOSTS, labels }));
  const consumerRef = { kind: BaremetalSet.kind, ...ns.ref('compute') };
  const image = { url: SERVED_IMAGE, checksum: `${SERVED_IMAGE}.md5sum` };
  await make(host('legacy', 'a'));
  await make(
    host(
      'legacy',
      'b',
      { online: true, consumerRef, image, userData, networkData },
      { ...labels, [`${G}/osphostname`]: 'compute-3' },
    ),
  );
  return ns;
}

export const OWNERS = [
  [ControlPlane, 'overcloud'],
  [VmSet, 'controller'],
  [Client, 'openstackclient'],
  [BaremetalSet, 'compute'],
];
