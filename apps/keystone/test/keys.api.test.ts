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
import { saying, suite } from '@plinth/lab/testing';
import { api, BACKDATED, memcached, object, passwords, ringOf, standalone, valuesOf } from './fixtures';
import { namespaceWith, readyNamespace, useKeystone } from './setup';

useKeystone();

const credentialKeys = (keys) => [keys.data.CredentialKeys0, keys.data.CredentialKeys1];
const rotated = (ns, [staged]) =>
  ns.until(Secret, 'keystone', (keys) => expect(ringOf(keys).at(-1)).toBe(staged));

test.concurrent(
  'keys are random, and rotate by themselves when they are due, with no change to the Deployment',
  async () => {
    const ns = await readyNamespace({ replicas: 0 });
    const first = await ns.get(Secret);
    const deployment = await ns.get(Deployment);
    const bytes = [...ringOf(first), ...credentialKeys(first).map(atob)].map((key) => [
      ...Buffer.from(key, 'base64url'),
    ]);
    expect([bytes.map(({ length }) => length), new Set(bytes.flat()).size > 100]).toEqual([
      Array(7).fill(32),
      true,
    ]);

    const dueAt = Math.ceil(Date.now() / 1000) * 1000 + 1000;
    await ns.patch(Secret, 'keystone', {
      metadata: {
        annotations: { 'keystone.openstack.org/rotatedat': timestamp(new Date(dueAt - 86_400_000)) },
      },
    });
    const [staged, , ...rest] = ringOf(first);
    const second = await rotated(ns, ringOf(first));
    expect(Date.parse(valuesOf(second).Revision)).toBeGreaterThanOrEqual(dueAt);
    expect(ringOf(second).slice(1)).toEqual([...rest, staged]);
    expect(ringOf(first)).not.toContain(ringOf(second)[0]);

    // Years overdue, and asked to grow as well: one rotation, and no key is dropped.
    await ns.patch(KeystoneApi, 'keystone', {
      metadata: { annotations: { 'plinth.internal/paused': 'true' } },
      spec: { fernetMaxActiveKeys: 7 },
    });
    await ns.eventually(async () => expect(await ns.events('Paused')).toHaveLength(1));
    await ns.patch(Secret, 'keystone', BACKDATED);
    await ns.patch(KeystoneApi, 'keystone', { metadata: { annotations: null } });
    await ns.ready();
    await suite.app.idle();
    const third = await ns.get(Secret);
    expect([ringOf(third).length, ringOf(third).slice(2)]).toEqual([
      7,
      [...ringOf(second).slice(1), ringOf(second)[0]],
    ]);
    expect([credentialKeys(third), (await ns.get(Deployment)).metadata.generation]).toEqual([
      credentialKeys(first),
      deployment.metadata.generation,
    ]);
  },
);

test.concurrent('no rotation happens while a pod has not shown that it holds the staged key', async () => {
  const ns = await readyNamespace();
  const ring = ringOf(await ns.get(Secret));
  await ns.patch(Secret, 'keystone', BACKDATED);
  await ns.says('ServiceConfigReady', {
    status: 'True',
    ...saying('the next change of keys waits for pod keystone-', 'it has no IP address'),
  });
  expect(ringOf(await ns.get(Secret))).toEqual(ring);
  const due = await suite.app.metric('plinth_keystone_key_rotation_due_timestamp_seconds', {
    namespace: ns.namespace,
  });
  expect(due).toBe(Date.parse('2020-01-02T00:00:00Z') / 1000);
  await ns.setSpec({ replicas: 0 });
  await rotated(ns, ring);
});

test.concurrent('keys go on rotating while another field of the spec is invalid', async () => {
  const ns = await readyNamespace({ replicas: 0 });
  await ns.setSpec({ defaultConfigOverwrite: { 'keystone.conf': '' } });
  await ns.says('Stalled', saying('would replace a generated file'));
  const ring = ringOf(await ns.get(Secret));
  await ns.patch(Secret, 'keystone', BACKDATED);
  await rotated(ns, ring);
});

test.concurrent(
  'a lower count drops spare keys at once, and those that valid tokens need only once they have expired',
  async () => {
    const ns = await readyNamespace({ replicas: 0, fernetMaxActiveKeys: 7 });
    const [staged, ...rest] = ringOf(await ns.get(Secret));
    const keeps = (count) =>
      ns.until(Secret, 'keystone', (keys) =>
        expect(ringOf(keys)).toEqual([staged, ...rest.slice(1 - count)]),
      );
    await ns.setSpec({ fernetMaxActiveKeys: 3, fernetRotationDays: 7 });
    const { metadata } = await keeps(5);
    const [count, lifetime, until] = metadata.annotations['plinth.internal/keys-in-use']
      .split('/')
      .map(Number);
    expect([count, lifetime, until * 1000 > Date.now() + 48 * 3_600_000]).toEqual([5, 176_400, true]);
    await ns.patch(Secret, 'keystone', {
      metadata: { annotations: { 'plinth.internal/keys-in-use': '5/176400/1' } },
    });
    await keeps(3);
  },
);

test.concurrent('the keys outlive the KeystoneAPI, and the next one adopts them unchanged', async () => {
  const ns = await readyNamespace();
  const keys = await ns.get(Secret);
  await ns.delete(KeystoneApi);
  await ns.gone(Deployment);
  await ns.put(standalone());
  await ns.ready();
  expect(await ns.get(Secret)).toEqual(keys);
});

test.concurrent(
  'lost keys are not made again until an annotation allows it, and that is good for once',
  async () => {
    const ns = await readyNamespace();
    const isStalled = async () => {
      await ns.delete(Secret);
      await ns.says('Stalled', saying('Secret keystone is gone', 'plinth.internal/allow-new-keys=true'));
      expect(await ns.get(Secret)).toBeUndefined();
    };
    await isStalled();
    expect(await ns.events('KeysGenerated')).toEqual([]);
    await ns.patch(KeystoneApi, 'keystone', {
      metadata: { annotations: { 'plinth.internal/allow-new-keys': 'true' } },
    });
    await ns.ready();
    await ns.until(KeystoneApi, 'keystone', ({ metadata }) =>
      expect(Object.keys(metadata.annotations)).toEqual([
        'plinth.internal/added-fields',
        'plinth.internal/state',
      ]),
    );
    expect(await ns.events('KeysGenerated')).toHaveLength(1);
    await isStalled();
  },
);

describe('a restore', () => {
  /** The KeystoneAPI of a cloud on mariadb-operator, and what it cannot do without. */
  async function backup() {
    const ns = await namespaceWith(passwords(), memcached(), api());
    await ns.ready();
    return {
      saved: await ns.stamped(KeystoneApi, 'keystone', 'ConfigMap', 'MariaDBAccount', 'Secret'),
      keys: await ns.get(Secret),
      record: await ns.get(ConfigMap, 'keystone-release'),
      password: await ns.get(Secret, 'keystone-db-secret'),
      account: await ns.get(MariaDbAccount),
    };
  }
  const made = (ns) =>
    ns.writes().filter(({ resource }) => /^(secrets|mariadb|jobs|deployments)/.test(resource));

  test.concurrent.each([
    ['its stamp', ({ annotations }) => ({ annotations })],
    ["Velero's label", () => ({ labels: { 'velero.io/restore-name': 'first' } })],
  ])(
    'that shows by %s waits for the keys, the record and the account, and makes nothing',
    async (_name, signOf) => {
      const { saved, keys, record, password, account } = await backup();
      const ns = await namespaceWith(passwords(), memcached());
      await ns.restore({ ...saved, metadata: { name: 'keystone', ...signOf(saved.metadata) } });
      const pending = [account, record, keys, password];
      while (pending.length > 0) {
        const names = pending.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
        await ns.until(KeystoneApi, 'keystone', ({ status }) => {
          expect(status.conditions[0]).toMatchObject({ status: 'False', reason: 'WaitingForRestore' });
          expect(/waits for (.*);/.exec(status.conditions[0].message)[1].split(', ').sort()).toEqual(
            names.sort(),
          );
        });
        expect(made(ns)).toEqual([]);
        await ns.restore(pending.shift());
      }
      await ns.ready();
      expect([
        (await ns.get(Secret)).data,
        (await ns.get(Secret, 'keystone-db-secret')).data,
        (await ns.get(MariaDbAccount)).spec,
      ]).toEqual([keys.data, password.data, account.spec]);
    },
  );

  test.concurrent('that only the record of a schema shows gets no new keys and no new account', async () => {
    const { keys, record } = await backup();
    const ns = await namespaceWith(passwords(), memcached());
    await ns.restore(record, api());
    await ns.says('Stalled', saying('ConfigMap keystone-release shows that Keystone has a schema'));
    expect([await ns.get(Secret), await ns.list(MariaDbAccount)]).toEqual([undefined, []]);
    await ns.restore(keys);
    await ns.ready();
    expect((await ns.get(Secret)).data).toEqual(keys.data);
  });
});

test.concurrent(
  "a typo in the administrator's name bootstraps nobody until an annotation asks for it",
  async () => {
    const ns = await readyNamespace();
    const nora = ns.cloud.add('users', { name: 'nora', domain_id: 'default', password: 'hers' });
    await ns.setSpec({ adminUser: 'nora' });
    await ns.says('Stalled', saying('the administrator is admin', 'plinth.internal/adopt-user=nora'));
    expect(nora.password).toBe('hers');
    await ns.annotate(KeystoneApi, 'keystone', { 'plinth.internal/adopt-user': 'nora' });
    await ns.ready();
    expect(nora.password).toBe('admin-pw-1');
  },
);

test.concurrent(
  'typos in the database fields, and an orphaning delete, keep the account and its password',
  async () => {
    const ns = await namespaceWith(passwords(), memcached(), api());
    await ns.ready();
    const held = async () => [
      (await ns.get(MariaDbDatabase)).metadata.uid,
      (await ns.get(MariaDbDatabase)).metadata.labels,
      (await ns.get(MariaDbAccount)).spec,
      (await ns.get(Secret, 'keystone-db-secret')).data,
      (await ns.get(Secret)).data,
    ];
    const before = await held();
    await ns.setSpec({ databaseInstance: 'opnestack' });
    await ns.says('DBReady', saying('correct spec.databaseInstance'));
    expect(await held()).toEqual(before);
    const spec = { userName: 'nova', secret: 'osp-secret' };
    await ns.put(object(MariaDbAccount, 'nova', { spec }, { labels: { mariaDBDatabaseName: 'nova' } }));
    await ns.setSpec({ databaseInstance: 'openstack', databaseAccount: 'nova' });
    await ns.says('Stalled', saying('MariaDBAccount nova is for the database nova'));
    await ns.setSpec({ databaseAccount: 'keystnoe' });
    await ns.ready();
    await ns.setSpec({ databaseAccount: 'keystone' });
    await ns.ready();
    await ns.orphan(KeystoneApi);
    await ns.put(api());
    const { metadata } = await ns.ready();
    expect(await held()).toEqual(before);
    expect(suite.mariadb.users).toContain(`${ns.namespace}/${before[2].userName}`);
    expect((await ns.get(MariaDbAccount)).metadata.ownerReferences).toMatchObject([{ uid: metadata.uid }]);
  },
);

test.concurrent('two clouds with the same passwords show no hash in common', async () => {
  const clouds = await Promise.all([readyNamespace(), readyNamespace()]);
  const [one, other] = await Promise.all(clouds.map(async (ns) => (await ns.ready()).status.hash));
  expect(Object.keys(one).sort()).toEqual(['bootstrap', 'dbsync', 'input', 'served']);
  expect(Object.keys(one).filter((key) => one[key] === other[key])).toEqual([]);
});

test.concurrent('a damaged key Secret is named, and left as it is', async () => {
  const ns = await readyNamespace();
  const damaged = await ns.patch(Secret, 'keystone', { ...BACKDATED, data: { FernetKeys2: null } });
  await ns.says('Stalled', saying('FernetKeys2 of Secret keystone is missing'));
  expect(await ns.get(Secret)).toEqual(damaged);
});

test.concurrent(
  "started on what the original left, it keeps the keys and the old pods' files, and warns of weak keys",
  async () => {
    const paused = { 'plinth.internal/paused': 'true' };
    const ns = await namespaceWith(passwords(), memcached(), {
      ...api({ debug: {}, externalEndpoints: [] }),
      metadata: { name: 'keystone', annotations: paused, finalizers: ['KeystoneAPI'] },
    });
    const original = suite.lab.connect('manager');
    const metadata = {
      ...ns.ref('keystone'),
      ownerReferences: [controllerReference(await ns.get(KeystoneApi))],
    };
    const names = ['FernetKeys0', 'FernetKeys1', 'CredentialKeys0', 'CredentialKeys1'];
    const keys = Object.fromEntries(
      names.map((name, index) => [name, Buffer.alloc(32, index).toString('base64')]),
    );
    await original.create(Secret, complete(Secret, { metadata, data: secretData(keys) }));
    const files = { 'keystone-api-config.json': '{}', 'httpd.conf': 'Listen 5000' };
    await original.create(
      Secret,
      complete(Secret, { metadata: { ...metadata, name: 'keystone-config-data' }, data: secretData(files) }),
    );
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
      volumes: [
        { name: 'fernet-keys', secret: { secretName: 'keystone', items } },
        { name: 'config-data', secret: { secretName: 'keystone-config-data' } },
      ],
    };
    await original.create(
      Deployment,
      complete(Deployment, {
        metadata,
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
      }),
    );
    await ns.eventually(async () => expect((await ns.apiPods())[0]?.status.phase).toBe('Running'));

    // The old pod has no slots for more keys, so there are two until it is gone.
    await ns.patch(KeystoneApi, 'keystone', { metadata: { annotations: null } });
    await ns.says('ExposeServiceReady', saying('has no host yet'));
    expect(valuesOf(await ns.get(Secret))).toEqual(keys);
    await suite.kubelet.decide(ns.namespace, ({ spec }) =>
      spec.containers[0].command?.includes('serve') ? 'hangs' : 'works',
    );
    await suite.lab.kubectl([
      'patch',
      'route',
      'keystone-public',
      '-n',
      ns.namespace,
      '--type=merge',
      '-p',
      '{"spec":{"host":"a.example.org"}}',
    ]);

    await ns.says('DeploymentReady', saying('rolling out'));
    expect(valuesOf(await ns.get(Secret, 'keystone-config-data'))).toEqual(files);

    await suite.kubelet.decide(ns.namespace, () => 'works');
    await ns.gone(Secret, 'keystone-config-data');
    const adopted = await ns.until(Secret, 'keystone', (live) => expect(ringOf(live)).toHaveLength(5));
    expect(valuesOf(adopted)).toMatchObject({
      ...keys,
      FernetKeys1: expect.any(String),
      FernetKeys4: keys.FernetKeys1,
    });
    expect([adopted.metadata.ownerReferences, (await ns.ready()).metadata.finalizers]).toEqual([
      undefined,
      ['openstack.org/keystoneapi'],
    ]);
    const { selector, template } = (await ns.get(Deployment)).spec;
    expect([selector.matchLabels, template.spec.initContainers]).toEqual([labels, undefined]);
    expect(JSON.stringify(template)).not.toMatch(/kolla_/i);
    expect(await ns.events('WeakKeys')).toMatchObject([{ type: 'Warning', ...saying('CredentialKeys1') }]);
  },
);
