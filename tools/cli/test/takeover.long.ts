import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { ControlPlane, IpSet, Net, NetConfig } from '@plinth/api-director';
import { KeystoneApi } from '@plinth/api-keystone';
import { complete, controllerReference, defineKind, Deployment, resourceName } from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase, TransportUrl } from '@plinth/api-openstack';
import { PlacementApi } from '@plinth/api-placement';
import { toPermissiveCrd } from '@plinth/api-schema';
import { condaTool, FaultProxy, Lab, until } from '@plinth/lab';
import { NETWORK_KINDS } from '@plinth/lab-stand-ins';
import { object, secret, TestNamespace } from '@plinth/lab/testing';
import { parse } from 'yaml';
import { plinth } from './plinth';

// One story, in order, on a cluster as two originals leave it. Their CRDs are permissive stand-ins.

const Deploy = defineKind({ ...NetConfig, kind: 'OpenStackDeploy', plural: 'openstackdeploys' });
const stopped = { service: { namespace: 'operators', name: 'stopped' } };

const deployment = (name, image, env = [], metadata = {}) =>
  complete(Deployment, {
    metadata: { name, ...metadata },
    spec: {
      selector: { matchLabels: { service: name } },
      template: {
        metadata: { labels: { service: name } },
        spec: { containers: [{ name: 'main', image, env }] },
      },
    },
  });

const webhooks = (name, ...groups) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name },
  webhooks: groups.map((group) => ({
    name: `v.${group}`,
    clientConfig: stopped,
    rules: [{ apiGroups: [group], apiVersions: ['*'], resources: ['*'], operations: ['CREATE', 'UPDATE'] }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  })),
});

/** With two versions, of which the one that the apps read needs the original's webhook. */
function convertedCrd(kind) {
  const crd = toPermissiveCrd(kind);
  const [version] = crd.spec.versions;
  crd.spec.versions = [
    { ...version, storage: false },
    { ...version, name: 'v1beta2' },
  ];
  crd.spec.conversion = {
    strategy: 'Webhook',
    webhook: { clientConfig: stopped, conversionReviewVersions: ['v1'] },
  };
  return crd;
}

let lab, ns, operators, proxy;

async function takeover(...args) {
  const { controlPlane, folder } = lab;
  const KUBECONFIG = controlPlane.writeKubeconfig(
    join(folder, 'proxied'),
    controlPlane.adminToken,
    proxy.url,
  );
  const { code, stdout, stderr } = await plinth(['takeover', ...args], { env: { KUBECONFIG } });
  expect(proxy.requests.filter((request) => !request.startsWith('GET'))).toEqual([]);
  return { code, stderr, text: stdout, ...(args.includes('json') && JSON.parse(stdout)) };
}

beforeAll(async () => {
  lab = await Lab.start({
    foreignKinds: [
      ...NETWORK_KINDS.filter(({ group }) => group !== NetConfig.group),
      MariaDbAccount,
      MariaDbDatabase,
      TransportUrl,
    ],
  });
  proxy = await FaultProxy.start(lab);
  const kinds = [NetConfig, Net, IpSet, Deploy, KeystoneApi, TransportUrl, PlacementApi];
  [ns, operators] = await Promise.all(
    ['cloud', 'operators'].map((name) => new TestNamespace(lab, name, { kinds }).create()),
  );
}, 600_000);

afterAll(() => lab?.stop());

test('a cluster without any original is named as such', async () => {
  expect(await takeover()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no CRD of an operator'),
  });
});

test('it names what runs, what is in the way, what would restart and what would be lost', async () => {
  const crds = [NetConfig, Net, IpSet, Deploy, KeystoneApi].map(toPermissiveCrd);
  await lab.kubectl(['create', '-f', '-'], [...crds, convertedCrd(ControlPlane)]);
  await lab.install([]);
  const { spec } = parse(readFileSync('deploy/examples/netconfig/networks.yaml', 'utf8'));
  const externalDatabase = { host: 'db', name: 'keystone', secret: 'login' };
  const api = await ns.put(
    object(NetConfig, 'cloud', { spec: { ...spec, fromTheFuture: true } }),
    object(Deploy, 'first', { spec: {} }),
    secret('login', { username: 'keystone', password: 'database-pw-1', AdminPassword: 'admin-pw-1' }),
    object(KeystoneApi, 'keystone', {
      spec: { secret: 'login', externalDatabase, externalCache: { servers: [] } },
    }),
  );
  const ownerReferences = [controllerReference(api)];
  const keys = ['FernetKeys0', 'FernetKeys1', 'CredentialKeys0', 'CredentialKeys1'];
  await ns.put(
    secret(
      'keystone',
      Object.fromEntries(keys.map((key, index) => [key, Buffer.alloc(32, index).toString('base64')])),
      { ownerReferences },
    ),
    deployment('keystone', "kolla's/keystone", [], { ownerReferences }),
    object(
      TransportUrl,
      'keystone-keystone-transport',
      { spec: { rabbitmqClusterName: 'rabbitmq' }, status: { secretName: 'bus' } },
      { ownerReferences },
    ),
    secret('bus', { transport_url: 'rabbit://bus' }),
  );
  const imageVariable = { name: 'RELATED_IMAGE_KEYSTONE_API_IMAGE_URL_DEFAULT', value: "kolla's/keystone" };
  await operators.put(
    deployment('keystone-operator-controller-manager', 'manager', [imageVariable]),
    deployment('renamed', 'example.org/osp-director-operator:1'),
  );
  await lab.kubectl(
    ['create', '-f', '-'],
    [webhooks('director', NetConfig.group), webhooks('mixed', KeystoneApi.group, 'nova.openstack.org')],
  );

  const report = await takeover('-o', 'json');
  expect(report).toMatchObject({
    code: 1,
    operators: [
      { original: 'osp-director-operator', deployment: 'operators/renamed', isRunning: true },
      {
        original: 'keystone-operator',
        deployment: 'operators/keystone-operator-controller-manager',
        isRunning: true,
      },
    ],
    ignoredKinds: [{ kind: 'OpenStackDeploy', objects: 1 }],
    restarts: ['Deployment cloud/keystone'],
    losses: [
      'nothing would act on 1 object of the kind OpenStackDeploy',
      'OpenStackNetConfig cloud/cloud would lose spec.fromTheFuture, which Plinth does not have',
    ],
  });
  expect(report.inTheWay.map((each) => each.object)).toEqual(
    expect.arrayContaining([
      'ValidatingWebhookConfiguration director',
      'ValidatingWebhookConfiguration mixed',
      `CustomResourceDefinition ${resourceName(ControlPlane)}`,
    ]),
  );
  const { text } = await takeover();
  expect(text).toContain('keystone-operator still runs');
  expect(text + report.text).not.toMatch(/-pw-\d/);
});

test('its commands clear the way and install the apps, after which nothing would be lost', async () => {
  const { steps } = await takeover('-o', 'json');
  const [bin, home] = ['bin', 'home'].map((name) => join(lab.folder, name));
  for (const folder of [bin, home]) mkdirSync(folder);
  symlinkSync(resolve('deploy'), join(home, 'deploy'));
  writeFileSync(
    join(bin, 'plinth'),
    `#!/bin/sh\nexec ${process.execPath} ${resolve('dist/tools/cli/main.js')} "$@"\n`,
    { mode: 0o755 },
  );
  const PATH = [
    bin,
    dirname(lab.binaries('kubectl')),
    dirname(await condaTool('helm')),
    '/usr/bin',
    '/bin',
  ].join(':');
  const env = {
    PATH,
    HOME: home,
    KUBECONFIG: lab.controlPlane.kubeconfig,
    IMAGE_REPOSITORY: 'example.org/p',
  };
  // The last step waits for apps that have no node to run on.
  for (const command of steps.slice(0, -1).flatMap(({ commands }) => commands))
    await promisify(execFile)('sh', ['-c', command], { cwd: home, env });

  expect(readFileSync(join(home, 'cloud.yaml'), 'utf8')).toMatch(/fromTheFuture[^]*FernetKeys0/);
  expect(
    await lab.kubectl(['get', 'validatingwebhookconfigurations', '-o', 'jsonpath={..webhooks[*].name}']),
  ).toBe('v.nova.openstack.org');
  const { items } = await lab.client.list(Deployment, { namespace: 'plinth-system' });
  expect(items.map(({ metadata }) => metadata.name)).toEqual([
    'plinth-controlplane',
    'plinth-keystone',
    'plinth-netconfig',
  ]);
  expect(items[1].spec.template.spec.containers[0].args).toContain("--default-image=kolla's/keystone");
  expect(items[1].spec.template.spec.containers[0].image).toMatch(/^example.org\/p\/keystone:/);
  const [upgrade] = (await takeover('-o', 'json')).steps.at(-2).commands;
  expect(upgrade).toMatch(/^helm upgrade plinth /);
  await promisify(execFile)('sh', ['-c', upgrade], { cwd: home, env });

  await until(() => ns.delete(Deploy, 'first'));
  await until(async () =>
    expect(await takeover('-o', 'json')).toMatchObject({ code: 0, inTheWay: [], losses: [] }),
  );
});

test("a nova-operator that runs Placement's controller is a loss, and OLM's operator is stopped by its CSV", async () => {
  await lab.kubectl(['create', '-f', '-'], [toPermissiveCrd(PlacementApi)]);
  await operators.put(
    deployment('nova-operator-controller-manager', 'manager'),
    deployment('keystone-operator-controller-olm', 'manager', [], {
      labels: { 'olm.owner': 'keystone-operator.v1' },
    }),
  );
  await lab.install([]);
  await until(() =>
    ns.put(object(PlacementApi, 'placement', { spec: { secret: 'login', databaseInstance: 'db' } })),
  );
  const { code, losses, steps } = await takeover('-o', 'json');
  expect([code, losses]).toEqual([1, [expect.stringContaining('leaves Nova without an operator')]]);
  expect(steps[2].commands).toEqual([
    'kubectl delete clusterserviceversion keystone-operator.v1 -n operators',
  ]);
});

test('openstack-operator is told to stop the operators that it owns, and is stopped itself only for a standalone placement', async () => {
  const OpenStack = defineKind({
    ...NetConfig,
    group: 'operator.openstack.org',
    kind: 'OpenStack',
    plural: 'openstacks',
  });
  await lab.kubectl(
    ['create', '-f', '-'],
    [toPermissiveCrd(OpenStack), webhooks('core', 'core.openstack.org')],
  );
  const owner = await until(() =>
    lab.client.create(OpenStack, object(OpenStack, 'all', { spec: {} }, { namespace: 'operators' })),
  );
  await operators.put(
    deployment('placement-operator-controller-manager', 'manager', [], {
      ownerReferences: [controllerReference(owner)],
    }),
    deployment('openstack-operator-controller-manager', 'manager'),
  );
  const commandsOf = async (...args) =>
    (await takeover('-o', 'json', ...args)).steps.flatMap(({ commands }) => commands);
  const beside = await commandsOf();
  expect(beside).toContainEqual(
    expect.stringContaining('"operatorOverrides":[{"name":"placement","replicas":0}]'),
  );
  const more = (await commandsOf('--app-flag=placement.control-plane-mode=standalone')).filter(
    (command) => !beside.includes(command) && !command.startsWith('helm'),
  );
  expect(more).toEqual([
    'kubectl scale deployment openstack-operator-controller-manager -n operators --replicas=0',
    'kubectl delete validatingwebhookconfiguration core --ignore-not-found',
  ]);
});
