import { KeystoneApi } from '@plinth/api-keystone';
import { complete, controllerReference, Deployment, Secret, secretData } from '@plinth/api-kubernetes';
import { timestamp } from '@plinth/conditions';
import { saying } from '@plinth/lab-openstack/testing';
import { api, BACKDATED, memcached, passwords, ringOf, standalone, valuesOf } from './fixtures';
import { readyStage, stageWith, useLab, world } from './harness';

useLab();

const credentialKeys = (keys) => [keys.data.CredentialKeys0, keys.data.CredentialKeys1];
const rotated = (stage, [staged]) =>
  stage.until(Secret, 'keystone', (keys) => expect(ringOf(keys).at(-1)).toBe(staged));

test('keys are random, and rotate by themselves when they are due, with no change to the Deployment', async () => {
  const stage = await readyStage({ replicas: 0 });
  const [first, deployment] = [await stage.get(Secret), await stage.get(Deployment)];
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
  await stage.until(KeystoneApi, 'keystone', ({ metadata }) => expect(metadata.annotations).toBeUndefined());
  expect(await stage.events('KeysGenerated')).toHaveLength(1);
  await isStalled();
});

test('new keys for the schema of an earlier KeystoneAPI are announced', async () => {
  const stage = await readyStage();
  await stage.delete(KeystoneApi);
  await stage.gone(Deployment);
  await stage.delete(Secret);
  await stage.put(standalone());
  await stage.ready();
  expect(await stage.events('KeysGenerated')).toHaveLength(1);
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
