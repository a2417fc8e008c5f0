import { BackupRequest, BaremetalSet, VmSet } from '@plinth/api-director';
import { Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { FaultProxy, until } from '@plinth/lab';
import { parse } from 'yaml';
import {
  addressesIn,
  backup,
  baremetalSet,
  G,
  host,
  HOSTS,
  IMAGE,
  INTERNAL,
  CONTROL,
  KEYS,
  MARK,
  secret,
  vmSet,
} from './fixtures';
import { needsPerson, Stage, startControlplane, world } from './harness';

const SET = [BaremetalSet, 'compute'];
export const rack = () => new Stage(HOSTS);
const machinesOf = ({ status }) =>
  Object.fromEntries(
    Object.values(status.baremetalHosts).map(({ hostname, hostRef }) => [hostname, hostRef]),
  );
const secretsFor = ({ namespace }) => rack().names(Secret, { [`${G}/namespace`]: namespace });

/** A stage, and available hosts in a pool of its name. */
export async function stageWith(letters, networks) {
  const stage = await Stage.furnished(networks);
  const pool = stage.namespace;
  const names = [...letters].map((letter) => `${pool}-${letter}`);
  await rack().put(...[...letters].map((letter) => host(pool, letter)));
  for (const name of names) await inState(name, 'available');
  return { stage, pool, names };
}

const inState = (name, state) =>
  rack().until(BareMetalHost, name, ({ status }) => expect(status?.provisioning.state).toBe(state));

async function expectFree(name, pool) {
  const { metadata, spec } = await rack().get(BareMetalHost, name);
  expect([metadata.labels, metadata.annotations]).toEqual([{ pool }, undefined]);
  expect({ ...spec, automatedCleaningMode: undefined }).toEqual({ online: false });
}

export function baremetalStories() {
  test.concurrent(
    'a set claims what it can, releases only marked hosts, and releases all when deleted',
    async () => {
      const {
        stage,
        pool,
        names: [a, b],
      } = await stageWith('ab');
      await stage.put(baremetalSet(pool, 3));
      await inState(b, 'provisioned');
      await stage.until(...SET, ({ status }) => expect(status.provisioningStatus.readyCount).toBe(2));
      await stage.reports(
        ...SET,
        'Insufficient availability/BaremetalSetScaleUpInsufficientHosts',
        'compute-2',
        HOSTS,
      );
      await rack().put(host(pool, 'c'));
      const full = await stage.provisioned(...SET);
      expect(machinesOf(full)).toEqual({ 'compute-0': a, 'compute-1': b, 'compute-2': `${pool}-c` });
      expect(full.status.baremetalHosts['compute-1'].ctlplaneIP).toBe('10.0.0.11/24');

      const { metadata, spec } = await rack().get(BareMetalHost, b);
      expect(metadata.labels).toMatchObject({
        [`${G}/osphostname`]: 'compute-1',
        [`${G}/controller`]: 'osp-baremetalset',
      });
      expect(spec).toMatchObject({
        online: true,
        consumerRef: { kind: 'OpenStackBaremetalSet', ...stage.ref('compute') },
        image: { url: IMAGE, checksum: `${IMAGE}.md5sum` },
        userData: rack().ref(`compute-cloudinit-userdata-${b}`),
        networkData: rack().ref(`compute-cloudinit-networkdata-${b}`),
      });
      expect(parse(await rack().secretText(spec.userData.name, 'userData'))).toMatchObject({
        fqdn: 'compute-1.example.org',
        users: [{ ssh_authorized_keys: KEYS }],
      });

      await stage.respec(...SET, { count: 1 });
      await rack().patch(BareMetalHost, b, MARK);
      const short = await stage.reports(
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
      expect((await secretsFor(stage)).filter((name) => name.endsWith(b))).toEqual([]);

      await stage.delete(...SET);
      await stage.gone(...SET);
      for (const name of [a, `${pool}-c`]) await expectFree(name, pool);
      expect(await secretsFor(stage)).toEqual([]);
    },
  );

  test.concurrent(
    'a new image reaches only hosts that are not provisioned yet, and a host in error is named',
    async () => {
      const {
        stage,
        pool,
        names: [a, b],
      } = await stageWith('ab');
      world.metal3.hold(rack().ref(b), 'provisioning');
      await stage.put(baremetalSet(pool, 2));
      await inState(a, 'provisioned');
      await stage.reports(
        ...SET,
        'Provisioning/BaremetalHostProvisioning',
        '1 of 2',
        `${b} (compute-1) is provisioning`,
      );
      await stage.respec(...SET, { baseImageUrl: `${IMAGE}.new` });
      await stage.reports(...SET, 'Provisioning/');
      world.metal3.release(rack().ref(b));
      await stage.provisioned(...SET);
      const images = [a, b].map(async (name) => (await rack().get(BareMetalHost, name)).spec.image.url);
      expect(await Promise.all(images)).toEqual([IMAGE, `${IMAGE}.new`]);

      world.metal3.fail(rack().ref(a), 'the BMC does not answer');
      await stage.reports(...SET, 'Error/BaremetalSetProvisioningErrors', a, 'the BMC does not answer');
      world.metal3.release(rack().ref(a));
      await stage.provisioned(...SET);

      await stage.put(backup('Saving'));
      await stage.editWhilePaused([[...SET, { count: 3 }]]);
      expect(Object.keys(machinesOf(await stage.get(...SET)))).toHaveLength(2);
      await stage.delete(BackupRequest, 'backup');
      await stage.reports(...SET, 'Insufficient availability/');
    },
  );

  test.concurrent(
    "a host keeps its user's own cloud-init Secrets, but not vino-bmh's placeholder",
    async () => {
      const { stage, pool } = await stageWith('');
      const [userData, networkData] = ['user', 'network'].map((part) => rack().ref(`${pool}-${part}`));
      await rack().put(
        secret(userData.name, { userData: 'mine' }),
        secret(networkData.name, { networkData: 'mine' }),
        host(pool, 'a', { userData, networkData }),
        host(pool, 'b', { networkData }, { 'vino.airshipit.org/cr-name': 'vino' }),
      );
      await stage.put(baremetalSet(pool, 2));
      await stage.provisioned(...SET);
      const refs = () =>
        Promise.all(
          ['a', 'b'].map(async (letter) => {
            const { spec } = await rack().get(BareMetalHost, `${pool}-${letter}`);
            return [spec.userData?.name, spec.networkData?.name];
          }),
        );
      const generated = ['userdata', 'networkdata'].map((part) => `compute-cloudinit-${part}-${pool}-b`);
      expect(await refs()).toEqual([[userData.name, networkData.name], generated]);
      await stage.delete(...SET);
      await stage.gone(...SET);
      expect(await refs()).toEqual([
        [userData.name, networkData.name],
        [undefined, undefined],
      ]);
      expect([
        await rack().secretText(userData.name, 'userData'),
        await rack().secretText(networkData.name, 'networkData'),
      ]).toEqual(['mine', 'mine']);
    },
  );

  test.concurrent(
    'a relabelled host stays claimed; a vanished one stops scaling, but not the deletion',
    async () => {
      const {
        stage,
        pool,
        names: [a, b, c],
      } = await stageWith('abc');
      await stage.put(baremetalSet(pool, 2));
      await stage.provisioned(...SET);
      const stripped = Object.fromEntries(
        ['name', 'namespace', 'controller', 'uid', 'osphostname'].map((key) => [`${G}/${key}`, null]),
      );
      await rack().patch(BareMetalHost, b, { metadata: { labels: { ...stripped, pool: 'elsewhere' } } });
      await rack().until(BareMetalHost, b, ({ metadata }) =>
        expect(metadata.labels[`${G}/osphostname`]).toBe('compute-1'),
      );

      await rack().delete(BareMetalHost, a);
      await stage.reports(...SET, 'Error/BaremetalHostNotFound', `${a} (compute-0)`);
      await stage.respec(...SET, { count: 3 });
      expect(machinesOf(await stage.reports(...SET, 'Error/BaremetalHostNotFound'))).toEqual({
        'compute-0': a,
        'compute-1': b,
      });
      await expectFree(c, pool);

      await stage.delete(...SET);
      await stage.gone(...SET);
      await expectFree(b, 'elsewhere');
      expect(await secretsFor(stage)).toEqual([]);
    },
  );

  test.concurrent(
    'a set says which Secret, network or role stands in its way, and claims nothing until then',
    async () => {
      const {
        stage,
        pool,
        names: [a],
      } = await stageWith('a', { networks: [CONTROL, INTERNAL] });
      await stage.put(vmSet('compute', 1));
      await stage.until(VmSet, 'compute', ({ status }) =>
        expect(status?.vmHosts).toHaveProperty('compute-0'),
      );
      await stage.put(baremetalSet(pool, 3, { networks: ['internal_api'], passwordSecret: 'root' }));
      await stage.reports(...SET, 'Error/DuplicateRoleName', 'OpenStackVMSet compute');
      await stage.respec(...SET, { roleName: 'Metal' });
      await stage.reports(...SET, 'Error/OSNetError', 'none of internal_api is on the control plane network');
      await stage.respec(...SET, { networks: ['internal_api', 'ctlplane'], count: 1 });
      await stage.reports(...SET, 'Waiting/SecretMissing', 'Secret root');
      await expectFree(a, pool);
      await stage.put(secret('root', { NodeRootPassword: 'secret' }));
      expect(machinesOf(await stage.provisioned(...SET))).toEqual({ 'metal-0': a });
    },
  );
}

export function testRivalProcesses() {
  test('two sets of one name that reach for the same machines at once never share one', async () => {
    await world.app.stop();
    const { stage, pool, names } = await stageWith('abc');
    const stages = [stage, await Stage.furnished()];
    const proxy = await FaultProxy.start(world.lab);
    await Promise.all(
      stages.map(({ namespace }) =>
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
    for (const each of stages) await each.put(baremetalSet(pool, 2));
    await until(() => expect(held.filter(([{ url }]) => url.includes(names[0]))).toHaveLength(2));
    proxy.intercept = undefined;
    for (const [request, response] of held) proxy.forward(request, response);

    const sets = await until(async () => {
      const all = await Promise.all(stages.map((each) => each.get(...SET)));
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
    const conflicts = world.lab.audit().filter(({ name, code }) => name === names[0] && code === 409);
    expect(conflicts).not.toEqual([]);
    const claims = sets.flatMap((set) =>
      Object.values(set.status.baremetalHosts)
        .filter(({ hostRef }) => hostRef !== 'unassigned')
        .map((entry) => ({ ...entry, set })),
    );
    expect(claims.map(({ hostRef }) => hostRef).sort()).toEqual(names);
    for (const { hostRef, hostname, ctlplaneIP, set } of claims) {
      const { metadata, spec } = await rack().get(BareMetalHost, hostRef);
      const data = await rack().get(Secret, spec.networkData.name);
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
    await world.app.stop();
    await world.lab.kubectl(['delete', 'crd', 'virtualmachines.kubevirt.io']);
    const { stage, pool } = await stageWith('a');
    await startControlplane({ leaseNamespace: stage.namespace, args: [`--namespaces=${stage.namespace}`] });
    await stage.put(vmSet('Controller', 1), baremetalSet(pool, 1));
    await stage.reports(VmSet, 'controller', 'Waiting/APINotInstalled', 'virtualmachines.kubevirt.io');
    await stage.provisioned(...SET);
    await world.lab.install([], [VirtualMachine]);
    await stage.provisioned(VmSet, 'controller');
  });
}
