import { BackupRequest, BaremetalSet, VmSet } from '@plinth/api-director';
import { Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { FaultProxy, until } from '@plinth/lab';
import { suite } from '@plinth/lab/testing';
import { parse } from 'yaml';
import {
  addressesIn,
  backup,
  baremetalSet,
  CONTROL,
  G,
  host,
  HOSTS,
  IMAGE,
  INTERNAL,
  KEYS,
  MARK,
  secret,
  vmSet,
} from './fixtures';
import { ControlplaneNamespace, needsPerson, startControlplane } from './setup';

const SET = [BaremetalSet, 'compute'];
export const hostNamespace = () => new ControlplaneNamespace(HOSTS);
const machinesOf = ({ status }) =>
  Object.fromEntries(
    Object.values(status.baremetalHosts).map(({ hostname, hostRef }) => [hostname, hostRef]),
  );
const secretsFor = ({ namespace }) => hostNamespace().names(Secret, { [`${G}/namespace`]: namespace });

/** A namespace, and available hosts in a pool of its name. */
export async function namespaceWith(letters, networks) {
  const ns = await ControlplaneNamespace.withPrerequisites(networks);
  const pool = ns.namespace;
  const names = [...letters].map((letter) => `${pool}-${letter}`);
  await hostNamespace().put(...[...letters].map((letter) => host(pool, letter)));
  for (const name of names) await inState(name, 'available');
  return { ns, pool, names };
}

const inState = (name, state) =>
  hostNamespace().until(BareMetalHost, name, ({ status }) => expect(status?.provisioning.state).toBe(state));

async function expectFree(name, pool) {
  const { metadata, spec } = await hostNamespace().get(BareMetalHost, name);
  expect([metadata.labels, metadata.annotations]).toEqual([{ pool }, undefined]);
  expect({ ...spec, automatedCleaningMode: undefined }).toEqual({ online: false });
}

export function baremetalTests() {
  test.concurrent(
    'a set claims what it can, frees only marked hosts, and frees all when deleted',
    async () => {
      const {
        ns,
        pool,
        names: [a, b],
      } = await namespaceWith('ab');
      await ns.put(baremetalSet(pool, 3));
      await inState(b, 'provisioned');
      await ns.until(...SET, ({ status }) => expect(status.provisioningStatus.readyCount).toBe(2));
      await ns.reports(
        ...SET,
        'Insufficient availability/BaremetalSetScaleUpInsufficientHosts',
        'compute-2',
        HOSTS,
      );
      await hostNamespace().put(host(pool, 'c'));
      const full = await ns.provisioned(...SET);
      expect(machinesOf(full)).toEqual({ 'compute-0': a, 'compute-1': b, 'compute-2': `${pool}-c` });
      expect(full.status.baremetalHosts['compute-1'].ctlplaneIP).toBe('10.0.0.11/24');

      const { metadata, spec } = await hostNamespace().get(BareMetalHost, b);
      expect(metadata.labels).toMatchObject({
        [`${G}/osphostname`]: 'compute-1',
        [`${G}/controller`]: 'osp-baremetalset',
      });
      expect(spec).toMatchObject({
        online: true,
        consumerRef: { kind: 'OpenStackBaremetalSet', ...ns.ref('compute') },
        image: { url: IMAGE, checksum: `${IMAGE}.md5sum` },
        userData: hostNamespace().ref(`compute-cloudinit-userdata-${b}`),
        networkData: hostNamespace().ref(`compute-cloudinit-networkdata-${b}`),
      });
      expect(parse(await hostNamespace().secretText(spec.userData.name, 'userData'))).toMatchObject({
        fqdn: 'compute-1.example.org',
        users: [{ ssh_authorized_keys: KEYS }],
      });

      await ns.setSpec(...SET, { count: 1 });
      await hostNamespace().patch(BareMetalHost, b, MARK);
      const short = await ns.reports(
        ...SET,
        'Insufficient availability/BaremetalSetScaleDownInsufficientAnnotatedHosts',
        'from 2 hosts',
        '1 more',
        'delete-host',
      );
      expect(needsPerson(short)).toBe(true);
      expect(addressesIn(short.status.baremetalHosts)).toEqual({
        ...addressesIn(full.status.baremetalHosts),
        'compute-1': undefined,
      });
      await expectFree(b, pool);
      expect((await secretsFor(ns)).filter((name) => name.endsWith(b))).toEqual([]);

      await ns.delete(...SET);
      await ns.gone(...SET);
      for (const name of [a, `${pool}-c`]) await expectFree(name, pool);
      expect(await secretsFor(ns)).toEqual([]);
    },
  );

  test.concurrent(
    'a new image reaches only a host whose deploy has failed, and a host in error is named',
    async () => {
      const {
        ns,
        pool,
        names: [a, b],
      } = await namespaceWith('ab');
      suite.metal3.hold(hostNamespace().ref(b), 'provisioning');
      await ns.put(baremetalSet(pool, 2));
      await inState(a, 'provisioned');
      await ns.reports(
        ...SET,
        'Provisioning/BaremetalHostProvisioning',
        '1 of 2',
        `${b} (compute-1) is provisioning`,
      );
      await ns.setSpec(...SET, { baseImageUrl: `${IMAGE}.new` });
      await ns.reports(...SET, 'Provisioning/');
      const imageOf = async (name) => (await hostNamespace().get(BareMetalHost, name)).spec.image.url;
      expect([await imageOf(a), await imageOf(b)]).toEqual([IMAGE, IMAGE]);
      suite.metal3.fail(hostNamespace().ref(b), 'the image gives 404');
      await ns.reports(
        ...SET,
        'Error/BaremetalSetProvisioningErrors',
        `check that it can fetch ${IMAGE}.new`,
      );
      suite.metal3.resume(hostNamespace().ref(b));
      await ns.provisioned(...SET);
      expect([await imageOf(a), await imageOf(b)]).toEqual([IMAGE, `${IMAGE}.new`]);

      suite.metal3.fail(hostNamespace().ref(a), 'the BMC does not answer');
      await ns.reports(...SET, 'Error/BaremetalSetProvisioningErrors', a, 'the BMC does not answer');
      suite.metal3.resume(hostNamespace().ref(a));
      await ns.provisioned(...SET);

      await ns.put(backup('Saving'));
      await ns.editWhilePaused([[...SET, { count: 3 }]]);
      expect(Object.keys(machinesOf(await ns.get(...SET)))).toHaveLength(2);
      await ns.delete(BackupRequest, 'backup');
      await ns.reports(...SET, 'Insufficient availability/');
    },
  );

  test.concurrent(
    "a host keeps its user's own cloud-init Secrets, but not vino-bmh's placeholder",
    async () => {
      const { ns, pool } = await namespaceWith('');
      const [userData, networkData] = ['user', 'network'].map((part) =>
        hostNamespace().ref(`${pool}-${part}`),
      );
      await hostNamespace().put(
        secret(userData.name, { userData: 'mine' }),
        secret(networkData.name, { networkData: 'mine' }),
        host(pool, 'a', { userData, networkData }),
        host(pool, 'b', { networkData }, { 'vino.airshipit.org/cr-name': 'vino' }),
      );
      await ns.put(baremetalSet(pool, 2));
      await ns.provisioned(...SET);
      const refs = () =>
        Promise.all(
          ['a', 'b'].map(async (letter) => {
            const { spec } = await hostNamespace().get(BareMetalHost, `${pool}-${letter}`);
            return [spec.userData?.name, spec.networkData?.name];
          }),
        );
      const generated = ['userdata', 'networkdata'].map((part) => `compute-cloudinit-${part}-${pool}-b`);
      expect(await refs()).toEqual([[userData.name, networkData.name], generated]);
      await ns.delete(...SET);
      await ns.gone(...SET);
      expect(await refs()).toEqual([
        [userData.name, networkData.name],
        [undefined, undefined],
      ]);
      expect([
        await hostNamespace().secretText(userData.name, 'userData'),
        await hostNamespace().secretText(networkData.name, 'networkData'),
      ]).toEqual(['mine', 'mine']);
    },
  );

  test.concurrent(
    'a relabelled host stays claimed; a vanished one stops scaling, but not the deletion',
    async () => {
      const {
        ns,
        pool,
        names: [a, b, c],
      } = await namespaceWith('abc');
      await ns.put(baremetalSet(pool, 2));
      await ns.provisioned(...SET);
      const stripped = Object.fromEntries(
        ['name', 'namespace', 'controller', 'uid', 'osphostname'].map((key) => [`${G}/${key}`, null]),
      );
      await hostNamespace().patch(BareMetalHost, b, {
        metadata: { labels: { ...stripped, pool: 'elsewhere' } },
      });
      await hostNamespace().until(BareMetalHost, b, ({ metadata }) =>
        expect(metadata.labels[`${G}/osphostname`]).toBe('compute-1'),
      );

      await hostNamespace().delete(BareMetalHost, a);
      await ns.reports(...SET, 'Error/BaremetalHostNotFound', `${a} (compute-0)`);
      await ns.setSpec(...SET, { count: 3 });
      expect(machinesOf(await ns.reports(...SET, 'Error/BaremetalHostNotFound'))).toEqual({
        'compute-0': a,
        'compute-1': b,
      });
      await expectFree(c, pool);

      await ns.delete(...SET);
      await ns.gone(...SET);
      await expectFree(b, 'elsewhere');
      expect(await secretsFor(ns)).toEqual([]);
    },
  );

  test.concurrent(
    'a set says which Secret, network or role stands in its way, and claims nothing until then',
    async () => {
      const {
        ns,
        pool,
        names: [a],
      } = await namespaceWith('a', { networks: [CONTROL, INTERNAL] });
      await ns.put(vmSet('compute', 1));
      await ns.until(VmSet, 'compute', ({ status }) => expect(status?.vmHosts).toHaveProperty('compute-0'));
      await ns.put(baremetalSet(pool, 3, { networks: ['internal_api'], passwordSecret: 'root' }));
      await ns.reports(...SET, 'Error/DuplicateRoleName', 'OpenStackVMSet compute');
      await ns.setSpec(...SET, { roleName: 'Metal' });
      await ns.reports(...SET, 'Error/OSNetError', 'none of internal_api is on the control plane network');
      await ns.setSpec(...SET, { networks: ['internal_api', 'ctlplane'], count: 1 });
      await ns.reports(...SET, 'Waiting/SecretMissing', 'Secret root');
      await expectFree(a, pool);
      await ns.put(secret('root', { NodeRootPassword: 'secret' }));
      expect(machinesOf(await ns.provisioned(...SET))).toEqual({ 'metal-0': a });
    },
  );
}

export function testRivalProcesses() {
  test('two sets of one name that reach for the same machines at once never share one', async () => {
    await suite.app.stop();
    const { ns, pool, names } = await namespaceWith('abc');
    const namespaces = [ns, await ControlplaneNamespace.withPrerequisites()];
    const proxy = await FaultProxy.start(suite.lab);
    await Promise.all(
      namespaces.map(({ namespace }) =>
        startControlplane({
          server: proxy.url,
          leaseNamespace: namespace,
          args: [`--namespaces=${namespace}`],
        }),
      ),
    );

    // Each claim is held back until both processes have sent one for the first machine, from the same version of it.
    const held = [];
    proxy.intercept = (request, response) =>
      request.method === 'PUT' &&
      request.url.includes('/baremetalhosts/') &&
      held.push([request, response]) > 0;
    for (const each of namespaces) await each.put(baremetalSet(pool, 2));
    await until(() => expect(held.filter(([{ url }]) => url.includes(names[0]))).toHaveLength(2));
    proxy.intercept = undefined;
    for (const [request, response] of held) proxy.forward(request, response);

    const sets = await until(async () => {
      const all = await Promise.all(namespaces.map((each) => each.get(...SET)));
      expect(
        all
          .map(({ status }) => [status.provisioningStatus.readyCount, status.provisioningStatus.state])
          .sort(),
      ).toEqual([
        [1, 'Insufficient availability'],
        [2, 'Provisioned'],
      ]);
      return all;
    });
    const conflicts = suite.lab.audit().filter(({ name, code }) => name === names[0] && code === 409);
    expect(conflicts).not.toEqual([]);
    const claims = sets.flatMap((set) =>
      Object.values(set.status.baremetalHosts)
        .filter(({ hostRef }) => hostRef !== 'unassigned')
        .map((entry) => ({ ...entry, set })),
    );
    expect(claims.map(({ hostRef }) => hostRef).sort()).toEqual(names);
    for (const { hostRef, hostname, ctlplaneIP, set } of claims) {
      const { metadata, spec } = await hostNamespace().get(BareMetalHost, hostRef);
      const data = await hostNamespace().get(Secret, spec.networkData.name);
      expect([spec.consumerRef.namespace, data.metadata.labels[`${G}/namespace`]]).toEqual([
        set.metadata.namespace,
        set.metadata.namespace,
      ]);
      expect(metadata.labels[`${G}/osphostname`]).toBe(hostname);
      expect(atob(data.data.networkData)).toContain(`"${ctlplaneIP.split('/')[0]}"`);
    }
  });
}

export function testWithoutKubeVirt() {
  test('bare metal needs no KubeVirt, and a VMSet goes on once that is installed', async () => {
    await suite.app.stop();
    await suite.lab.kubectl(['delete', 'crd', 'virtualmachines.kubevirt.io']);
    const { ns, pool } = await namespaceWith('a');
    await startControlplane({ leaseNamespace: ns.namespace, args: [`--namespaces=${ns.namespace}`] });
    await ns.put(vmSet('Controller', 1), baremetalSet(pool, 1));
    await ns.reports(VmSet, 'controller', 'Waiting/APINotInstalled', 'virtualmachines.kubevirt.io');
    await ns.provisioned(...SET);
    await suite.lab.install([], [VirtualMachine]);
    await ns.provisioned(VmSet, 'controller');
  });
}
