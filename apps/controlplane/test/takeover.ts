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
import { G, HOSTS } from './fixtures';
import { Stage, startApps, world } from './harness';
import { ADDRESSES, create, leftByTheOriginal, OWNERS, SERVED_IMAGE } from './legacy';

let stage;
const rack = () => new Stage(HOSTS);
const HOSTNAMES = ['controller-0', 'controller-2'];

/** What neither a takeover nor a restore may change. */
async function essentials() {
  const vms = await stage.list(VirtualMachine);
  const generated = await Promise.all(
    ['osp-controlplane-ssh-keys', 'tripleo-passwords'].map((name) => stage.get(Secret, name)),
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
    disks: await stage.uids(PersistentVolumeClaim),
    pods: await stage.uids(Pod),
    machines: (await rack().list(BareMetalHost)).map(({ metadata, spec }) => [
      metadata.name,
      metadata.labels[`${G}/osphostname`],
      spec,
    ]),
  };
}

async function expectAllAsBefore(before) {
  const statuses = [];
  for (const owner of OWNERS) statuses.push((await stage.provisioned(...owner)).status);
  await world.app.idle();
  const hosts = statuses.flatMap((status) =>
    Object.values(status.vipStatus ?? status.vmHosts ?? status.netStatus ?? status.baremetalHosts),
  );
  expect(
    Object.fromEntries(
      hosts.map(({ hostname, ipaddresses }) => [hostname, ipaddresses.ctlplane.replace('/24', '')]),
    ),
  ).toEqual(ADDRESSES);
  expect(await essentials()).toEqual(before);
  expect(await stage.secretText('controller-controller-2-networkdata', 'networkdata')).toContain(
    ADDRESSES['controller-2'],
  );

  const { uid } = (await stage.get(VmSet, 'controller')).metadata;
  for (const { metadata } of await stage.list(VirtualMachine))
    expect(metadata.ownerReferences).toMatchObject([{ uid }]);
}

/** These start the apps. */
export function testTakeover() {
  test('a takeover changes no password, key, hostname or address, and recreates no VM, disk or pod', async () => {
    stage = await leftByTheOriginal();
    await rack().until(BareMetalHost, 'legacy-b', ({ status }) =>
      expect(status?.provisioning.state).toBe('provisioned'),
    );
    const before = await essentials();
    await startApps();
    await expectAllAsBefore(before);

    expect(before.machines.at(-1)[2].image.url).toBe(SERVED_IMAGE);
    expect(world.kubevirt.starts).toEqual([]);
    expect((await stage.get(BaremetalSet, 'compute')).metadata.finalizers).toEqual([`baremetalset.${G}`]);
    expect((await stage.get(ConfigMap, 'openstackclient-sh')).data['tripleo-deploy.sh']).toBe('theirs');
    for (const name of ['tripleo-passwords', 'osp-controlplane-ssh-keys', 'osp-director-operator-fencing-sa'])
      expect((await stage.get(Secret, name)).metadata.ownerReferences).toBeUndefined();
  });

  test('nor does a restore without status, UIDs or owners', async () => {
    await Promise.all([world.app.stop('SIGTERM'), world.netconfig.stop('SIGTERM')]);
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
      (await stage.list(kind)).filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt');
    for (const kind of kinds) backup.push(...(await savedOf(kind)).map((object) => [kind, object]));
    for (const [kind, { metadata }] of backup) {
      if (kind.group.endsWith('.org') || kind === NetworkAttachmentDefinition)
        await stage.patch(kind, metadata.name, { metadata: { finalizers: null } });
      await stage.delete(kind, metadata.name);
    }
    for (const kind of kinds) await until(async () => expect(await savedOf(kind)).toEqual([]));

    for (const [, object] of backup) {
      const { name, labels, annotations } = object.metadata;
      await create('velero-server', stage.namespace, {
        ...object,
        metadata: { name, labels, annotations },
        status: undefined,
      });
    }
    for (const hostname of HOSTNAMES) await world.kubevirt.request(stage.ref(hostname), 'Start');
    const before = await essentials();
    await startApps();
    await expectAllAsBefore(before);
    expect(world.kubevirt.starts).toHaveLength(HOSTNAMES.length);
  });
}
