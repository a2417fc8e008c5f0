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
import { isReady } from '@plinth/conditions';
import { until } from '@plinth/lab';
import { suite } from '@plinth/lab/testing';
import { G, HOSTS, MARK, secret } from './fixtures';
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
    vms: vms.map(({ metadata, spec }) => [metadata.uid, spec.dataVolumeTemplates, spec.template]),
    cloudInit: [...(await ns.list(Secret)), ...(await hostNamespace().list(Secret))]
      .filter(({ metadata }) => /cloudinit|networkdata/.test(metadata.name))
      .map(({ metadata, data }) => [metadata.name, data]),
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

  const { uid } = (await ns.get(VmSet, 'controller')).metadata;
  for (const { metadata } of await ns.list(VirtualMachine))
    expect(metadata.ownerReferences).toMatchObject([{ uid }]);
}

/** These start the apps. */
export function testTakeover() {
  test('a takeover changes no password, key, address, VM template or cloud-init, and recreates no VM, disk or pod', async () => {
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
    expect((await ns.get(ConfigMap, 'openstackclient-sh')).data).toMatchObject({
      'tripleo-deploy.sh': 'theirs',
      'init.sh': 'theirs',
    });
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

  /** What the original would take a consumer's hosts from. */
  const mirrored = (name, hostnames) =>
    ns.until(IpSet, name, (live) => {
      expect([live?.spec.hostCount, Object.keys(live?.status?.hosts ?? {})]).toEqual([
        hostnames.length,
        hostnames,
      ]);
      expect(isReady(live)).toBe(true);
    });

  test("the original's IPSets follow their consumers, and a consumer without one gets one", async () => {
    await ns.patch(VirtualMachine, 'controller-0', MARK);
    await ns.setSpec(ControlPlane, 'overcloud', { virtualMachineRoles: { controller: { roleCount: 1 } } });
    const { metadata, status } = await mirrored('controller', ['controller-2']);
    const owner = (await ns.get(VmSet, 'controller')).metadata.uid;
    expect(status.hosts['controller-2'].ipaddresses).toEqual({ ctlplane: `${ADDRESSES['controller-2']}/24` });
    expect(metadata).toMatchObject({
      ownerReferences: [{ uid: owner, controller: true }],
      labels: { [`${G}/uid`]: owner, 'ooo-subnetname/ctlplane': 'true', 'osnetconfig-ref': 'cloud' },
    });
    expect((await mirrored('compute', ['compute-3'])).status.hosts['compute-3'].hostRef).toBe('legacy-b');
    expect((await mirrored('controlplane', ['controlplane'])).spec.vip).toBe(true);
    expect((await mirrored('openstackclient', ['openstackclient-0'])).spec.roleName).toBe('openstackclient');
  });

  test('a template and cloud-init are replaced once what they follow from changes, and stay ours', async () => {
    const setRole = (controller) =>
      ns.setSpec(ControlPlane, 'overcloud', { virtualMachineRoles: { controller } });
    const hasQueues = (expected) =>
      ns.until(VirtualMachine, 'controller-2', ({ spec: { template } }) =>
        expect([template.spec.domain.devices.blockMultiQueue, template.metadata.name]).toEqual([
          expected,
          undefined,
        ]),
      );
    await setRole({ blockMultiQueue: true });
    await hasQueues(true);
    await setRole({ blockMultiQueue: false });
    await hasQueues(undefined);
    expect(await ns.secretText('controller-cloudinit', 'userdata')).toBe('#cloud-config');

    await ns.put(secret('root', { NodeRootPassword: 'root-pw-1' }));
    await ns.setSpec(ControlPlane, 'overcloud', { passwordSecret: 'root' });
    await ns.eventually(async () =>
      expect(await ns.secretText('controller-cloudinit', 'userdata')).toContain('root-pw-1'),
    );
    await ns.provisioned(ControlPlane, 'overcloud');
  });
}
