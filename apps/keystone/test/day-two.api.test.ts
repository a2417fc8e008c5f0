import { KeystoneApi, KeystoneService } from '@plinth/api-keystone';
import { complete, ConfigMap, CronJob, Deployment, Job, Pod, Secret, Service } from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase, TransportUrl } from '@plinth/api-openstack';
import { isReleaseQuery, simulateTransportUrls } from '@plinth/lab-stand-ins';
import { saying, suite } from '@plinth/lab/testing';
import { api, login, memcached, passwords, secret, service, standalone, valuesOf } from './fixtures';
import { namespaceWith, readyNamespace, useKeystone } from './setup';

useKeystone();
beforeAll(() => simulateTransportUrls(suite.lab));

const ALLOW = 'plinth.internal/allow-image';
const ROTATE = 'plinth.internal/rotate-credential-keys';
const runs = (argument) => (pod) => pod.spec.containers[0].command.includes(argument);
const decide = (ns, isSingledOut, result) =>
  suite.kubelet.decide(ns.namespace, (pod) => (isSingledOut(pod) ? result : 'works'));
async function holdNewPods(ns) {
  const old = (await ns.apiPods()).map(({ metadata }) => metadata.uid);
  await decide(ns, (pod) => runs('serve')(pod) && !old.includes(pod.metadata.uid), 'hangs');
}
const annotate = (ns, annotations) => ns.patch(KeystoneApi, 'keystone', { metadata: { annotations } });
const imageOf = async (ns) => (await ns.get(Deployment)).spec.template.spec.containers[0].image;
const jobsMade = (ns) =>
  ns
    .writes()
    .filter(({ verb, resource, code }) => verb === 'create' && resource === 'jobs' && code === 201)
    .map(({ name }) => name.replace('keystone-', ''));

test.concurrent(
  'a first install makes no schema until its release is known, and then only once',
  async () => {
    const ns = await namespaceWith(passwords(), login());
    await decide(ns, isReleaseQuery, 'hangs');
    await ns.put(standalone({ containerImage: 'release-23' }));
    await ns.until(Job, 'keystone-release', (job) => expect(job?.status.active).toBe(1));
    const { status } = await ns.says('ReleaseReady', saying('looking up the release'));
    expect([status.hash.dbsync, jobsMade(ns)]).toEqual([undefined, ['release']]);

    await decide(ns, () => false);
    expect((await ns.ready()).status.release).toEqual({ current: '23.0.0', requested: '23.0.0' });
    expect(jobsMade(ns)).toEqual(['release', 'db-sync', 'bootstrap']);
  },
);

describe('a new image', () => {
  const running = (release, spec) => readyNamespace({ containerImage: `release-${release}`, ...spec });

  test.concurrent('of the same release only rolls, and one that cannot be pulled harms nothing', async () => {
    const ns = await running(23);
    await ns.setSpec({ containerImage: 'missing', replicas: 2 });
    await ns.says('ReleaseReady', saying('the image missing cannot be pulled'));
    await ns.says('DeploymentReady', { status: 'True' });
    expect([await imageOf(ns), (await ns.apiPods()).length]).toEqual(['release-23', 2]);
    await ns.setSpec({ containerImage: 'release-23' });
    await ns.gone(Job, 'keystone-release');

    await ns.setSpec({ containerImage: 'release-23-patched' });
    expect((await ns.ready()).status.release).toEqual({ current: '23.0.0', requested: '23.0.0' });
    expect([await imageOf(ns), jobsMade(ns).slice(3)]).toEqual([
      'release-23-patched',
      ['release', 'release'],
    ]);
  });

  test.concurrent('of the next release expands, rolls and contracts, each only after the last', async () => {
    const ns = await running(23);
    await decide(ns, runs('--expand'), { crashesWith: 'OperationalError: no room for database-pw-1' });
    await ns.setSpec({ containerImage: 'release-24' });
    await ns.says('DBExpandReady', saying('OperationalError: no room for [redacted]'));
    const { status } = await ns.says('DBContractReady', { status: 'Unknown' });
    expect([status.release, await imageOf(ns)]).toEqual([
      { current: '23.0.0', requested: '24.0.0', step: 'db-expand' },
      'release-23',
    ]);

    // An old pod that is slow to stop still uses the old schema.
    const [old] = await ns.apiPods();
    const linger = (finalizers) => ns.patch(Pod, old.metadata.name, { metadata: { finalizers } });
    await linger(['example.org/slow']);
    await decide(ns, runs('--contract'), 'hangs');
    await ns.until(Pod, old.metadata.name, ({ metadata }) =>
      expect(metadata.deletionTimestamp).toBeDefined(),
    );
    expect((await ns.says('DeploymentReady', { status: 'True' })).status.release.step).toBe('roll');
    await linger(null);
    await ns.says('DBContractReady', { message: 'Schema contraction job still running' });
    // Until its pod runs, there is nothing to interrupt.
    await ns.eventually(async () =>
      expect((await ns.list(Pod)).find(runs('--contract')).status.phase).toBe('Running'),
    );

    await ns.setSpec({ containerImage: 'release-23' });
    await ns.says('Stalled', saying('the schema is of 24.0.0', 'no downgrade'));
    expect(await imageOf(ns)).toBe('release-24');
    // A backup may be restored now. The contraction is not interrupted, but it is not tried again either.
    expect(await ns.get(Job, 'keystone-db-contract')).toBeDefined();
    await decide(ns, runs('--contract'), { crashesWith: 'no' });
    await ns.gone(Job, 'keystone-db-contract');
    await ns.gone(Job, 'keystone-db-sync');
    expect((await ns.get(KeystoneApi)).status.hash.dbsync).toBe('');
    await ns.setSpec({ containerImage: 'release-24' });
    await decide(ns, () => false);
    expect((await ns.ready()).status.release).toEqual({ current: '24.0.0', requested: '24.0.0' });
    expect(jobsMade(ns).slice(3)).toEqual([
      'release',
      'db-expand',
      'db-contract',
      'db-contract',
      'db-sync',
      'bootstrap',
    ]);
    expect(await ns.events('Upgraded')).toMatchObject([{ message: 'Upgraded from 23.0.0 to 24.0.0' }]);
  });

  test.concurrent(
    'that crashes can be taken back, and a second attempt starts from the beginning',
    async () => {
      const ns = await running(23);
      const isNew = (pod) => runs('serve')(pod) && pod.spec.containers[0].image === 'release-24';
      await decide(ns, isNew, { crashesWith: 'no' });
      await ns.setSpec({ containerImage: 'release-24' });
      await ns.says('DeploymentReady', saying('exits with code 1: no'));
      // With no pod, nothing shows that the new release works, so the way back stays open.
      await ns.setSpec({ replicas: 0 });
      await ns.eventually(async () => expect(await ns.apiPods()).toEqual([]));
      await ns.says('DeploymentReady', { status: 'True' });
      await ns.says('ReleaseReady', saying('at the step roll', 'set replicas above 0'));
      await ns.setSpec({ replicas: 1 });
      // The old release's db_sync would fail on the expanded schema, so a new password must not run it.
      await ns.put(login('database-pw-2'));
      await ns.setSpec({ containerImage: 'release-23' });
      await ns.ready();
      await ns.says('ReleaseReady', saying('the upgrade to 24.0.0 was given up'));
      expect([
        await imageOf(ns),
        jobsMade(ns)
          .slice(3)
          .filter((name) => name.startsWith('db-')),
      ]).toEqual(['release-23', ['db-expand']]);

      await decide(ns, () => false);
      await ns.setSpec({ containerImage: 'release-24' });
      await ns.ready();
      expect(jobsMade(ns).filter((name) => name === 'db-expand')).toHaveLength(2);
    },
  );

  test.concurrent(
    'that is older, or too new, stalls before the database is touched, until it is allowed',
    async () => {
      const ns = await running(24);
      await ns.setSpec({ containerImage: 'release-26' });
      await ns.says('Stalled', saying('release 24 or 25', `${ALLOW}=release-26`));
      // The record outlives the object, as the schema does.
      await ns.delete(KeystoneApi);
      await ns.gone(Deployment);
      await ns.put(standalone({ containerImage: 'release-23' }));
      await ns.says('Stalled', saying('has version 23.0.0', 'no downgrade', `${ALLOW}=release-23`));
      await ns.says('DeploymentReady', { status: 'True' });
      const syncs = () => jobsMade(ns).filter((name) => name.startsWith('db-'));
      expect([await imageOf(ns), syncs()]).toEqual(['release-24', ['db-sync']]);

      await annotate(ns, { [ALLOW]: 'release-23' });
      await ns.ready();
      expect([await imageOf(ns), (await ns.get(ConfigMap, 'keystone-release')).data]).toEqual([
        'release-23',
        { 'current.image': 'release-23', 'current.version': '23.0.0', 'current.migrations': 'of23' },
      ]);
      expect(syncs()).toEqual(['db-sync', 'db-sync']);
      await ns.until(KeystoneApi, 'keystone', ({ metadata }) =>
        expect(metadata.annotations?.[ALLOW]).toBeUndefined(),
      );
    },
  );

  test.concurrent('is compared with the one that serves, where the record has been lost', async () => {
    const ns = await running(24);
    await annotate(ns, { 'plinth.internal/paused': 'true' });
    await ns.setSpec({ containerImage: 'release-23' });
    await ns.eventually(async () => expect(await ns.events('Paused')).toHaveLength(1));
    await ns.delete(ConfigMap, 'keystone-release');
    for (const { metadata } of (await ns.list(Pod)).filter(isReleaseQuery))
      await ns.delete(Pod, metadata.name);
    await annotate(ns, null);
    await ns.says('Stalled', saying('the schema is of 24.0.0'));
  });
});

describe('the credential keys', () => {
  const keysIn = (values) => [0, 1, 2].map((slot) => values[`CredentialKeys${slot}`]);
  const current = async (ns) => keysIn(valuesOf(await ns.get(Secret)));
  const served = (ns, request) =>
    ns.until(KeystoneApi, 'keystone', ({ status }) => expect(status.credentialRotation).toBe(request));

  test.concurrent(
    'rotate once for each request, and none is dropped unless a migration has succeeded',
    async () => {
      const ns = await readyNamespace({ replicas: 0 });
      const [staged, primary] = await current(ns);
      await annotate(ns, { [ROTATE]: 'one' });
      await served(ns, 'one');
      const first = await current(ns);
      expect([first.slice(1), new Set(first).size]).toEqual([[primary, staged], 3]);

      await decide(ns, runs('credential_migrate'), {
        crashesWith: 'CredentialEncryptionError: unreadable',
      });
      await annotate(ns, { [ROTATE]: 'two' });
      await ns.says('CredentialKeysReady', saying('CredentialEncryptionError: unreadable'));
      expect(await current(ns)).toEqual(first);
      await decide(ns, () => false);
      await served(ns, 'two');
      const second = await current(ns);
      expect([second.slice(1), [...first, primary].includes(second[0])]).toEqual([[staged, first[0]], false]);
      await ns.ready();
      expect(jobsMade(ns).slice(3)).toEqual(Array(3).fill('credential-migrate'));
    },
  );

  test.concurrent('stay as they are while a pod has not shown that it holds them', async () => {
    const ns = await readyNamespace();
    const before = await current(ns);
    await annotate(ns, { [ROTATE]: 'one' });
    await ns.says('CredentialKeysReady', saying('waiting for pod keystone-', 'it has no IP address'));
    expect(await current(ns)).toEqual(before);
    await annotate(ns, null);
    await ns.ready();
  });
});

test.concurrent('an external Keystone takes the place of the workload, and gets the catalog', async () => {
  const ns = await namespaceWith(passwords(), memcached(), api());
  const { apiEndpoints } = (await ns.ready()).status;
  const keys = await ns.get(Secret);
  const urls = { public: { endpointURL: 'https://id.example.org' } };
  await ns.put(api({ databaseInstance: undefined, externalKeystoneAPI: true, override: { service: urls } }));
  await ns.says('Stalled', saying('needs spec.override.service.internal.endpointURL'));
  expect(await ns.get(Deployment)).toBeDefined();

  await ns.setSpec({ override: { service: { internal: { endpointURL: apiEndpoints.internal } } } });
  await ns.put(service());
  await ns.ready(KeystoneService, 'placement');
  expect((await ns.ready()).status).toMatchObject({
    apiEndpoints: { ...apiEndpoints, public: 'https://id.example.org' },
    readyCount: 0,
  });
  await ns.until(MariaDbAccount, 'keystone', ({ metadata }) =>
    expect(metadata.finalizers).not.toContain('openstack.org/keystoneapi'),
  );
  const left = [Deployment, CronJob, Service].map((kind) => ns.list(kind, { service: 'keystone' }));
  expect([(await Promise.all(left)).flat(), await ns.get(Secret)]).toEqual([[], keys]);
  expect((await ns.get(ConfigMap, 'openstack-config')).data['clouds.yaml']).toContain(
    'https://id.example.org',
  );
});

test.concurrent(
  "the user's httpd templates are rendered, and a broken one leaves the last configuration",
  async () => {
    const ns = await namespaceWith(
      passwords(),
      login(),
      standalone({ httpdCustomization: { customConfigSecret: 'httpd' } }),
    );
    await ns.says('ServiceConfigReady', saying('Secret httpd does not exist'));
    const template = (text) => ns.put(secret('httpd', { 'oidc.conf': text, other: '#' }));
    await template(
      'OIDCRedirectURI "{{ .KeystoneEndpointPublic }}/back"\n# {{ add .TimeOut 1 }} {{ .VHosts.internal.TLS }}',
    );
    const before = await ns.ready();
    const rendered = `OIDCRedirectURI "${before.status.apiEndpoints.public}/back"\n# 61 false`;
    for (const [text, cause] of [
      ['\n{{ if }}', 'Secret httpd: oidc.conf:2:'],
      ['\n\n{{ .Misspelt }}', 'line 3 of what oidc.conf gives'],
      ['{{ repeat 262144 "x" }}', 'its templates give more than 262144 bytes'],
    ]) {
      await template(text);
      await ns.says('Stalled', saying(cause));
      expect((await ns.files())['httpd_custom_oidc.conf']).toBe(rendered);
    }
    await template('TimeOut 5');
    await ns.rolledFrom(before);
  },
);

test.concurrent("each realm's file is mounted under its own name, and a bad list is not quoted", async () => {
  const ns = await namespaceWith(passwords(), login(), standalone({ federatedRealmConfig: 'realms' }));
  const realms = (text) => ns.put(secret('realms', { 'federation-config.json': text }));
  await realms('{"a": client-pw-1}');
  expect(JSON.stringify(await ns.says('Stalled', saying('is not a JSON object')))).not.toContain('client-pw');
  await realms('{"../up": {}}');
  await ns.says('Stalled', saying('has the name "../up"'));
  await realms('{"id.example.org%2Fa.client": {"client_id": "x"}, "__proto__": 1}');
  await ns.ready();
  const [{ spec }] = await ns.apiPods();
  const config = await ns.files();
  expect(
    spec.containers[0].volumeMounts
      .filter(({ mountPath }) => mountPath.startsWith('/var/lib/httpd/metadata/'))
      .map(({ mountPath, subPath }) => [mountPath.split('/').at(-1), config[subPath]]),
  ).toEqual([
    ['__proto__', '1'],
    ['id.example.org%2Fa.client', '{"client_id":"x"}'],
  ]);

  // An old pod that restarts must not be given another realm's file.
  const { subPath } = spec.containers[0].volumeMounts.find(({ mountPath }) => mountPath.endsWith('a.client'));
  await realms('{"a": 1, "b": 2, "id.example.org%2Fa.client": {"client_id": "y"}}');
  await ns.eventually(async () => expect((await ns.files())[subPath]).toBe('{"client_id":"y"}'));
});

test.concurrent(
  'notifications follow the spec, and their TransportURL goes once no pod uses it',
  async () => {
    const ns = await readyNamespace({ rabbitMqClusterName: 'old' });
    const before = await ns.ready();
    await ns.setSpec({ notificationsBus: { cluster: 'bus', user: 'keystone', vhost: 'events' } });
    const { status } = await ns.rolledFrom(before);
    expect((await ns.files())['keystone.conf']).toContain(
      `driver=messagingv2\ntransport_url=rabbit://keystone:rabbit-pw-1@bus.${ns.namespace}.svc:5672/events\n`,
    );
    await ns.patch(Secret, status.transportURLSecret, { data: { quorumqueues: btoa('true') } });
    await ns.rolledFrom({ status });
    expect((await ns.files())['keystone.conf']).toContain('rabbit_quorum_queue=true');

    await holdNewPods(ns);
    await ns.setSpec({ notificationsBus: null, rabbitMqClusterName: null });
    await ns.says('DeploymentReady', { status: 'False' });
    expect(await ns.list(TransportUrl)).toHaveLength(1);
    await decide(ns, () => false);
    await ns.gone(TransportUrl, 'keystone-keystone-transport');
    expect((await ns.files())['keystone.conf']).not.toContain('oslo_messaging');
  },
);

test.concurrent(
  'a former RabbitMQ user stays until no pod has it, and no login outlasts the KeystoneAPI',
  async () => {
    const ns = await readyNamespace({ notificationsBus: { cluster: 'bus', user: 'first' } });
    const first = (await ns.ready()).status.transportURLSecret;
    await holdNewPods(ns);
    await ns.setSpec({ notificationsBus: { user: 'second' } });
    await ns.eventually(async () =>
      expect((await ns.files())['keystone.conf']).toContain('rabbit://second:'),
    );
    expect((await ns.get(Secret, first)).metadata.deletionTimestamp).toBeUndefined();
    await decide(ns, () => false);
    await ns.gone(Secret, first);

    const second = (await ns.ready()).status.transportURLSecret;
    await ns.delete(KeystoneApi);
    await ns.gone(Secret, second);
  },
);

test.concurrent(
  'notifications that the original sent unasked go on, until its TransportURL is deleted',
  async () => {
    const ns = await namespaceWith(passwords(), login());
    const name = 'keystone-keystone-transport';
    const left = complete(TransportUrl, {
      metadata: ns.ref(name),
      spec: { rabbitmqClusterName: 'rabbitmq' },
    });
    const { uid } = (await suite.lab.connect('manager').create(TransportUrl, left)).metadata;
    await ns.put(standalone());
    const before = await ns.ready();
    expect((await ns.files())['keystone.conf']).toContain('topics=notifications,barbican_notifications');
    expect(await ns.get(TransportUrl, name)).toMatchObject({ metadata: { uid }, spec: left.spec });

    await ns.delete(TransportUrl, name);
    await ns.rolledFrom(before);
    expect([
      (await ns.files())['keystone.conf'].includes('oslo_messaging'),
      await ns.list(TransportUrl),
    ]).toEqual([false, []]);
  },
);

describe('with mariadb-operator', () => {
  async function withAccount() {
    const ns = await namespaceWith(passwords(), memcached(), api());
    await ns.ready();
    const { metadata, spec } = await ns.get(MariaDbAccount);
    return { ns, uid: metadata.uid, user: `${ns.namespace}/${spec.userName}`, secretName: spec.secret };
  }

  test.concurrent('a deleted MariaDBDatabase is made again, and its user is never dropped', async () => {
    const { ns, uid, user } = await withAccount();
    const deleted = await ns.delete(MariaDbDatabase);
    await ns.until(MariaDbDatabase, 'keystone', (live) => {
      expect(live.metadata.uid).not.toBe(deleted.metadata.uid);
      expect(live.metadata.finalizers).toContain('openstack.org/mariadbaccount-keystone');
    });
    await ns.ready();
    expect([(await ns.get(MariaDbAccount)).metadata.uid, suite.mariadb.users.has(user)]).toEqual([uid, true]);
  });

  test.concurrent('a deleted password Secret goes, and the password lives on in another', async () => {
    const { ns, secretName } = await withAccount();
    const { data } = await ns.get(Secret, secretName);
    await ns.delete(Secret, secretName);
    await ns.gone(Secret, secretName);
    await ns.ready();
    expect((await ns.get(Secret, (await ns.get(MariaDbAccount)).spec.secret)).data).toEqual(data);
  });

  test.concurrent(
    'another instance gets the user, and a move to an external database can be taken back',
    async () => {
      const { ns, uid, user, secretName } = await withAccount();
      await suite.mariadb.provide(ns.namespace, 'other');
      await ns.setSpec({ databaseInstance: 'other' });
      await ns.eventually(() => expect(suite.mariadb.grants.get(uid)).toBe(`other/${secretName}`));

      await ns.put(login());
      await ns.setSpec({ externalDatabase: standalone().spec.externalDatabase });
      await ns.until(MariaDbAccount, 'keystone', ({ metadata }) =>
        expect(metadata.finalizers).not.toContain('openstack.org/keystoneapi'),
      );
      await ns.setSpec({ externalDatabase: null });
      expect([(await ns.ready()).status.databaseHostname, suite.mariadb.users.has(user)]).toEqual([
        `other.${ns.namespace}.svc`,
        true,
      ]);
    },
  );
});
