import {
  BaremetalSet,
  Client,
  ControlPlane,
  IpSet,
  MacAddress,
  Net,
  NetAttachment,
  NetConfig,
  VmSet,
} from '@plinth/api-director';
import { ConfigMap, PersistentVolumeClaim, Pod, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { until } from '@plinth/lab';
import { suite } from '@plinth/lab/testing';
import { G, HOSTS } from './fixtures';
import { ControlplaneNamespace, startApps } from './setup';
import { ADDRESSES, create, leftByTheOriginal, OWNERS, SERVED_IMAGE } from './legacy';

let ns;
const hostNamespace = () => new ControlplaneNamespace(HOSTS);
const HOSTNAMES = ['controller-0', 'controller-2'];

/** What neither a takeover nor a restore may change. */
async function essentials() {
  const vms = await ns.list(VirtualMachine);
  const generated = await Promise.all(
    ['osp-controlplane-ssh-keys', 'tripleo-passwords'].map((name) => ns.get(Secret, name)),
  );
  return {
    generated: generated.map(({ metadata, data }) => [metadata.uid, data]),
    vms: vms.map(
      ({
        metadata,
        spec: {
          dataVolumeTemplates,
          template: { spec },
        },
      }) => ({
        uid: metadata.uid,
        dataVolumeTemplates,
        volumes: spec.volumes,
        disks: spec.domain.devices.disks.map(({ name }) => name),
        interfaces: spec.domain.devices.interfaces,
        machine: spec.domain.machine,
      }),
    ),
    disks: await ns.uids(PersistentVolumeClaim),
    pods: await ns.uids(Pod),
    machines: (await hostNamespace().list(BareMetalHost)).map(({ metadata, spec }) => [
      metadata.name,
      metadata.labels[`${G}/osphostname`],
      spec,
    ]),
  };
}

async function expectAllAsBefore(before) {
  const statuses = [];
  for (const owner of OWNERS) statuses.push((await ns.provisioned(...owner)).status);
  await suite.app.idle();
  const hosts = statuses.flatMap((status) =>
    Object.values(status.vipStatus ?? status.vmHosts ?? status.netStatus ?? status.baremetalHosts),
  );
  expect(
    Object.fromEntries(
      hosts.map(({ hostname, ipaddresses }) => [hostname, ipaddresses.ctlplane.replace('/24', '')]),
    ),
  ).toEqual(ADDRESSES);
  expect(await essentials()).toEqual(before);
  expect(await ns.secretText('controller-controller-2-networkdata', 'networkdata')).toContain(
    ADDRESSES['controller-2'],
  );

  const { uid } = (await ns.get(VmSet, 'controller')).metadata;
  for (const { metadata } of await ns.list(VirtualMachine))
    expect(metadata.ownerReferences).toMatchObject([{ uid }]);
}

/** These start the apps. */
export function testTakeover() {
  test('a takeover changes no password, key, hostname or address, and recreates no VM, disk or pod', async () => {
    ns = await leftByTheOriginal();
    await hostNamespace().until(BareMetalHost, 'legacy-b', ({ status }) =>
      expect(status?.provisioning.state).toBe('provisioned'),
    );
    const before = await essentials();
    await startApps();
    await expectAllAsBefore(before);

    expect(before.machines.at(-1)[2].image.url).toBe(SERVED_IMAGE);
    expect(suite.kubevirt.starts).toEqual([]);
    expect((await ns.get(BaremetalSet, 'compute')).metadata.finalizers).toEqual([`baremetalset.${G}`]);
    expect((await ns.get(ConfigMap, 'openstackclient-sh')).data['tripleo-deploy.sh']).toBe('theirs');
    for (const name of ['tripleo-passwords', 'osp-controlplane-ssh-keys', 'osp-director-operator-fencing-sa'])
      expect((await ns.get(Secret, name)).metadata.ownerReferences).toBeUndefined();
  });

  test('nor does a restore without status, UIDs or owners', async () => {
    await Promise.all([suite.app.stop('SIGTERM'), suite.netconfig.stop('SIGTERM')]);
    const kinds = [
      PersistentVolumeClaim,
      Secret,
      ConfigMap,
      Pod,
      VirtualMachine,
      NetworkAttachmentDefinition,
      IpSet,
    ];
    kinds.push(Client, VmSet, BaremetalSet, ControlPlane, Net, MacAddress, NetAttachment, NetConfig);
    const backup = [];
    // Kubernetes puts this one back by itself.
    const savedOf = async (kind) =>
      (await ns.list(kind)).filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt');
    for (const kind of kinds) backup.push(...(await savedOf(kind)).map((object) => [kind, object]));
    for (const [kind, { metadata }] of backup) {
      if (kind.group.endsWith('.org') || kind === NetworkAttachmentDefinition)
        await ns.patch(kind, metadata.name, { metadata: { finalizers: null } });
      await ns.delete(kind, metadata.name);
    }
    for (const kind of kinds) await until(async () => expect(await savedOf(kind)).toEqual([]));

    for (const [, object] of backup) {
      const { name, labels, annotations } = object.metadata;
      await create('velero-server', ns.namespace, {
        ...object,
        metadata: { name, labels, annotations },
        status: undefined,
      });
    }
    for (const hostname of HOSTNAMES) await suite.kubevirt.request(ns.ref(hostname), 'Start');
    const before = await essentials();
    await startApps();
    await expectAllAsBefore(before);
    expect(suite.kubevirt.starts).toHaveLength(HOSTNAMES.length);
  });
}
