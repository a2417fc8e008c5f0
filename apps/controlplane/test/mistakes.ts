import { BaremetalSet, Client, ControlPlane, IpSet, Net, NetConfig, VmSet } from '@plinth/api-director';
import { ConfigMap, PersistentVolumeClaim, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { NodePolicy } from '@plinth/api-node-network';
import { parse } from 'yaml';
import { rack, stageWith } from './baremetal';
import {
  addressesIn,
  baremetalSet,
  client,
  CONTROL,
  controlPlane,
  IMAGE,
  MARK,
  network,
  object,
  READDRESSED,
  role,
  secret,
  TENANT,
  vmSet,
} from './fixtures';
import { needsPerson, Stage, world } from './harness';

const METAL = [BaremetalSet, 'compute'];
const VMS = [VmSet, 'controller'];
const PLANE = [ControlPlane, 'overcloud'];
const FREEING = { preserveReservations: false };
const STATE = 'plinth.internal/state';

const pin = (stage, hostname, ctlplane) =>
  stage.respec(NetConfig, 'cloud', {
    reservations: { [hostname]: ctlplane ? { ipReservations: { ctlplane } } : null },
  });

async function orphan(stage, kind, name) {
  const resource = `${kind.plural}.${kind.group}`;
  await world.lab.kubectl([
    'delete',
    resource,
    name,
    '-n',
    stage.namespace,
    '--cascade=orphan',
    '--wait=false',
  ]);
  await stage.gone(kind, name);
}

/** The control plane address that a new IPSet gets. */
async function nextAddress(stage, name) {
  await stage.put(object(IpSet, name, { spec: { roleName: name, hostCount: 1 } }));
  return (await stage.provisioned(IpSet, name)).status.hosts[`${name}-0`].ipaddresses.ctlplane;
}

const restored = (manifest, metadata) => ({ ...manifest, metadata: { ...manifest.metadata, ...metadata } });
const stamp = (state) => ({ annotations: { [STATE]: JSON.stringify({ uid: 'earlier', ...state }) } });

export function mistakeStories() {
  test.concurrent(
    "a running machine's address is not issued again when its host is pinned elsewhere",
    async () => {
      const { stage, pool, names } = await stageWith('ab');
      await stage.put(baremetalSet(pool, 1));
      await stage.provisioned(...METAL);
      await pin(stage, 'compute-0', '10.0.0.5');
      const differing = await stage.reports(
        ...METAL,
        'Error/MachineAddressDiffers',
        names[0],
        '10.0.0.10/24',
        '10.0.0.5/24',
        'readdressed',
      );
      expect(needsPerson(differing)).toBe(true);
      expect((await stage.get(Net, 'ctlplane')).spec.roleReservations.Compute.reservations).toMatchObject([
        { ip: '10.0.0.5', formerIPs: ['10.0.0.10'] },
      ]);
      await stage.respec(...METAL, { count: 2 });
      await stage.until(...METAL, ({ status }) =>
        expect(status.baremetalHosts['compute-1']).toMatchObject({
          ctlplaneIP: '10.0.0.11/24',
          provisioningState: 'provisioned',
        }),
      );

      await pin(stage, 'compute-1', '10.0.0.10');
      await stage.reports(
        NetConfig,
        'cloud',
        'Error/IPReservationError',
        'move the machine of compute-0 off it',
      );
      await pin(stage, 'compute-1', undefined);

      await rack().patch(BareMetalHost, names[0], READDRESSED);
      await stage.provisioned(...METAL);
      await stage.until(Net, 'ctlplane', ({ spec }) =>
        expect(JSON.stringify(spec)).not.toContain('formerIPs'),
      );
      expect(await nextAddress(stage, 'next')).toBe('10.0.0.10/24');
    },
  );

  test.concurrent(
    'a VM whose host was pinned by mistake has its address back once the pin is gone',
    async () => {
      const stage = await Stage.furnished(FREEING, vmSet('Controller', 1));
      const before = await stage.provisioned(...VMS);
      await pin(stage, 'controller-0', '10.0.0.5');
      await stage.reports(
        ...VMS,
        'Error/MachineAddressDiffers',
        'VirtualMachine controller-0 has 10.0.0.10/24',
      );
      expect(await nextAddress(stage, 'next')).toBe('10.0.0.11/24');
      await pin(stage, 'controller-0', undefined);
      expect((await stage.provisioned(...VMS)).status.vmHosts).toEqual(before.status.vmHosts);

      await stage.respec(NetConfig, 'cloud', {
        networks: [network('Control', 'ctlplane', 0, {}, { gateway: '10.0.0.1', cidr: '10.0.0.0/25' })],
      });
      await stage.reports(...VMS, 'Error/MachineAddressDiffers', '10.0.0.10/24', '10.0.0.10/25');
    },
  );

  test.concurrent(
    'a new image or key leaves a set ready, and its status says what each host runs',
    async () => {
      const { stage, pool } = await stageWith('ab');
      await stage.put(baremetalSet(pool, 1), vmSet('Controller', 1));
      const { sshKeys } = (await stage.provisioned(...METAL)).status.baremetalHosts['compute-0'];
      await stage.provisioned(...VMS);
      const key = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA new';
      await stage.put(secret('new', { authorized_keys: key }));
      const later = 'http://images.example.org/later.qcow2';
      await stage.respec(...METAL, { baseImageUrl: later, deploymentSSHSecret: 'new', count: 2 });
      await stage.respec(...VMS, { deploymentSSHSecret: 'new', vmCount: 2 });
      // As ssh-keygen -l prints it.
      const newKey = 'SHA256:kmYcvdi2GkPeWxB6XLjrZB8JHsy2Hm8luHMFp9GMvqk';
      expect((await stage.provisioned(...METAL)).status.baremetalHosts).toMatchObject({
        'compute-0': { image: IMAGE, sshKeys },
        'compute-1': { image: later, sshKeys: newKey },
      });
      expect((await stage.provisioned(...VMS)).status.vmHosts).toMatchObject({
        'controller-0': { image: 'base', sshKeys },
        'controller-1': { image: 'base', sshKeys: newKey },
      });
      expect(sshKeys).not.toBe(newKey);
    },
  );

  test.concurrent(
    'orphaned machines and VMs keep running, with their addresses and bridge, and are taken back',
    async () => {
      const { stage, pool, names } = await stageWith('ab', FREEING);
      const manifests = [baremetalSet(pool, 1), vmSet('Controller', 1), client()];
      await stage.put(...manifests);
      const consumers = [METAL, VMS, [Client, 'admin']];
      for (const each of consumers) await stage.provisioned(...each);
      const { hosts } = (await stage.get(NetConfig, 'cloud')).status;
      const { spec } = await rack().get(BareMetalHost, names[0]);
      const vms = await stage.uids(VirtualMachine);

      for (const each of consumers) await orphan(stage, ...each);
      expect(await nextAddress(stage, 'next')).toBe('10.0.0.13/24');
      await stage.delete(IpSet, 'next');
      await stage.put(object(IpSet, 'rival', { spec: { roleName: 'Controller', hostCount: 1 } }));
      await stage.reports(
        IpSet,
        'rival',
        'Error/',
        'ConfigMap plinth.osp-director.openstackvmset.controller',
      );
      await stage.delete(IpSet, 'rival');
      await stage.put(vmSet('Compute', 1, {}, 'rival'));
      await stage.reports(
        VmSet,
        'rival',
        'Error/DuplicateRoleName',
        'orphaned hosts of OpenStackBaremetalSet compute',
      );
      await stage.delete(VmSet, 'rival');
      await stage.gone(VmSet, 'rival');
      expect((await rack().get(BareMetalHost, names[0])).spec).toEqual(spec);

      await stage.put(baremetalSet(pool, 2), ...manifests.slice(1));
      for (const each of consumers) await stage.provisioned(...each);
      expect((await stage.get(NetConfig, 'cloud')).status.hosts).toMatchObject(hosts);
      expect((await rack().get(BareMetalHost, names[0])).spec).toEqual(spec);
      expect(await stage.uids(VirtualMachine)).toEqual(vms);

      await stage.delete(...METAL);
      await stage.delete(Client, 'admin');
      await rack().until(BareMetalHost, names[0], (host) => expect(host.spec.consumerRef).toBeUndefined());
      await orphan(stage, ...VMS);
      await stage.delete(NetConfig, 'cloud');
      const marker = 'plinth.osp-director.openstackvmset.controller';
      await stage.reports(
        NetConfig,
        'cloud',
        'Waiting/AddressesInUse',
        `hosts of ConfigMap ${marker}, which`,
      );
      expect(
        (await stage.get(NodePolicy, `br-${stage.namespace}`)).metadata.deletionTimestamp,
      ).toBeUndefined();
      await stage.delete(ConfigMap, marker);
      await stage.gone(NetConfig, 'cloud');
    },
  );

  test.concurrent(
    'orphaned hosts keep their addresses when their set is applied again with typos',
    async () => {
      const stage = await Stage.furnished(FREEING, vmSet('Controller', 1));
      await stage.provisioned(...VMS);
      const { hosts } = (await stage.get(NetConfig, 'cloud')).status;
      await orphan(stage, ...VMS);
      await stage.put(vmSet('Controler', 1, { networks: ['ctlplain'] }, 'controller'));
      await stage.reports(...VMS, 'Waiting/OSNetNotFound', 'ctlplain');
      expect(await nextAddress(stage, 'next')).toBe('10.0.0.11/24');
      await orphan(stage, ...VMS);
      expect(await nextAddress(stage, 'later')).toBe('10.0.0.12/24');
      await stage.put(vmSet('Controller', 1));
      await stage.provisioned(...VMS);
      expect((await stage.get(NetConfig, 'cloud')).status.hosts).toMatchObject(hosts);
    },
  );

  test.concurrent('an orphaned set that has no hosts left holds no role', async () => {
    const stage = await Stage.furnished(FREEING, vmSet('Controller', 1));
    await stage.provisioned(...VMS);
    await stage.patch(VirtualMachine, 'controller-0', MARK);
    await stage.respec(...VMS, { vmCount: 0 });
    await stage.until(ConfigMap, 'plinth.osp-director.openstackvmset.controller', ({ data }) =>
      expect(data.roles).toBeFalsy(),
    );
    await orphan(stage, ...VMS);
    await stage.put(vmSet('Controller', 1, {}, 'successor'));
    await stage.provisioned(VmSet, 'successor');
  });

  test.concurrent('an orphaned control plane keeps its virtual IP, and takes its sets back', async () => {
    const plane = controlPlane({ controller: role('Controller', 1) });
    const stage = await Stage.furnished(FREEING, plane);
    const { vipStatus } = (await stage.provisioned(...PLANE)).status;
    const sets = await stage.uids(VmSet);
    await orphan(stage, ...PLANE);
    expect(await nextAddress(stage, 'next')).toBe('10.0.0.13/24');
    await stage.put(controlPlane({ ...plane.spec.virtualMachineRoles, spare: role('Spare', 0) }));
    expect((await stage.provisioned(...PLANE)).status.vipStatus).toEqual(vipStatus);
    expect(await stage.uids(VmSet)).toMatchObject(sets);
  });

  test.concurrent('a misspelt role makes no VM, and a dropped network frees no address', async () => {
    const controller = role('Controller', 1, { networks: ['ctlplane', 'tenant'] });
    const stage = await Stage.furnished(
      { ...FREEING, networks: [CONTROL, { ...TENANT, vip: true }] },
      controlPlane({ controller }),
    );
    const { vipStatus } = (await stage.provisioned(...PLANE)).status;
    const vms = await stage.uids(VirtualMachine);
    await stage.put(controlPlane({ controller: { ...controller, roleName: 'Controler' } }));
    await stage.reports(
      ...PLANE,
      'Waiting/RoleHeldBack',
      'role Controler',
      'OpenStackVMSet controller',
      'delete-host',
    );
    await stage.put(controlPlane({ controller: { ...controller, networks: ['ctlplane'] } }));
    expect((await stage.provisioned(...PLANE)).status.vipStatus).toEqual(vipStatus);
    await stage.reports(...VMS, 'Provisioned/', 'held back', '10.0.2.11/24 on tenant', 'readdressed');
    expect(await stage.uids(VirtualMachine)).toEqual(vms);

    await stage.patch(VirtualMachine, 'controller-0', READDRESSED);
    await stage.until(Net, 'tenant', ({ spec }) => expect(spec.roleReservations).toEqual({}));
  });

  test.concurrent("a machine that was freed by hand does not get its last set's cloud-init", async () => {
    const { stage, pool, names } = await stageWith('a');
    const [name] = names;
    await stage.put(restored(baremetalSet(pool, 1), { name: 'theirs' }));
    await stage.provisioned(BaremetalSet, 'theirs');
    await orphan(stage, BaremetalSet, 'theirs');
    await rack().respec(BareMetalHost, name, { consumerRef: null, image: null, online: false });

    const ours = await Stage.furnished({}, secret('own', { authorized_keys: 'ssh-ed25519 AAAAours' }));
    await ours.put(baremetalSet(pool, 1, { deploymentSSHSecret: 'own' }));
    await ours.provisioned(...METAL);
    const { userData, networkData } = (await rack().get(BareMetalHost, name)).spec;
    expect(networkData.name).toBe(`compute-cloudinit-networkdata-${name}`);
    expect(parse(await rack().secretText(userData.name, 'userData')).users).toMatchObject([
      { ssh_authorized_keys: ['ssh-ed25519 AAAAours'] },
    ]);
  });

  test.concurrent(
    'restored objects name what they wait for and make nothing, until their stamps are removed',
    async () => {
      const { stage, pool, names } = await stageWith('a');
      await stage.put(
        restored(vmSet('Lone', 1), stamp({ VirtualMachine: ['lone-0'] })),
        restored(baremetalSet(pool, 1), stamp({ BareMetalHost: ['elsewhere'] })),
        restored(client(), stamp({ PersistentVolumeClaim: ['admin-hosts'] })),
        restored(
          controlPlane({ controller: role('Controller', 1) }),
          stamp({ OpenStackVMSet: ['controller'] }),
        ),
      );
      const awaited = [
        [VmSet, 'lone', 'VirtualMachine lone-0'],
        [...METAL, 'BareMetalHost elsewhere'],
        [Client, 'admin', 'PersistentVolumeClaim admin-hosts'],
        [...PLANE, 'OpenStackVMSet controller'],
      ];
      for (const [kind, name, what] of awaited)
        await stage.reports(kind, name, 'Waiting/WaitingForRestore', what, STATE);
      expect([
        await stage.names(VirtualMachine),
        await stage.names(VmSet),
        await stage.names(PersistentVolumeClaim),
      ]).toEqual([[], ['lone'], ['base']]);
      expect((await rack().get(BareMetalHost, names[0])).spec.consumerRef).toBeUndefined();

      for (const [kind, name] of awaited)
        await stage.patch(kind, name, { metadata: { annotations: { [STATE]: null } } });
      for (const [kind, name] of awaited) await stage.provisioned(kind, name);
      expect(addressesIn((await stage.get(VmSet, 'lone')).status.vmHosts)).toHaveProperty('lone-0');
    },
  );

  test.concurrent(
    'a ledger that is lost for good is made again from what the restored machines have',
    async () => {
      const source = await Stage.furnished(
        {},
        object(IpSet, 'first', { spec: { roleName: 'First', hostCount: 1 } }),
      );
      await source.provisioned(IpSet, 'first');
      await source.put(vmSet('Controller', 1));
      const { metadata: set, status } = await source.provisioned(...VMS);
      const vm = await source.get(VirtualMachine, 'controller-0');

      const stage = await Stage.furnished({});
      const copied = ({ name, labels, annotations }) => ({
        name,
        annotations,
        labels: JSON.parse(JSON.stringify(labels).replaceAll(source.namespace, stage.namespace)),
      });
      await stage.put(restored(vmSet('Controller', 1), copied(set)));
      await stage.reports(...VMS, 'Waiting/WaitingForRestore', 'VirtualMachine controller-0');
      await stage.put(object(IpSet, 'next', { spec: { roleName: 'Next', hostCount: 2 } }));
      await stage.reports(NetConfig, 'cloud', 'Configuring/', 'the machines of OpenStackVMSet controller');
      await stage.put({ ...vm, metadata: copied(vm.metadata), status: undefined });

      expect(addressesIn((await stage.provisioned(IpSet, 'next')).status.hosts)).toEqual({
        'next-0': { ctlplane: '10.0.0.10/24' },
        'next-1': { ctlplane: '10.0.0.12/24' },
      });
      await stage.until(...VMS, (restoredSet) =>
        expect(addressesIn(restoredSet.status.vmHosts)).toEqual(addressesIn(status.vmHosts)),
      );
    },
  );

  test.concurrent("a control plane with Velero's label and no stamp makes no keys", async () => {
    const stage = await Stage.empty();
    await stage.put(restored(controlPlane({}), { labels: { 'velero.io/restore-name': 'monday' } }));
    await stage.reports(...PLANE, 'Waiting/WaitingForRestore', 'Secret tripleo-passwords');
    expect(await stage.names(Secret)).toEqual([]);
  });
}
