import { BaremetalSet, Client, ControlPlane, IpSet, Net, NetConfig, VmSet } from '@plinth/api-director';
import { ConfigMap, PersistentVolumeClaim, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { NodePolicy } from '@plinth/api-node-network';
import { parse } from 'yaml';
import { hostNamespace, namespaceWith } from './baremetal';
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
import { ControlplaneNamespace, needsPerson } from './setup';

const METAL = [BaremetalSet, 'compute'];
const VMS = [VmSet, 'controller'];
const PLANE = [ControlPlane, 'overcloud'];
const FREEING = { preserveReservations: false };
const STATE = 'plinth.internal/state';

const pin = (ns, hostname, ctlplane) =>
  ns.setSpec(NetConfig, 'cloud', {
    reservations: { [hostname]: ctlplane ? { ipReservations: { ctlplane } } : null },
  });

/** The control plane address that a new IPSet gets. */
async function nextAddress(ns, name) {
  await ns.put(object(IpSet, name, { spec: { roleName: name, hostCount: 1 } }));
  return (await ns.provisioned(IpSet, name)).status.hosts[`${name}-0`].ipaddresses.ctlplane;
}

const restored = (manifest, metadata) => ({ ...manifest, metadata: { ...manifest.metadata, ...metadata } });
const stamp = (state) => ({ annotations: { [STATE]: JSON.stringify({ uid: 'earlier', ...state }) } });

export function mistakeTests() {
  test.concurrent(
    "a running machine's address is not issued again when its host is pinned elsewhere",
    async () => {
      const { ns, pool, names } = await namespaceWith('ab');
      await ns.put(baremetalSet(pool, 1));
      await ns.provisioned(...METAL);
      await pin(ns, 'compute-0', '10.0.0.5');
      const differing = await ns.reports(
        ...METAL,
        'Error/MachineAddressDiffers',
        names[0],
        '10.0.0.10/24',
        '10.0.0.5/24',
        'readdressed',
      );
      expect(needsPerson(differing)).toBe(true);
      expect((await ns.get(Net, 'ctlplane')).spec.roleReservations.Compute.reservations).toMatchObject([
        { ip: '10.0.0.5', formerIPs: ['10.0.0.10'] },
      ]);
      await ns.setSpec(...METAL, { count: 2 });
      await ns.until(...METAL, ({ status }) =>
        expect(status.baremetalHosts['compute-1']).toMatchObject({
          ctlplaneIP: '10.0.0.11/24',
          provisioningState: 'provisioned',
        }),
      );

      await pin(ns, 'compute-1', '10.0.0.10');
      await ns.reports(
        NetConfig,
        'cloud',
        'Error/IPReservationError',
        'move the machine of compute-0 off it',
      );
      await pin(ns, 'compute-1', undefined);

      await hostNamespace().patch(BareMetalHost, names[0], READDRESSED);
      await ns.provisioned(...METAL);
      await ns.until(Net, 'ctlplane', ({ spec }) => expect(JSON.stringify(spec)).not.toContain('formerIPs'));
      expect(await nextAddress(ns, 'next')).toBe('10.0.0.10/24');
    },
  );

  test.concurrent(
    'a VM whose host was pinned by mistake has its address back once the pin is gone',
    async () => {
      const ns = await ControlplaneNamespace.withPrerequisites(FREEING, vmSet('Controller', 1));
      const before = await ns.provisioned(...VMS);
      await pin(ns, 'controller-0', '10.0.0.5');
      await ns.reports(...VMS, 'Error/MachineAddressDiffers', 'VirtualMachine controller-0 has 10.0.0.10/24');
      expect(await nextAddress(ns, 'next')).toBe('10.0.0.11/24');
      await pin(ns, 'controller-0', undefined);
      expect((await ns.provisioned(...VMS)).status.vmHosts).toEqual(before.status.vmHosts);

      await ns.setSpec(NetConfig, 'cloud', {
        networks: [network('Control', 'ctlplane', 0, {}, { gateway: '10.0.0.1', cidr: '10.0.0.0/25' })],
      });
      await ns.reports(...VMS, 'Error/MachineAddressDiffers', '10.0.0.10/24', '10.0.0.10/25');
    },
  );

  test.concurrent(
    'a new image or key leaves a set ready, and its status says what each host runs',
    async () => {
      const { ns, pool } = await namespaceWith('ab');
      await ns.put(baremetalSet(pool, 1), vmSet('Controller', 1));
      const { sshKeys } = (await ns.provisioned(...METAL)).status.baremetalHosts['compute-0'];
      await ns.provisioned(...VMS);
      const key = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA new';
      await ns.put(secret('new', { authorized_keys: key }));
      const later = 'http://images.example.org/later.qcow2';
      await ns.setSpec(...METAL, { baseImageUrl: later, deploymentSSHSecret: 'new', count: 2 });
      await ns.setSpec(...VMS, { deploymentSSHSecret: 'new', vmCount: 2 });
      // As ssh-keygen -l prints it.
      const newKey = 'SHA256:kmYcvdi2GkPeWxB6XLjrZB8JHsy2Hm8luHMFp9GMvqk';
      expect((await ns.provisioned(...METAL)).status.baremetalHosts).toMatchObject({
        'compute-0': { image: IMAGE, sshKeys },
        'compute-1': { image: later, sshKeys: newKey },
      });
      expect((await ns.provisioned(...VMS)).status.vmHosts).toMatchObject({
        'controller-0': { image: 'base', sshKeys },
        'controller-1': { image: 'base', sshKeys: newKey },
      });
      expect(sshKeys).not.toBe(newKey);
    },
  );

  test.concurrent(
    'orphaned machines and VMs keep running, with their addresses and bridge, and are taken back',
    async () => {
      const { ns, pool, names } = await namespaceWith('ab', FREEING);
      const manifests = [baremetalSet(pool, 1), vmSet('Controller', 1), client()];
      await ns.put(...manifests);
      const consumers = [METAL, VMS, [Client, 'admin']];
      for (const each of consumers) await ns.provisioned(...each);
      const { hosts } = (await ns.get(NetConfig, 'cloud')).status;
      const { spec } = await hostNamespace().get(BareMetalHost, names[0]);
      const vms = await ns.uids(VirtualMachine);

      for (const each of consumers) await ns.orphan(...each);
      expect(await nextAddress(ns, 'next')).toBe('10.0.0.13/24');
      await ns.delete(IpSet, 'next');
      await ns.put(object(IpSet, 'rival', { spec: { roleName: 'Controller', hostCount: 1 } }));
      await ns.reports(IpSet, 'rival', 'Error/', 'ConfigMap plinth.osp-director.openstackvmset.controller');
      await ns.delete(IpSet, 'rival');
      await ns.put(vmSet('Compute', 1, {}, 'rival'));
      await ns.reports(
        VmSet,
        'rival',
        'Error/DuplicateRoleName',
        'orphaned hosts of OpenStackBaremetalSet compute',
      );
      await ns.delete(VmSet, 'rival');
      await ns.gone(VmSet, 'rival');
      expect((await hostNamespace().get(BareMetalHost, names[0])).spec).toEqual(spec);

      await ns.put(baremetalSet(pool, 2), ...manifests.slice(1));
      for (const each of consumers) await ns.provisioned(...each);
      expect((await ns.get(NetConfig, 'cloud')).status.hosts).toMatchObject(hosts);
      expect((await hostNamespace().get(BareMetalHost, names[0])).spec).toEqual(spec);
      expect(await ns.uids(VirtualMachine)).toEqual(vms);

      await ns.delete(...METAL);
      await ns.delete(Client, 'admin');
      await hostNamespace().until(BareMetalHost, names[0], (host) =>
        expect(host.spec.consumerRef).toBeUndefined(),
      );
      await ns.orphan(...VMS);
      await ns.delete(NetConfig, 'cloud');
      const marker = 'plinth.osp-director.openstackvmset.controller';
      await ns.reports(NetConfig, 'cloud', 'Waiting/AddressesInUse', `hosts of ConfigMap ${marker}, which`);
      expect((await ns.get(NodePolicy, `br-${ns.namespace}`)).metadata.deletionTimestamp).toBeUndefined();
      await ns.delete(ConfigMap, marker);
      await ns.gone(NetConfig, 'cloud');
    },
  );

  test.concurrent(
    'orphaned hosts keep their addresses when their set is applied again with typos',
    async () => {
      const ns = await ControlplaneNamespace.withPrerequisites(FREEING, vmSet('Controller', 1));
      await ns.provisioned(...VMS);
      const { hosts } = (await ns.get(NetConfig, 'cloud')).status;
      await ns.orphan(...VMS);
      await ns.put(vmSet('Controler', 1, { networks: ['ctlplain'] }, 'controller'));
      await ns.reports(...VMS, 'Waiting/OSNetNotFound', 'ctlplain');
      expect(await nextAddress(ns, 'next')).toBe('10.0.0.11/24');
      await ns.orphan(...VMS);
      expect(await nextAddress(ns, 'later')).toBe('10.0.0.12/24');
      await ns.put(vmSet('Controller', 1));
      await ns.provisioned(...VMS);
      expect((await ns.get(NetConfig, 'cloud')).status.hosts).toMatchObject(hosts);
    },
  );

  test.concurrent('an orphaned set that has no hosts left holds no role', async () => {
    const ns = await ControlplaneNamespace.withPrerequisites(FREEING, vmSet('Controller', 1));
    await ns.provisioned(...VMS);
    await ns.patch(VirtualMachine, 'controller-0', MARK);
    await ns.setSpec(...VMS, { vmCount: 0 });
    await ns.until(ConfigMap, 'plinth.osp-director.openstackvmset.controller', ({ data }) =>
      expect(data.roles).toBeFalsy(),
    );
    await ns.orphan(...VMS);
    await ns.put(vmSet('Controller', 1, {}, 'successor'));
    await ns.provisioned(VmSet, 'successor');
  });

  test.concurrent('an orphaned control plane keeps its virtual IP, and takes its sets back', async () => {
    const plane = controlPlane({ controller: role('Controller', 1) });
    const ns = await ControlplaneNamespace.withPrerequisites(FREEING, plane);
    const { vipStatus } = (await ns.provisioned(...PLANE)).status;
    const sets = await ns.uids(VmSet);
    await ns.orphan(...PLANE);
    expect(await nextAddress(ns, 'next')).toBe('10.0.0.13/24');
    await ns.put(controlPlane({ ...plane.spec.virtualMachineRoles, spare: role('Spare', 0) }));
    expect((await ns.provisioned(...PLANE)).status.vipStatus).toEqual(vipStatus);
    expect(await ns.uids(VmSet)).toMatchObject(sets);
  });

  test.concurrent('a misspelt role makes no VM, and a dropped network frees no address', async () => {
    const controller = role('Controller', 1, { networks: ['ctlplane', 'tenant'] });
    const ns = await ControlplaneNamespace.withPrerequisites(
      { ...FREEING, networks: [CONTROL, { ...TENANT, vip: true }] },
      controlPlane({ controller }),
    );
    const { vipStatus } = (await ns.provisioned(...PLANE)).status;
    const vms = await ns.uids(VirtualMachine);
    const misspelt = { ...controller, roleName: 'Controler' };
    await expect(ns.put(controlPlane({ controller: misspelt }))).rejects.toThrow(
      'role that has VMs cannot be changed',
    );
    await ns.put(controlPlane({ controler: misspelt }));
    await ns.reports(
      ...PLANE,
      'Waiting/RoleHeldBack',
      'role Controler',
      'OpenStackVMSet controller',
      'delete-host',
    );
    await ns.put(controlPlane({ controller: { ...controller, networks: ['ctlplane'] } }));
    expect((await ns.provisioned(...PLANE)).status.vipStatus).toEqual(vipStatus);
    await ns.reports(...VMS, 'Provisioned/', 'held back', '10.0.2.11/24 on tenant', 'readdressed');
    expect(await ns.uids(VirtualMachine)).toEqual(vms);

    await ns.patch(VirtualMachine, 'controller-0', READDRESSED);
    await ns.until(Net, 'tenant', ({ spec }) => expect(spec.roleReservations).toEqual({}));
  });

  test.concurrent("a machine that was freed by hand does not get its last set's cloud-init", async () => {
    const { ns, pool, names } = await namespaceWith('a');
    const [name] = names;
    await ns.put(restored(baremetalSet(pool, 1), { name: 'theirs' }));
    await ns.provisioned(BaremetalSet, 'theirs');
    await ns.orphan(BaremetalSet, 'theirs');
    await hostNamespace().setSpec(BareMetalHost, name, { consumerRef: null, image: null, online: false });

    const ours = await ControlplaneNamespace.withPrerequisites(
      {},
      secret('own', { authorized_keys: 'ssh-ed25519 AAAAours' }),
    );
    await ours.put(baremetalSet(pool, 1, { deploymentSSHSecret: 'own' }));
    await ours.provisioned(...METAL);
    const { userData, networkData } = (await hostNamespace().get(BareMetalHost, name)).spec;
    expect(networkData.name).toBe(`compute-cloudinit-networkdata-${name}`);
    expect(parse(await hostNamespace().secretText(userData.name, 'userData')).users).toMatchObject([
      { ssh_authorized_keys: ['ssh-ed25519 AAAAours'] },
    ]);
  });

  test.concurrent(
    'restored objects name what they wait for and make nothing, until their stamps are removed',
    async () => {
      const { ns, pool, names } = await namespaceWith('a');
      await ns.put(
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
        await ns.reports(kind, name, 'Waiting/WaitingForRestore', what, STATE);
      expect([
        await ns.names(VirtualMachine),
        await ns.names(VmSet),
        await ns.names(PersistentVolumeClaim),
      ]).toEqual([[], ['lone'], ['base']]);
      expect((await hostNamespace().get(BareMetalHost, names[0])).spec.consumerRef).toBeUndefined();

      for (const [kind, name] of awaited)
        await ns.patch(kind, name, { metadata: { annotations: { [STATE]: null } } });
      for (const [kind, name] of awaited) await ns.provisioned(kind, name);
      expect(addressesIn((await ns.get(VmSet, 'lone')).status.vmHosts)).toHaveProperty('lone-0');
    },
  );

  test.concurrent(
    'a ledger that is lost for good is made again from what the restored machines have',
    async () => {
      const source = await ControlplaneNamespace.withPrerequisites(
        {},
        object(IpSet, 'first', { spec: { roleName: 'First', hostCount: 1 } }),
      );
      await source.provisioned(IpSet, 'first');
      await source.put(vmSet('Controller', 1));
      const { metadata: set, status } = await source.provisioned(...VMS);
      const vm = await source.get(VirtualMachine, 'controller-0');

      const ns = await ControlplaneNamespace.withPrerequisites({});
      const copied = ({ name, labels, annotations }) => ({
        name,
        annotations,
        labels: JSON.parse(JSON.stringify(labels).replaceAll(source.namespace, ns.namespace)),
      });
      await ns.put(restored(vmSet('Controller', 1), copied(set)));
      await ns.reports(...VMS, 'Waiting/WaitingForRestore', 'VirtualMachine controller-0');
      await ns.put(object(IpSet, 'next', { spec: { roleName: 'Next', hostCount: 2 } }));
      await ns.reports(NetConfig, 'cloud', 'Configuring/', 'the machines of OpenStackVMSet controller');
      await ns.put({ ...vm, metadata: copied(vm.metadata), status: undefined });

      expect(addressesIn((await ns.provisioned(IpSet, 'next')).status.hosts)).toEqual({
        'next-0': { ctlplane: '10.0.0.10/24' },
        'next-1': { ctlplane: '10.0.0.12/24' },
      });
      await ns.until(...VMS, (restoredSet) =>
        expect(addressesIn(restoredSet.status.vmHosts)).toEqual(addressesIn(status.vmHosts)),
      );
    },
  );

  test.concurrent("a control plane with Velero's label and no stamp makes no keys", async () => {
    const ns = await ControlplaneNamespace.empty();
    await ns.put(restored(controlPlane({}), { labels: { 'velero.io/restore-name': 'monday' } }));
    await ns.reports(...PLANE, 'Waiting/WaitingForRestore', 'Secret tripleo-passwords');
    expect(await ns.names(Secret)).toEqual([]);
  });
}
