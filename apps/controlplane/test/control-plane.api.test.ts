import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BackupRequest, Client, ControlPlane, IpSet, NetConfig, VmSet } from '@plinth/api-director';
import { ConfigMap, Event, Namespace, PersistentVolumeClaim, Pod, Secret } from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import { SRIOV_NAMESPACE } from '@plinth/api-node-network';
import { baseImage } from '@plinth/lab-stand-ins';
import { suite, writes } from '@plinth/lab/testing';
import { parse } from 'yaml';
import { baremetalTests, testRivalProcesses, testWithoutKubeVirt } from './baremetal';
import {
  addressesIn,
  backup,
  bridge,
  client,
  CONTROL,
  controlPlane,
  G,
  generatedSecrets,
  INTERNAL,
  MARK,
  object,
  ODD_PASSWORD,
  PASSWORD_FILE,
  passwordFile,
  READDRESSED,
  role,
  secret,
  sshSecret,
  TENANT,
  vmSet,
} from './fixtures';
import {
  ControlplaneNamespace,
  needsPerson,
  startApps,
  startControlplane,
  useControlplaneLab,
} from './setup';
import { mistakeTests } from './mistakes';
import { neighbourTests } from './neighbours';
import { provisionServerTests } from './provision-server';
import { testSamples } from './samples';
import { testTakeover } from './takeover';

const PLANE = [ControlPlane, 'overcloud'];
const SET = [VmSet, 'controller'];
const editRole = (ns, controller) => ns.setSpec(...PLANE, { virtualMachineRoles: { controller } });
const startsIn = ({ namespace }) => suite.kubevirt.starts.filter((key) => key.startsWith(`${namespace}/`));
const nicsOf = (vm) => vm.spec.template.spec.networks.map(({ name }) => name);

function controlPlaneTests() {
  test.concurrent(
    'keys and passwords are made once, outlive the control plane, and are never silently replaced',
    async () => {
      const ns = await ControlplaneNamespace.empty();
      await ns.put(ns.netConfig(), controlPlane({}));
      const { status } = await ns.provisioned(...PLANE);
      expect(status).toMatchObject({
        ospVersion: '16.2',
        vipStatus: {},
        provisioningStatus: { desiredCount: 0, readyCount: 0 },
      });

      const made = await ns.list(Secret);
      const [identity, authorized] = await Promise.all(
        ['identity', 'authorized_keys'].map((key) => ns.secretText('osp-controlplane-ssh-keys', key)),
      );
      const { parameter_defaults: passwords } = parse(
        await ns.secretText('tripleo-passwords', PASSWORD_FILE),
      );
      const keygen = (privateKey, flag) => {
        const file = join(suite.lab.folder, 'identity');
        writeFileSync(file, privateKey, { mode: 0o600 });
        return execFileSync('ssh-keygen', [flag, '-f', file], { encoding: 'utf8' });
      };
      expect(keygen(identity, '-y')).toBe(authorized);
      expect(keygen(identity, '-l')).toMatch(/^4096 .*RSA/);
      expect(keygen(passwords.MigrationSshKey.private_key, '-y')).toBe(passwords.MigrationSshKey.public_key);
      expect(Object.keys(passwords)).toHaveLength(61);
      const visible = JSON.stringify([
        await ns.list(Event),
        await ns.list(ConfigMap),
        status,
        suite.app.output(),
      ]);
      for (const value of [passwords.AdminPassword, identity.split('\n')[3]])
        expect(visible).not.toContain(value);

      await ns.delete(...PLANE);
      await ns.gone(Client, 'openstackclient');
      await ns.put(controlPlane({}));
      await ns.provisioned(...PLANE);
      expect(await ns.list(Secret)).toEqual(made);

      await ns.delete(Secret, 'osp-controlplane-ssh-keys');
      const lost = await ns.reports(
        ...PLANE,
        'Error/GeneratedSecretLost',
        'osp-controlplane-ssh-keys',
        'plinth.internal/secrets-exist',
      );
      expect(needsPerson(lost)).toBe(true);
      expect(await ns.names(Secret)).toEqual(['tripleo-passwords']);
      await ns.patch(...PLANE, { metadata: { annotations: { 'plinth.internal/secrets-exist': null } } });
      await ns.provisioned(...PLANE);
      expect(await ns.secretText('osp-controlplane-ssh-keys', 'identity')).not.toBe(identity);
      expect(await ns.get(Secret, 'tripleo-passwords')).toEqual(made[1]);
    },
  );

  test.concurrent(
    'scale-down takes the marked VM alone, and scaling back gives it its old addresses',
    async () => {
      const networks = ['ctlplane', 'internal_api', 'tenant'];
      const ns = await ControlplaneNamespace.withPrerequisites(
        { networks: [CONTROL, INTERNAL, TENANT] },
        controlPlane({ controller: role('Controller', 3, { networks }) }, { openStackRelease: 'wallaby' }),
      );
      const vips = addressesIn((await ns.provisioned(...PLANE)).status.vipStatus);
      expect(vips).toEqual({
        controlplane: { ctlplane: '10.0.0.10/24', internal_api: '10.0.1.10/24' },
        ovndbs: { internal_api: '10.0.1.11/24' },
        redis: { internal_api: '10.0.1.12/24' },
      });
      const before = addressesIn((await ns.get(...SET)).status.vmHosts);
      const vms = await ns.uids(VirtualMachine);
      const published = (await ns.get(NetConfig, 'cloud')).status.hosts;
      expect(Object.keys(vms)).toEqual(['controller-0', 'controller-1', 'controller-2']);
      expect(Object.keys(before['controller-1'])).toEqual(networks);

      await editRole(ns, { roleCount: 2 });
      const advice = [`${G}/delete-host=true`, 'exactly 1', 'controller-1'];
      expect(
        needsPerson(await ns.reports(...SET, 'Waiting/VirtualMachineAnnotationMissmatch', ...advice)),
      ).toBe(true);
      await ns.reports(...PLANE, 'Waiting/OpenStackVMSetInitialize', 'OpenStackVMSet controller', ...advice);
      expect(await ns.uids(VirtualMachine)).toEqual(vms);

      suite.kubevirt.hold(ns.ref('controller-1'), 'deletion');
      await ns.patch(VirtualMachine, 'controller-1', MARK);
      await ns.reports(
        ...PLANE,
        'Deprovisioning/OpenStackVMSetDeprovisioning',
        'controller-1 is being deleted',
      );
      expect(addressesIn((await ns.get(...SET)).status.vmHosts)).toEqual(before);
      suite.kubevirt.resume(ns.ref('controller-1'));
      expect(addressesIn((await ns.provisioned(...PLANE)).status.vipStatus)).toEqual(vips);
      expect(await ns.uids(VirtualMachine)).toEqual({ ...vms, 'controller-1': undefined });
      expect(addressesIn((await ns.get(...SET)).status.vmHosts)).toEqual({
        ...before,
        'controller-1': undefined,
      });
      expect(await ns.get(Secret, 'controller-controller-1-networkdata')).toBeUndefined();
      await ns.until(NetConfig, 'cloud', ({ status }) =>
        expect(status.hosts).toEqual({ ...published, 'controller-1': undefined }),
      );

      await editRole(ns, { roleCount: 3 });
      // The first status of the new generation that says Provisioned must have the third VM behind it.
      await ns.provisioned(...PLANE);
      expect((await ns.get(VirtualMachine, 'controller-1')).status.ready).toBe(true);
      expect(addressesIn((await ns.get(...SET)).status.vmHosts)).toEqual(before);
      expect(parse(await ns.secretText('controller-controller-1-networkdata', 'networkdata'))).toEqual({
        version: 2,
        ethernets: { enp2s0: { addresses: [before['controller-1'].ctlplane], gateway4: '10.0.0.1' } },
      });
    },
  );

  test.concurrent('each missing part is named, and work resumes when it arrives', async () => {
    const ns = await ControlplaneNamespace.empty();
    const plane = controlPlane(
      { controller: role('Controller', 1) },
      { passwordSecret: 'root', caConfigMap: 'ca' },
    );
    await ns.put(...generatedSecrets(), plane);
    await ns.reports(...PLANE, 'Waiting/SecretMissing', 'Secret root', 'ConfigMap ca', 'ctlplane');
    await ns.put(secret('root', { password: 'under another key' }));
    await ns.reports(...PLANE, 'Waiting/ConfigMapMissing', 'ConfigMap ca');
    await ns.put(object(ConfigMap, 'ca', { data: { 'ca.crt': 'certificate' } }));
    await ns.reports(...PLANE, 'Waiting/OSNetNotFound', 'ooo-subnetname=ctlplane');
    await ns.put(ns.netConfig());
    await ns.reports(
      ...PLANE,
      'Error/PasswordSecretError',
      'OpenStackVMSet controller',
      'NodeRootPassword',
      'Secret root',
    );
    await ns.put(secret('root', { NodeRootPassword: ODD_PASSWORD }));
    await ns.reports(...SET, 'Waiting/PersitentVolumeClaimNotFound', 'PersistentVolumeClaim base');
    await ns.put(baseImage({ name: 'base' }, 'Running'));
    await ns.reports(...SET, 'Waiting/PersitentVolumeClaimCreating');
    await ns.reports(...PLANE, 'Waiting/OpenStackVMSetInitialize', 'PersistentVolumeClaim base');
    expect(await ns.names(VirtualMachine)).toEqual([]);
    await ns.put(baseImage({ name: 'base' }));
    await ns.provisioned(...PLANE);
    expect((await ns.get(...SET)).status.baseImageDVReady).toBe(true);
  });

  test.concurrent(
    'a role and the client get what the spec says, and lose what it no longer does',
    async () => {
      const idm = { IdMServer: 'a', IdMAdminUser: 'b', IdMAdminPassword: 'c', IdMRealm: 'd' };
      const controller = role('Controller', 1, {
        isTripleoRole: false,
        ioThreadsPolicy: 'auto',
        networks: ['tenant', 'ctlplane'],
      });
      const ns = await ControlplaneNamespace.withPrerequisites(
        { networks: [CONTROL, TENANT] },
        secret('root', { NodeRootPassword: 'secret' }),
        secret('idm', idm),
        object(ConfigMap, 'ca'),
        controlPlane(
          { controller },
          { passwordSecret: 'root', idmSecret: 'idm', caConfigMap: 'ca', domainName: 'own.example.org' },
        ),
      );
      await ns.provisioned(...PLANE);
      const vm = await ns.get(VirtualMachine, 'controller-0');
      expect((await ns.get(...SET)).spec.isTripleoRole).toBe(false);
      expect(vm.spec.template.spec.domain.ioThreadsPolicy).toBe('auto');
      expect(nicsOf(vm)).toEqual(['default', 'ctlplane', 'tenant']);
      expect(await ns.secretText('controller-cloudinit', 'userdata')).toMatch(
        /own\.example\.org[^]*root:secret/,
      );
      expect(JSON.stringify((await ns.get(Pod, 'openstackclient')).spec)).toMatch(/IPA_SERVER[^]*ca-certs/);

      await ns.setSpec(...PLANE, {
        passwordSecret: null,
        idmSecret: null,
        caConfigMap: null,
        virtualMachineRoles: { controller: { networks: ['ctlplane'], cores: 8 } },
      });
      await ns.provisioned(...PLANE);
      const set = await ns.get(...SET);
      const updated = await ns.get(VirtualMachine, 'controller-0');
      expect(await ns.secretText('controller-cloudinit', 'userdata')).not.toContain('root:');
      expect(JSON.stringify((await ns.get(Pod, 'openstackclient')).spec)).not.toMatch(/IPA_SERVER|ca-certs/);
      expect(Object.keys(set.status.vmHosts['controller-0'].ipaddresses)).toEqual(['ctlplane']);
      expect([updated.metadata.uid, updated.spec.template.spec.domain.cpu, nicsOf(updated)]).toEqual([
        vm.metadata.uid,
        { cores: 8 },
        ['default', 'ctlplane'],
      ]);
      expect(startsIn(ns)).toHaveLength(1);
      await ns.patch(VirtualMachine, 'controller-0', READDRESSED);
      await ns.until(NetConfig, 'cloud', ({ status }) =>
        expect(status.hosts['controller-0'].ipaddresses).not.toHaveProperty('tenant'),
      );
      expect((await ns.get(...SET)).metadata.labels).not.toHaveProperty(['ooo-subnetname/tenant']);
    },
  );

  test.concurrent("a removed role's VMs wait for their marks, and then its VMSet goes", async () => {
    const ns = await ControlplaneNamespace.withPrerequisites(
      {},
      controlPlane({ controller: role('Controller', 1), spare: role('Spare', 0) }),
    );
    expect((await ns.provisioned(...PLANE)).status.provisioningStatus).toMatchObject({
      desiredCount: 2,
      readyCount: 2,
    });
    await ns.setSpec(...PLANE, {
      virtualMachineRoles: { controller: null, spare: { roleName: 'Renamed' } },
    });
    await ns.reports(...PLANE, 'Waiting/', 'OpenStackVMSet controller', 'delete-host');
    await ns.gone(VmSet, 'spare');
    expect(await ns.names(VirtualMachine)).toEqual(['controller-0']);
    await ns.patch(VirtualMachine, 'controller-0', MARK);
    await ns.provisioned(...PLANE);
    expect([await ns.names(VmSet), await ns.names(VirtualMachine)]).toEqual([['renamed'], []]);
  });

  test.concurrent(
    'a missing password is added beside the rest, and a broken file is left alone',
    async () => {
      const broken = `${passwordFile()}  - hunter2: [`;
      const ns = await ControlplaneNamespace.withPrerequisites(
        {},
        secret('tripleo-passwords', { [PASSWORD_FILE]: broken }),
        controlPlane({}),
      );
      const { status } = await ns.reports(...PLANE, 'Error/TripleoPasswordsSecretError', 'not valid YAML');
      expect(JSON.stringify(status)).not.toContain('hunter2');
      expect(await ns.secretText('tripleo-passwords', PASSWORD_FILE)).toBe(broken);

      await ns.put(secret('tripleo-passwords', { [PASSWORD_FILE]: passwordFile(['NovaPassword']) }));
      await ns.provisioned(...PLANE);
      expect(parse(await ns.secretText('tripleo-passwords', PASSWORD_FILE)).parameter_defaults).toEqual({
        ...parse(passwordFile()).parameter_defaults,
        NovaPassword: expect.stringMatching(/^[a-z0-9]{25}$/),
      });
    },
  );

  test.concurrent('a failed first start is retried, and a VM that its peer fences stays off', async () => {
    const ns = await ControlplaneNamespace.withPrerequisites();
    suite.kubevirt.hold(ns.ref('controller-0'), 'start');
    await ns.put(vmSet('Controller', 1));
    await ns.reports(...SET, 'Error/KubevirtError', 'cannot start VirtualMachine controller-0');
    suite.kubevirt.resume(ns.ref('controller-0'));
    await ns.provisioned(...SET);

    const kubeconfig = await ns.secretText('osp-director-operator-fencing-kubeconfig', 'kubeconfig');
    expect(kubeconfig).not.toContain('insecure');
    const file = join(suite.lab.folder, 'fencing');
    writeFileSync(file, kubeconfig);
    const asAgent = (...args) => suite.lab.kubectl([`--kubeconfig=${file}`, ...args]);
    expect(await asAgent('get', 'virtualmachines', '-o', 'name')).toContain('controller-0');
    suite.expectedRefusals.push({ namespace: ns.namespace, verb: 'list', resource: 'secrets' });
    await expect(asAgent('get', 'secrets')).rejects.toThrow('Forbidden');
    const vms = `/apis/subresources.kubevirt.io/v1/namespaces/${ns.namespace}/virtualmachines`;
    await asAgent('replace', '--raw', `${vms}/controller-0/stop`, '-f', '/dev/null');
    const stopped = await ns.reports(
      ...SET,
      'Provisioning/VirtualMachineProvisioning',
      'controller-0 is stopped',
    );
    expect(stopped.status.provisioningStatus.readyCount).toBe(0);
    await ns.setSpec(...SET, { memory: 8 });
    await ns.reports(...SET, 'Provisioning/', 'controller-0 is stopped');
    expect(startsIn(ns)).toHaveLength(1);

    suite.kubevirt.hold(ns.ref('controller-0'), 'deletion');
    await ns.delete(...SET);
    await ns.reports(...SET, 'Deprovisioning/', 'deletion waits', 'controller-0');
    suite.kubevirt.resume(ns.ref('controller-0'));
    await ns.gone(...SET);
    await ns.gone(Secret, 'controller-cloudinit');
    expect(await ns.names(Secret)).toEqual(
      expect.arrayContaining([
        'osp-director-operator-fencing-kubeconfig',
        'osp-director-operator-fencing-sa',
      ]),
    );
  });

  test.concurrent(
    "a clone of a VM is no host, a VM's lost labels come back, and an orphaning delete keeps it",
    async () => {
      const ns = await ControlplaneNamespace.withPrerequisites({}, vmSet('Controller', 1));
      await ns.provisioned(...SET);
      const { metadata, spec } = await ns.get(VirtualMachine, 'controller-0');
      await ns.put(object(VirtualMachine, 'controller-7', { spec }, { labels: metadata.labels }));
      await ns.patch(VirtualMachine, 'controller-0', { metadata: { labels: null } });
      await ns.setSpec(...SET, { cores: 4 });
      expect(Object.keys((await ns.provisioned(...SET)).status.vmHosts)).toEqual(['controller-0']);
      await ns.until(VirtualMachine, 'controller-0', (vm) =>
        expect(vm.metadata.labels).toEqual(metadata.labels),
      );

      const vms = await ns.uids(VirtualMachine);
      await suite.lab.kubectl(['delete', 'osvmset', 'controller', '--cascade=orphan', '-n', ns.namespace]);
      expect(await ns.uids(VirtualMachine)).toEqual({ ...vms, 'controller-0': metadata.uid });
      expect((await ns.get(VirtualMachine, 'controller-0')).metadata.deletionTimestamp).toBeUndefined();
    },
  );

  test.concurrent(
    'a v1beta1 set with flat disk fields works, on a bridge and on SR-IOV, and drops hosts that were never built',
    async () => {
      await ControlplaneNamespace.empty(SRIOV_NAMESPACE);
      const ns = await ControlplaneNamespace.empty();
      const fast = { nodeSriovConfigurationPolicy: { desiredState: { port: 'ens1f0', numVfs: 8 } } };
      const flat = {
        rootDisk: undefined,
        diskSize: 30,
        baseImageVolumeName: 'base',
        storageAccessMode: 'ReadWriteOnce',
        storageClass: '',
      };
      await ns.put(
        ns.netConfig({
          attachConfigurations: { main: bridge('br-flat'), fast },
          networks: [
            CONTROL,
            { ...TENANT, subnets: [{ ...TENANT.subnets[0], attachConfiguration: 'fast' }] },
          ],
        }),
        vmSet('Controller', 3, { ...flat, networks: ['ctlplane', 'tenant'] }),
      );
      await ns.reports(...SET, 'Waiting/DeploymentSecretMissing', 'Secret osp-controlplane-ssh-keys');
      await ns.until(...SET, ({ status }) => expect(Object.keys(status.vmHosts)).toHaveLength(3));
      await ns.setSpec(...SET, { vmCount: 1 });
      await ns.put(sshSecret(), baseImage({ name: 'base' }));
      const { metadata, status } = await ns.provisioned(...SET);
      expect([Object.keys(status.vmHosts), await ns.names(VirtualMachine)]).toEqual([
        ['controller-0'],
        ['controller-0'],
      ]);

      const { spec } = await ns.get(VirtualMachine, 'controller-0');
      expect(spec.dataVolumeTemplates).toEqual([
        {
          metadata: { name: `controller-0-${metadata.uid.slice(0, 4)}` },
          spec: {
            pvc: {
              accessModes: ['ReadWriteOnce'],
              volumeMode: 'Filesystem',
              resources: { requests: { storage: '30Gi' } },
            },
            source: { pvc: ns.ref('base') },
          },
        },
      ]);
      expect(spec.template.spec.evictionStrategy).toBe('None');
      expect(spec.template.spec.domain.devices.interfaces.at(-1)).toEqual({ name: 'tenant', sriov: {} });
      expect(spec.template.spec.networks.at(-1).multus.networkName).toBe('fast-sriov-sriov-network');
    },
  );

  test.concurrent(
    "nobody gets another's role, host or VM, and a second control plane stands back",
    async () => {
      const ns = await ControlplaneNamespace.withPrerequisites(
        {},
        object(IpSet, 'first', { spec: { roleName: 'Taken', hostCount: 1 } }),
        controlPlane({}),
      );
      await ns.provisioned(IpSet, 'first');
      await ns.provisioned(...PLANE);
      await ns.put(
        controlPlane({ controller: role('Controller', 1) }, {}, 'another'),
        vmSet('TAKEN', 1),
        client({}, 'taken'),
      );
      await ns.reports(ControlPlane, 'another', 'Error/DuplicateControlPlane', 'overcloud');
      const set = await ns.reports(VmSet, 'taken', 'Error/DuplicateRoleName', 'OpenStackIPSet first');
      expect([set.metadata.labels, set.status.vmHosts]).toEqual([undefined, {}]);
      // The client's role is its own, but its host would be the IPSet's `taken-0`.
      const { status } = await ns.reports(Client, 'taken', 'Waiting/WaitingOnIPsForHost', 'host taken-0');
      expect(addressesIn(status.netStatus)).toEqual({ 'taken-0': {} });
      await ns.delete(Client, 'taken');

      const theirs = await ns.put(
        object(VirtualMachine, 'taken-0', {
          spec: { runStrategy: 'Halted', template: { spec: { domain: { devices: {} } } } },
        }),
      );
      await ns.delete(IpSet, 'first');
      await ns.reports(
        VmSet,
        'taken',
        'Error/KubevirtError',
        'VirtualMachine taken-0 was made by someone else',
      );
      await ns.delete(VmSet, 'taken');
      await ns.gone(VmSet, 'taken');
      const { metadata, spec } = await ns.get(VirtualMachine, 'taken-0');
      expect([metadata.deletionTimestamp, spec, await ns.names(VmSet)]).toEqual([undefined, theirs.spec, []]);
    },
  );

  test.concurrent(
    'the client pod is replaced once when its image or networks change, and keeps its volumes',
    async () => {
      const ns = await ControlplaneNamespace.withPrerequisites({
        networks: [CONTROL, INTERNAL],
        dnsServers: ['192.0.2.53'],
      });
      await ns.put(
        client({
          cloudName: '$(HOME)',
          deploymentSSHSecret: 'osp-controlplane-ssh-keys',
          idmSecret: 'idm',
          storageClass: '',
        }),
      );
      await ns.reports(Client, 'admin', 'Waiting/IdmSecretMissing', 'Secret idm');
      await ns.setSpec(Client, 'admin', { idmSecret: null });
      await ns.provisioned(Client, 'admin');
      const { spec } = await ns.get(Pod, 'admin');
      const volumes = await ns.uids(PersistentVolumeClaim);
      expect(spec.securityContext).toEqual({ runAsUser: 42401, runAsGroup: 42401 });
      expect(spec).toMatchObject({ dnsPolicy: 'None', dnsConfig: { nameservers: ['192.0.2.53'] } });
      expect(spec.containers[0].image).toBe('registry.redhat.io/rhosp-rhel8/openstack-tripleoclient:16.2');
      expect(spec.containers[0].env).toEqual(
        expect.arrayContaining([
          { name: 'OS_CLOUD', value: '$$(HOME)' },
          { name: 'FQDN', value: 'admin.example.org' },
        ]),
      );
      expect((await ns.get(PersistentVolumeClaim, 'admin-cloud-admin')).spec).not.toHaveProperty(
        'storageClassName',
      );

      await ns.setSpec(Client, 'admin', { imageURL: 'example.org/client:2' });
      await ns.provisioned(Client, 'admin');
      expect((await ns.get(Pod, 'admin')).spec.initContainers[0].image).toBe('example.org/client:2');
      await ns.setSpec(Client, 'admin', { networks: ['internal_api', 'ctlplane'] });
      await ns.provisioned(Client, 'admin');
      expect(
        JSON.parse((await ns.get(Pod, 'admin')).metadata.annotations['k8s.v1.cni.cncf.io/networks']),
      ).toEqual([
        { ...ns.ref('internalapi-static'), ips: ['10.0.1.10/24'] },
        { ...ns.ref('ctlplane-static'), ips: ['10.0.0.10/24'] },
      ]);
      const podWrites = writes().filter(
        ({ namespace, resource }) => namespace === ns.namespace && resource === 'pods',
      );
      expect(podWrites.map(({ verb }) => verb)).toEqual(['create', 'delete', 'create', 'delete', 'create']);
      expect(await ns.uids(PersistentVolumeClaim)).toEqual(volumes);
    },
  );

  test.concurrent(
    'a quiescing backup pauses ready objects, which go on when it is done; then the namespace can be deleted',
    async () => {
      const ns = await ControlplaneNamespace.withPrerequisites(
        {},
        controlPlane({}),
        vmSet('Controller', 1),
        client(),
      );
      const objects = [PLANE, SET, [Client, 'admin']];
      for (const each of objects) await ns.provisioned(...each);
      await ns.put(backup('Quiescing'));
      await ns.editWhilePaused([
        [...PLANE, { openStackRelease: '17.0', additionalServiceVIPs: {} }],
        [...SET, { cores: 4 }],
        [Client, 'admin', { cloudName: 'other' }],
      ]);
      expect((await ns.get(VirtualMachine, 'controller-0')).spec.template.spec.domain.cpu.cores).toBe(2);
      expect((await ns.get(...PLANE)).status.ospVersion).toBe('16.2');
      await ns.delete(BackupRequest, 'backup');
      for (const each of objects) await ns.provisioned(...each);
      expect((await ns.get(VirtualMachine, 'controller-0')).spec.template.spec.domain.cpu.cores).toBe(4);
      expect((await ns.get(...PLANE)).status.ospVersion).toBe('17.0');

      await ns.deleteNamespace();
      await ns.eventually(async () =>
        expect([await ns.names(VmSet), await ns.names(VirtualMachine)]).toEqual([[], []]),
      );
      await ns.gone(Namespace, ns.namespace);
    },
  );
}

function testAtRest() {
  test("other people's pods and Secrets wake nothing, and a restart writes nothing", async () => {
    const ns = await ControlplaneNamespace.withPrerequisites({}, controlPlane({}));
    await ns.provisioned(...PLANE);
    await suite.netconfig.idle();
    await suite.app.idle();
    const passes = () => suite.app.metric('controller_runtime_reconcile_total');
    const before = await passes();
    const labels = { [`${G}/controller`]: 'osp-vmset' };
    await ns.put(
      secret('unrelated', {}),
      object(Pod, 'launcher', { spec: { containers: [{ name: 'a', image: 'a' }] } }, { labels }),
    );
    await suite.app.idle();
    expect(await passes()).toBe(before);

    await suite.app.stop('SIGTERM');
    const written = writes().length;
    suite.app = await startControlplane();
    await suite.app.idle();
    expect(await passes()).toBeGreaterThan(20);
    expect(writes().slice(written)).toEqual([]);
  });
}

// These groups share a cluster and its apps, so their order matters.

useControlplaneLab();

describe('on what the original left', testTakeover);

describe('with both apps running', () => {
  beforeAll(() => (suite.app ? undefined : startApps()));

  // Some samples would claim any free machine, so they come before other tests create theirs.
  describe('samples', testSamples);
  describe('scenarios', () => {
    controlPlaneTests();
    baremetalTests();
    neighbourTests();
    mistakeTests();
    provisionServerTests();
  });
  describe('at rest', testAtRest);
  describe('rival processes', testRivalProcesses);
  describe('without KubeVirt', testWithoutKubeVirt);
});
