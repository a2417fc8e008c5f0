import { KeystoneApi } from '@plinth/api-keystone';
import {
  complete,
  ConfigMap,
  controllerReference,
  Deployment,
  Secret,
  secretData,
} from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase } from '@plinth/api-openstack';
import { timestamp } from '@plinth/conditions';
import { saying } from '@plinth/lab-stand-ins/testing';
import { api, BACKDATED, memcached, object, passwords, ringOf, standalone, valuesOf } from './fixtures';
import { readyStage, stageWith, useLab, world } from './harness';

useLab();

const credentialKeys = (keys) => [keys.data.CredentialKeys0, keys.data.CredentialKeys1];
const rotated = (stage, [staged]) =>
  stage.until(Secret, 'keystone', (keys) => expect(ringOf(keys).at(-1)).toBe(staged));

test('keys are random, and rotate by themselves when they are due, with no change to the Deployment', async () => {
  const stage = await readyStage({ replicas: 0 });
  const first = await stage.get(Secret);
  const deployment = await stage.get(Deployment);
  const bytes = [...ringOf(first), ...credentialKeys(first).map(atob)].map((key) => [
    ...Buffer.from(key, 'base64url'),
  ]);
  expect([bytes.map(({ length }) => length), new Set(bytes.flat()).size > 100]).toEqual([
    Array(7).fill(32),
    true,
  ]);

  const dueAt = Math.ceil(Date.now() / 1000) * 1000 + 1000;
  await stage.patch(Secret, 'keystone', {
    metadata: {
      annotations: { 'keystone.openstack.org/rotatedat': timestamp(new Date(dueAt - 86_400_000)) },
    },
  });
  const [staged, , ...rest] = ringOf(first);
  const second = await rotated(stage, ringOf(first));
  expect(Date.parse(valuesOf(second).Revision)).toBeGreaterThanOrEqual(dueAt);
  expect(ringOf(second).slice(1)).toEqual([...rest, staged]);
  expect(ringOf(first)).not.toContain(ringOf(second)[0]);

  // Years overdue, and asked to grow as well: one rotation, and no key is dropped.
  await stage.patch(KeystoneApi, 'keystone', {
    metadata: { annotations: { 'plinth.internal/paused': 'true' } },
    spec: { fernetMaxActiveKeys: 7 },
  });
  await stage.eventually(async () => expect(await stage.events('Paused')).toHaveLength(1));
  await stage.patch(Secret, 'keystone', BACKDATED);
  await stage.patch(KeystoneApi, 'keystone', { metadata: { annotations: null } });
  await stage.ready();
  await world.app.idle();
  const third = await stage.get(Secret);
  expect([ringOf(third).length, ringOf(third).slice(2)]).toEqual([
    7,
    [...ringOf(second).slice(1), ringOf(second)[0]],
  ]);
  expect([credentialKeys(third), (await stage.get(Deployment)).metadata.generation]).toEqual([
    credentialKeys(first),
    deployment.metadata.generation,
  ]);
});

test('no rotation happens while a pod has not shown that it holds the staged key', async () => {
  const stage = await readyStage();
  const ring = ringOf(await stage.get(Secret));
  await stage.patch(Secret, 'keystone', BACKDATED);
  await stage.says('ServiceConfigReady', {
    status: 'True',
    ...saying('the next change of keys waits for pod keystone-', 'it has no IP address'),
  });
  expect(ringOf(await stage.get(Secret))).toEqual(ring);
  const due = await world.app.metric('plinth_keystone_key_rotation_due_timestamp_seconds', {
    namespace: stage.namespace,
  });
  expect(due).toBe(Date.parse('2020-01-02T00:00:00Z') / 1000);
  await stage.setSpec({ replicas: 0 });
  await rotated(stage, ring);
});

test('keys go on rotating while another field of the spec is invalid', async () => {
  const stage = await readyStage({ replicas: 0 });
  await stage.setSpec({ defaultConfigOverwrite: { 'keystone.conf': '' } });
  await stage.says('Stalled', saying('would replace a generated file'));
  const ring = ringOf(await stage.get(Secret));
  await stage.patch(Secret, 'keystone', BACKDATED);
  await rotated(stage, ring);
});

test('a lower count drops spare keys at once, and those that valid tokens need only once they have expired', async () => {
  const stage = await readyStage({ replicas: 0, fernetMaxActiveKeys: 7 });
  const [staged, ...rest] = ringOf(await stage.get(Secret));
  const keeps = (count) =>
    stage.until(Secret, 'keystone', (keys) =>
      expect(ringOf(keys)).toEqual([staged, ...rest.slice(1 - count)]),
    );
  await stage.setSpec({ fernetMaxActiveKeys: 3, fernetRotationDays: 7 });
  const { metadata } = await keeps(5);
  const [count, lifetime, until] = metadata.annotations['plinth.internal/keys-in-use'].split('/').map(Number);
  expect([count, lifetime, until * 1000 > Date.now() + 48 * 3_600_000]).toEqual([5, 176_400, true]);
  await stage.patch(Secret, 'keystone', {
    metadata: { annotations: { 'plinth.internal/keys-in-use': '5/176400/1' } },
  });
  await keeps(3);
});

test('the keys outlive the KeystoneAPI, and the next one adopts them unchanged', async () => {
  const stage = await readyStage();
  const keys = await stage.get(Secret);
  await stage.delete(KeystoneApi);
  await stage.gone(Deployment);
  await stage.put(standalone());
  await stage.ready();
  expect(await stage.get(Secret)).toEqual(keys);
});

test('lost keys are not made again until an annotation allows it, and that is good for once', async () => {
  const stage = await readyStage();
  const isStalled = async () => {
    await stage.delete(Secret);
    await stage.says('Stalled', saying('Secret keystone is gone', 'plinth.internal/allow-new-keys=true'));
    expect(await stage.get(Secret)).toBeUndefined();
  };
  await isStalled();
  expect(await stage.events('KeysGenerated')).toEqual([]);
  await stage.patch(KeystoneApi, 'keystone', {
    metadata: { annotations: { 'plinth.internal/allow-new-keys': 'true' } },
  });
  await stage.ready();
  await stage.until(KeystoneApi, 'keystone', ({ metadata }) =>
    expect(Object.keys(metadata.annotations)).toEqual(['plinth.internal/state']),
  );
  expect(await stage.events('KeysGenerated')).toHaveLength(1);
  await isStalled();
});

describe('a restore', () => {
  /** The KeystoneAPI of a cloud on mariadb-operator, and what it cannot do without. */
  async function backup() {
    const stage = await stageWith(passwords(), memcached(), api());
    await stage.ready();
    return {
      saved: await stage.stamped(KeystoneApi, 'keystone', 'ConfigMap', 'MariaDBAccount', 'Secret'),
      keys: await stage.get(Secret),
      record: await stage.get(ConfigMap, 'keystone-release'),
      password: await stage.get(Secret, 'keystone-db-secret'),
      account: await stage.get(MariaDbAccount),
    };
  }
  const made = (stage) =>
    stage.writes().filter(({ resource }) => /^(secrets|mariadb|jobs|deployments)/.test(resource));

  test.concurrent.each([
    ['its stamp', ({ annotations }) => ({ annotations })],
    ["Velero's label", () => ({ labels: { 'velero.io/restore-name': 'first' } })],
  ])(
    'that shows by %s waits for the keys, the record and the account, and makes nothing',
    async (_name, signOf) => {
      const { saved, keys, record, password, account } = await backup();
      const stage = await stageWith(passwords(), memcached());
      await stage.restore({ ...saved, metadata: { name: 'keystone', ...signOf(saved.metadata) } });
      const pending = [account, record, keys, password];
      while (pending.length > 0) {
        const names = pending.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
        await stage.until(KeystoneApi, 'keystone', ({ status }) => {
          expect(status.conditions[0]).toMatchObject({ status: 'False', reason: 'WaitingForRestore' });
          expect(/waits for (.*);/.exec(status.conditions[0].message)[1].split(', ').sort()).toEqual(
            names.sort(),
          );
        });
        expect(made(stage)).toEqual([]);
        await stage.restore(pending.shift());
      }
      await stage.ready();
      expect([
        (await stage.get(Secret)).data,
        (await stage.get(Secret, 'keystone-db-secret')).data,
        (await stage.get(MariaDbAccount)).spec,
      ]).toEqual([keys.data, password.data, account.spec]);
    },
  );

  test.concurrent('that only the record of a schema shows gets no new keys and no new account', async () => {
    const { keys, record } = await backup();
    const stage = await stageWith(passwords(), memcached());
    await stage.restore(record, api());
    await stage.says('Stalled', saying('ConfigMap keystone-release shows that Keystone has a schema'));
    expect([await stage.get(Secret), await stage.list(MariaDbAccount)]).toEqual([undefined, []]);
    await stage.restore(keys);
    await stage.ready();
    expect((await stage.get(Secret)).data).toEqual(keys.data);
  });
});

test.concurrent(
  "a typo in the administrator's name bootstraps nobody until an annotation asks for it",
  async () => {
    const stage = await readyStage();
    const nora = stage.cloud.add('users', { name: 'nora', domain_id: 'default', password: 'hers' });
    await stage.setSpec({ adminUser: 'nora' });
    await stage.says('Stalled', saying('the administrator is admin', 'plinth.internal/adopt-user=nora'));
    expect(nora.password).toBe('hers');
    await stage.annotate(KeystoneApi, 'keystone', { 'plinth.internal/adopt-user': 'nora' });
    await stage.ready();
    expect(nora.password).toBe('admin-pw-1');
  },
);

test.concurrent(
  'typos in the database fields, and an orphaning delete, keep the account and its password',
  async () => {
    const stage = await stageWith(passwords(), memcached(), api());
    await stage.ready();
    const held = async () => [
      (await stage.get(MariaDbDatabase)).metadata.uid,
      (await stage.get(MariaDbDatabase)).metadata.labels,
      (await stage.get(MariaDbAccount)).spec,
      (await stage.get(Secret, 'keystone-db-secret')).data,
      (await stage.get(Secret)).data,
    ];
    const before = await held();
    await stage.setSpec({ databaseInstance: 'opnestack' });
    await stage.says('DBReady', saying('correct spec.databaseInstance'));
    expect(await held()).toEqual(before);
    const spec = { userName: 'nova', secret: 'osp-secret' };
    await stage.put(object(MariaDbAccount, 'nova', { spec }, { labels: { mariaDBDatabaseName: 'nova' } }));
    await stage.setSpec({ databaseInstance: 'openstack', databaseAccount: 'nova' });
    await stage.says('Stalled', saying('MariaDBAccount nova is for the database nova'));
    await stage.setSpec({ databaseAccount: 'keystnoe' });
    await stage.ready();
    await stage.setSpec({ databaseAccount: 'keystone' });
    await stage.ready();
    await stage.orphan(KeystoneApi);
    await stage.put(api());
    const { metadata } = await stage.ready();
    expect(await held()).toEqual(before);
    expect(world.mariadb.users).toContain(`${stage.namespace}/${before[2].userName}`);
    expect((await stage.get(MariaDbAccount)).metadata.ownerReferences).toMatchObject([{ uid: metadata.uid }]);
  },
);

test.concurrent('two clouds with the same passwords show no hash in common', async () => {
  const clouds = await Promise.all([readyStage(), readyStage()]);
  const [one, other] = await Promise.all(clouds.map(async (stage) => (await stage.ready()).status.hash));
  expect(Object.keys(one).sort()).toEqual(['bootstrap', 'dbsync', 'input']);
  expect(Object.keys(one).filter((key) => one[key] === other[key])).toEqual([]);
});

test('a damaged key Secret is named, and left as it is', async () => {
  const stage = await readyStage();
  const damaged = await stage.patch(Secret, 'keystone', { ...BACKDATED, data: { FernetKeys2: null } });
  await stage.says('Stalled', saying('FernetKeys2 of Secret keystone is missing'));
  expect(await stage.get(Secret)).toEqual(damaged);
});

test('started on what the original left, it keeps the keys, warns of weak ones, and the init container goes', async () => {
  const paused = { 'plinth.internal/paused': 'true' };
  const stage = await stageWith(passwords(), memcached(), {
    ...api({ debug: {}, externalEndpoints: [] }),
    metadata: { name: 'keystone', annotations: paused, finalizers: ['KeystoneAPI'] },
  });
  const original = world.lab.connect('manager');
  const metadata = {
    ...stage.ref('keystone'),
    ownerReferences: [controllerReference(await stage.get(KeystoneApi))],
  };
  const names = ['FernetKeys0', 'FernetKeys1', 'CredentialKeys0', 'CredentialKeys1'];
  const keys = Object.fromEntries(
    names.map((name, index) => [name, Buffer.alloc(32, index).toString('base64')]),
  );
  await original.create(Secret, complete(Secret, { metadata, data: secretData(keys) }));
  const labels = { service: 'keystone' };
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const container = (name) => ({
    name,
    image: 'kolla',
    args: ['-c', 'kolla_start'],
    env: [{ name: 'KOLLA_CONFIG_STRATEGY', value: 'COPY_ALWAYS' }],
    securityContext,
  });
  const items = [0, 1].map((index) => ({ key: `FernetKeys${index}`, path: `${index}` }));
  const pod = {
    initContainers: [container('init')],
    containers: [container('keystone-api')],
    volumes: [{ name: 'fernet-keys', secret: { secretName: 'keystone', items } }],
  };
  await original.create(
    Deployment,
    complete(Deployment, {
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    }),
  );
  await stage.eventually(async () => expect((await stage.apiPods())[0]?.status.phase).toBe('Running'));

  // The old pod has no slots for more keys, so there are two until it is gone.
  await stage.patch(KeystoneApi, 'keystone', { metadata: { annotations: null } });
  await stage.says('ExposeServiceReady', saying('has no host yet'));
  expect(valuesOf(await stage.get(Secret))).toEqual(keys);
  await world.lab.kubectl([
    'patch',
    'route',
    'keystone-public',
    '-n',
    stage.namespace,
    '--type=merge',
    '-p',
    '{"spec":{"host":"a.example.org"}}',
  ]);

  const adopted = await stage.until(Secret, 'keystone', (live) => expect(ringOf(live)).toHaveLength(5));
  expect(valuesOf(adopted)).toMatchObject({
    ...keys,
    FernetKeys1: expect.any(String),
    FernetKeys4: keys.FernetKeys1,
  });
  expect([adopted.metadata.ownerReferences, (await stage.ready()).metadata.finalizers]).toEqual([
    undefined,
    ['openstack.org/keystoneapi'],
  ]);
  const { selector, template } = (await stage.get(Deployment)).spec;
  expect([selector.matchLabels, template.spec.initContainers]).toEqual([labels, undefined]);
  expect(JSON.stringify(template)).not.toMatch(/kolla/i);
  expect(await stage.events('WeakKeys')).toMatchObject([{ type: 'Warning', ...saying('CredentialKeys1') }]);
});
