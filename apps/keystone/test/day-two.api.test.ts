import { KeystoneApi, KeystoneService } from '@plinth/api-keystone';
import { ConfigMap, CronJob, Deployment, Job, Pod, Secret, Service } from '@plinth/api-kubernetes';
import { MariaDbAccount, TransportUrl } from '@plinth/api-openstack';
import { isReleaseQuery, simulateTransportUrls } from '@plinth/lab-stand-ins';
import { saying } from '@plinth/lab-stand-ins/testing';
import { api, login, memcached, passwords, secret, service, standalone, valuesOf } from './fixtures';
import { readyStage, stageWith, useLab, world } from './harness';

useLab();
beforeAll(() => simulateTransportUrls(world.lab));

const ALLOW = 'plinth.internal/allow-image';
const ROTATE = 'plinth.internal/rotate-credential-keys';
const runs = (argument) => (pod) => pod.spec.containers[0].command.includes(argument);
const decide = (stage, isSingledOut, fate) =>
  world.kubelet.decide(stage.namespace, (pod) => (isSingledOut(pod) ? fate : 'works'));
const annotate = (stage, annotations) => stage.patch(KeystoneApi, 'keystone', { metadata: { annotations } });
const imageOf = async (stage) => (await stage.get(Deployment)).spec.template.spec.containers[0].image;
const configOf = async (stage) => valuesOf(await stage.get(Secret, 'keystone-config-data'));
const jobsMade = (stage) =>
  stage
    .writes()
    .filter(({ verb, resource, code }) => verb === 'create' && resource === 'jobs' && code === 201)
    .map(({ name }) => name.replace('keystone-', ''));

test.concurrent(
  'a first install makes no schema until its release is known, and then only once',
  async () => {
    const stage = await stageWith(passwords(), login());
    await decide(stage, isReleaseQuery, 'hangs');
    await stage.put(standalone({ containerImage: 'release-23' }));
    await stage.until(Job, 'keystone-release', (job) => expect(job?.status.active).toBe(1));
    const { status } = await stage.says('ReleaseReady', saying('looking up the release'));
    expect([status.hash.dbsync, jobsMade(stage)]).toEqual([undefined, ['release']]);

    await decide(stage, () => false);
    expect((await stage.ready()).status.release).toEqual({ current: '23.0.0', requested: '23.0.0' });
    expect(jobsMade(stage)).toEqual(['release', 'db-sync', 'bootstrap']);
  },
);

describe('a new image', () => {
  const running = (release, spec) => readyStage({ containerImage: `release-${release}`, ...spec });

  test.concurrent('of the same release only rolls, and one that cannot be pulled harms nothing', async () => {
    const stage = await running(23);
    await stage.setSpec({ containerImage: 'missing', replicas: 2 });
    await stage.says('ReleaseReady', saying('the image missing cannot be pulled'));
    await stage.says('DeploymentReady', { status: 'True' });
    expect([await imageOf(stage), (await stage.apiPods()).length]).toEqual(['release-23', 2]);
    await stage.setSpec({ containerImage: 'release-23' });
    await stage.gone(Job, 'keystone-release');

    await stage.setSpec({ containerImage: 'release-23-patched' });
    expect((await stage.ready()).status.release).toEqual({ current: '23.0.0', requested: '23.0.0' });
    expect([await imageOf(stage), jobsMade(stage).slice(3)]).toEqual([
      'release-23-patched',
      ['release', 'release'],
    ]);
  });

  test.concurrent('of the next release expands, rolls and contracts, each only after the last', async () => {
    const stage = await running(23);
    await decide(stage, runs('--expand'), { crashesWith: 'OperationalError: no room for database-pw-1' });
    await stage.setSpec({ containerImage: 'release-24' });
    await stage.says('DBExpandReady', saying('OperationalError: no room for [redacted]'));
    const { status } = await stage.says('DBContractReady', { status: 'Unknown' });
    expect([status.release, await imageOf(stage)]).toEqual([
      { current: '23.0.0', requested: '24.0.0', step: 'db-expand' },
      'release-23',
    ]);

    // An old pod that is slow to stop still uses the old schema.
    const [old] = await stage.apiPods();
    const linger = (finalizers) => stage.patch(Pod, old.metadata.name, { metadata: { finalizers } });
    await linger(['example.org/slow']);
    await decide(stage, runs('--contract'), 'hangs');
    await stage.until(Pod, old.metadata.name, ({ metadata }) =>
      expect(metadata.deletionTimestamp).toBeDefined(),
    );
    expect((await stage.says('DeploymentReady', { status: 'True' })).status.release.step).toBe('roll');
    await linger(null);
    await stage.says('DBContractReady', { message: 'Schema contraction job still running' });
    // Until its pod runs, there is nothing to interrupt.
    await stage.eventually(async () =>
      expect((await stage.list(Pod)).find(runs('--contract')).status.phase).toBe('Running'),
    );

    await stage.setSpec({ containerImage: 'release-23' });
    await stage.says('Stalled', saying('the schema is of 24.0.0', 'no downgrade'));
    expect(await imageOf(stage)).toBe('release-24');
    // A backup may be restored now. The contraction is not interrupted, but it is not tried again either.
    expect(await stage.get(Job, 'keystone-db-contract')).toBeDefined();
    await decide(stage, runs('--contract'), { crashesWith: 'no' });
    await stage.gone(Job, 'keystone-db-contract');
    await stage.gone(Job, 'keystone-db-sync');
    expect((await stage.get(KeystoneApi)).status.hash.dbsync).toBe('');
    await stage.setSpec({ containerImage: 'release-24' });
    await decide(stage, () => false);
    expect((await stage.ready()).status.release).toEqual({ current: '24.0.0', requested: '24.0.0' });
    expect(jobsMade(stage).slice(3)).toEqual([
      'release',
      'db-expand',
      'db-contract',
      'db-contract',
      'db-sync',
      'bootstrap',
    ]);
    expect(await stage.events('Upgraded')).toMatchObject([{ message: 'Upgraded from 23.0.0 to 24.0.0' }]);
  });

  test.concurrent(
    'that crashes can be taken back, and a second attempt starts from the beginning',
    async () => {
      const stage = await running(23);
      const isNew = (pod) => runs('serve')(pod) && pod.spec.containers[0].image === 'release-24';
      await decide(stage, isNew, { crashesWith: 'no' });
      await stage.setSpec({ containerImage: 'release-24' });
      await stage.says('DeploymentReady', saying('exits with code 1: no'));
      // With no pod, nothing shows that the new release works, so the way back stays open.
      await stage.setSpec({ replicas: 0 });
      await stage.eventually(async () => expect(await stage.apiPods()).toEqual([]));
      await stage.says('DeploymentReady', { status: 'True' });
      await stage.says('ReleaseReady', saying('at the step roll', 'set replicas above 0'));
      await stage.setSpec({ replicas: 1 });
      // The old release's db_sync would fail on the expanded schema, so a new password must not run it.
      await stage.put(login('database-pw-2'));
      await stage.setSpec({ containerImage: 'release-23' });
      await stage.ready();
      await stage.says('ReleaseReady', saying('the upgrade to 24.0.0 was given up'));
      expect([
        await imageOf(stage),
        jobsMade(stage)
          .slice(3)
          .filter((name) => name.startsWith('db-')),
      ]).toEqual(['release-23', ['db-expand']]);

      await decide(stage, () => false);
      await stage.setSpec({ containerImage: 'release-24' });
      await stage.ready();
      expect(jobsMade(stage).filter((name) => name === 'db-expand')).toHaveLength(2);
    },
  );

  test.concurrent(
    'that is older, or too new, stalls before the database is touched, until it is allowed',
    async () => {
      const stage = await running(24);
      await stage.setSpec({ containerImage: 'release-26' });
      await stage.says('Stalled', saying('release 24 or 25', `${ALLOW}=release-26`));
      // The record outlives the object, as the schema does.
      await stage.delete(KeystoneApi);
      await stage.gone(Deployment);
      await stage.put(standalone({ containerImage: 'release-23' }));
      await stage.says('Stalled', saying('has version 23.0.0', 'no downgrade', `${ALLOW}=release-23`));
      await stage.says('DeploymentReady', { status: 'True' });
      const syncs = () => jobsMade(stage).filter((name) => name.startsWith('db-'));
      expect([await imageOf(stage), syncs()]).toEqual(['release-24', ['db-sync']]);

      await annotate(stage, { [ALLOW]: 'release-23' });
      await stage.ready();
      expect([await imageOf(stage), (await stage.get(ConfigMap, 'keystone-release')).data]).toEqual([
        'release-23',
        { 'current.image': 'release-23', 'current.version': '23.0.0' },
      ]);
      expect(syncs()).toEqual(['db-sync', 'db-sync']);
      await stage.until(KeystoneApi, 'keystone', ({ metadata }) =>
        expect(metadata.annotations?.[ALLOW]).toBeUndefined(),
      );
    },
  );

  test.concurrent('is compared with the one that serves, where the record has been lost', async () => {
    const stage = await running(24);
    await annotate(stage, { 'plinth.internal/paused': 'true' });
    await stage.setSpec({ containerImage: 'release-23' });
    await stage.eventually(async () => expect(await stage.events('Paused')).toHaveLength(1));
    await stage.delete(ConfigMap, 'keystone-release');
    for (const { metadata } of (await stage.list(Pod)).filter(isReleaseQuery))
      await stage.delete(Pod, metadata.name);
    await annotate(stage, null);
    await stage.says('Stalled', saying('the schema is of 24.0.0'));
  });
});

describe('the credential keys', () => {
  const keysIn = (values) => [0, 1, 2].map((slot) => values[`CredentialKeys${slot}`]);
  const current = async (stage) => keysIn(valuesOf(await stage.get(Secret)));
  const served = (stage, request) =>
    stage.until(KeystoneApi, 'keystone', ({ status }) => expect(status.credentialRotation).toBe(request));

  test.concurrent(
    'rotate once for each request, and none is dropped unless a migration has succeeded',
    async () => {
      const stage = await readyStage({ replicas: 0 });
      const [staged, primary] = await current(stage);
      await annotate(stage, { [ROTATE]: 'one' });
      await served(stage, 'one');
      const first = await current(stage);
      expect([first.slice(1), new Set(first).size]).toEqual([[primary, staged], 3]);

      await decide(stage, runs('credential_migrate'), {
        crashesWith: 'CredentialEncryptionError: unreadable',
      });
      await annotate(stage, { [ROTATE]: 'two' });
      await stage.says('CredentialKeysReady', saying('CredentialEncryptionError: unreadable'));
      expect(await current(stage)).toEqual(first);
      await decide(stage, () => false);
      await served(stage, 'two');
      const second = await current(stage);
      expect([second.slice(1), [...first, primary].includes(second[0])]).toEqual([[staged, first[0]], false]);
      await stage.ready();
      expect(jobsMade(stage).slice(3)).toEqual(Array(3).fill('credential-migrate'));
    },
  );

  test.concurrent('stay as they are while a pod has not shown that it holds them', async () => {
    const stage = await readyStage();
    const before = await current(stage);
    await annotate(stage, { [ROTATE]: 'one' });
    await stage.says('CredentialKeysReady', saying('waiting for pod keystone-', 'it has no IP address'));
    expect(await current(stage)).toEqual(before);
    await annotate(stage, null);
    await stage.ready();
  });
});

test.concurrent('an external Keystone takes the place of the workload, and gets the catalog', async () => {
  const stage = await stageWith(passwords(), memcached(), api());
  const { apiEndpoints } = (await stage.ready()).status;
  const keys = await stage.get(Secret);
  const urls = { public: { endpointURL: 'https://id.example.org' } };
  await stage.put(
    api({ databaseInstance: undefined, externalKeystoneAPI: true, override: { service: urls } }),
  );
  await stage.says('Stalled', saying('needs spec.override.service.internal.endpointURL'));
  expect(await stage.get(Deployment)).toBeDefined();

  await stage.setSpec({ override: { service: { internal: { endpointURL: apiEndpoints.internal } } } });
  await stage.put(service());
  await stage.ready(KeystoneService, 'placement');
  expect((await stage.ready()).status).toMatchObject({
    apiEndpoints: { ...apiEndpoints, public: 'https://id.example.org' },
    readyCount: 0,
  });
  await stage.until(MariaDbAccount, 'keystone', ({ metadata }) =>
    expect(metadata.finalizers).not.toContain('openstack.org/keystoneapi'),
  );
  const left = [Deployment, CronJob, Service].map((kind) => stage.list(kind, { service: 'keystone' }));
  expect([(await Promise.all(left)).flat(), await stage.get(Secret)]).toEqual([[], keys]);
  expect((await stage.get(ConfigMap, 'openstack-config')).data['clouds.yaml']).toContain(
    'https://id.example.org',
  );
});

test.concurrent(
  "the user's httpd templates are rendered, and a broken one leaves the last configuration",
  async () => {
    const stage = await stageWith(
      passwords(),
      login(),
      standalone({ httpdCustomization: { customConfigSecret: 'httpd' } }),
    );
    await stage.says('ServiceConfigReady', saying('Secret httpd does not exist'));
    const template = (text) => stage.put(secret('httpd', { 'oidc.conf': text, other: '#' }));
    await template(
      'OIDCRedirectURI "{{ .KeystoneEndpointPublic }}/back"\n# {{ add .TimeOut 1 }} {{ .VHosts.internal.TLS }}',
    );
    const before = await stage.ready();
    const rendered = `OIDCRedirectURI "${before.status.apiEndpoints.public}/back"\n# 61 false`;
    for (const [text, cause] of [
      ['\n{{ if }}', 'Secret httpd: oidc.conf:2:'],
      ['\n\n{{ .Misspelt }}', 'line 3 of what oidc.conf gives'],
      ['{{ repeat 262144 "x" }}', 'its templates give more than 262144 bytes'],
    ]) {
      await template(text);
      await stage.says('Stalled', saying(cause));
      expect((await configOf(stage))['httpd_custom_oidc.conf']).toBe(rendered);
    }
    await template('TimeOut 5');
    await stage.rolledFrom(before);
  },
);

test.concurrent("each realm's file is mounted under its own name, and a bad list is not quoted", async () => {
  const stage = await stageWith(passwords(), login(), standalone({ federatedRealmConfig: 'realms' }));
  const realms = (text) => stage.put(secret('realms', { 'federation-config.json': text }));
  await realms('{"a": client-pw-1}');
  expect(JSON.stringify(await stage.says('Stalled', saying('is not a JSON object')))).not.toContain(
    'client-pw',
  );
  await realms('{"../up": {}}');
  await stage.says('Stalled', saying('has the name "../up"'));
  await realms('{"id.example.org%2Fa.client": {"client_id": "x"}, "__proto__": 1}');
  await stage.ready();
  const [{ spec }] = await stage.apiPods();
  const config = await configOf(stage);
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
  await stage.eventually(async () => expect((await configOf(stage))[subPath]).toBe('{"client_id":"y"}'));
});

test.concurrent(
  'notifications follow the spec, and their TransportURL goes once no pod uses it',
  async () => {
    const stage = await readyStage({ rabbitMqClusterName: 'old' });
    const before = await stage.ready();
    await stage.setSpec({ notificationsBus: { cluster: 'bus', user: 'keystone', vhost: 'events' } });
    const { status } = await stage.rolledFrom(before);
    expect((await configOf(stage))['keystone.conf']).toContain(
      `driver=messagingv2\ntransport_url=rabbit://keystone:rabbit-pw-1@bus.${stage.namespace}.svc:5672/events\n`,
    );
    await stage.patch(Secret, status.transportURLSecret, { data: { quorumqueues: btoa('true') } });
    await stage.rolledFrom({ status });
    expect((await configOf(stage))['keystone.conf']).toContain('rabbit_quorum_queue=true');

    const old = (await stage.apiPods()).map(({ metadata }) => metadata.uid);
    await decide(stage, (pod) => runs('serve')(pod) && !old.includes(pod.metadata.uid), 'hangs');
    await stage.setSpec({ notificationsBus: null, rabbitMqClusterName: null });
    await stage.says('DeploymentReady', { status: 'False' });
    expect(await stage.list(TransportUrl)).toHaveLength(1);
    await decide(stage, () => false);
    await stage.gone(TransportUrl, 'keystone-keystone-transport');
    expect((await configOf(stage))['keystone.conf']).not.toContain('oslo_messaging');
  },
);
