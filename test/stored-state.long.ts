import { join } from 'node:path';
import {
  BaremetalSet,
  ControlPlane,
  MacAddress,
  Net,
  NetConfig,
  ProvisionServer,
  VmSet,
} from '@plinth/api-director';
import { KeystoneApi, KeystoneApplicationCredential } from '@plinth/api-keystone';
import {
  annotationOf,
  DaemonSet,
  nameOf,
  PersistentVolumeClaim,
  Pod,
  Secret,
  secretValue,
} from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { CoreControlPlane, PlacementApi } from '@plinth/api-placement';
import { IpPool, Vino } from '@plinth/api-vino';
import { isReady } from '@plinth/conditions';
import { isWrite, Lab, releasedBuild, until } from '@plinth/lab';
import { FOREIGN_KINDS, startEnvironment } from '@plinth/lab-start';
import { APPS, RESOURCES } from '@plinth/cli/apps';
import { RESTORED_ANNOTATION, STATE_ANNOTATION, stampedState } from '@plinth/runtime';
import { parse } from 'yaml';

// The released apps bring the released examples up. Today's then start on what they stored.

const STAMPED = [
  NetConfig,
  ControlPlane,
  VmSet,
  BaremetalSet,
  KeystoneApi,
  CoreControlPlane,
  PlacementApi,
  Vino,
];

let lab, before, after, requests;

const list = async (...kinds) =>
  (await Promise.all(kinds.map((kind) => lab.client.list(kind)))).flatMap(({ items }) => items);

const contentOf = (objects) =>
  Object.fromEntries(
    objects.map((object) => {
      const { namespace, uid, deletionTimestamp } = object.metadata;
      return [
        `${namespace} ${nameOf(object)}`,
        { uid, deletionTimestamp, content: object.spec ?? object.data },
      ];
    }),
  );

/** Rendered configuration may change from one release to the next. The keys and passwords in it come from the others. */
const isRendered = ({ metadata }) => /-(config-data|scripts)(-[0-9a-f]{10})?$/.test(metadata.name);

/** The client's file may gain clouds. The one that it had must stay as it is. */
function withDefaultCloud(secret) {
  const clouds = secretValue(secret, 'secure.yaml');
  return clouds
    ? { ...secret, data: { ...secret.data, 'secure.yaml': parse(clouds).clouds.default } }
    : secret;
}

async function storedState() {
  const daemonSets = await list(DaemonSet);
  return {
    addresses: contentOf(await list(Net, MacAddress, IpPool)),
    'keys and passwords': contentOf(
      (await list(Secret)).filter((secret) => !isRendered(secret)).map(withDefaultCloud),
    ),
    'VMs and disks': contentOf(await list(VirtualMachine, PersistentVolumeClaim)),
    hosts: contentOf(await list(BareMetalHost)),
    'hypervisor pods': contentOf([
      ...daemonSets,
      ...(await list(Pod)).filter(({ metadata }) => metadata.ownerReferences?.[0].kind === DaemonSet.kind),
    ]),
  };
}

async function settle(apps) {
  // A pool has no status, and the release has no CRD for the other two.
  const skipped = [IpPool, ProvisionServer, KeystoneApplicationCredential];
  const kinds = RESOURCES.filter((kind) => !skipped.includes(kind));
  await until(
    async () => {
      for (const app of [...apps, ...apps]) await app.idle();
      const objects = await list(...kinds);
      expect(
        objects.filter((object) => !isReady(object)).map((object) => [nameOf(object), object.status]),
      ).toEqual([]);
    },
    { timeoutMs: 240_000 },
  );
}

beforeAll(async () => {
  const released = await releasedBuild();
  const deployed = (path) => join(released.deploy, path);
  lab = await Lab.start({ crds: ['crds', 'optional-crds'].map(deployed), foreignKinds: FOREIGN_KINDS });
  const environment = await startEnvironment({ lab, image: undefined });
  const start = (bundleOf) =>
    Promise.all(
      APPS.map(({ name }) => {
        const args = Object.entries(environment.flags.get(name)).map(([flag, value]) => `--${flag}=${value}`);
        return lab.startApp(name, { args, bundle: bundleOf?.(name) });
      }),
    );

  const old = await start(released.bundleOf);
  await lab.kubectl(['apply', '-R', '-f', deployed('examples')]);
  await lab.kubectl(['apply', '-f', deployed('vino-bmh/daemonset-template.yaml')]);
  await environment.provide();
  await settle(old);
  // The examples' BaremetalSet claims some of the hosts. The others get an image without a consumer.
  const image = { url: 'http://images.invalid/os', checksum: 'x' };
  for (const { metadata } of (await list(BareMetalHost)).filter(({ spec }) => !spec.consumerRef))
    await lab.client.mergePatch(BareMetalHost, metadata, { spec: { online: true, image } });
  await until(async () =>
    expect(new Set((await list(BareMetalHost)).map(({ status }) => status.provisioning.state))).toEqual(
      new Set(['provisioned']),
    ),
  );
  await settle(old);
  await Promise.all(old.map((app) => app.stop('SIGTERM')));
  before = await storedState();
  expect((await list(...STAMPED)).flatMap(stampedState)).toEqual([]);

  const earlier = lab.audit().length;
  await lab.install(['deploy/crds', 'deploy/optional-crds']);
  await settle(await start());
  after = await storedState();
  requests = lab.audit().slice(earlier).filter(isWrite);
}, 1_200_000);

afterAll(() => lab?.stop());

test.each([
  ['addresses', 'IPPool ippool-10-23-0-0-22'],
  ['keys and passwords', 'Secret tripleo-passwords'],
  ['VMs and disks', 'VirtualMachine control-2'],
  ['hosts', 'BareMetalHost openstack-lab-hv-2-worker-1'],
  ['hypervisor pods', 'Pod openstack-lab-'],
])('the %s are unchanged', (what, example) => {
  expect(Object.keys(before[what])).toContainEqual(expect.stringContaining(example));
  expect(after[what]).toEqual(before[what]);
});

test('no key, password, VM, host, volume or hypervisor pod was deleted on the way', () => {
  const kept = ['secrets', 'virtualmachines', 'baremetalhosts', 'persistentvolumeclaims', 'daemonsets'];
  expect(requests.length).toBeGreaterThan(0);
  const deleted = requests.filter(({ verb, resource }) => verb === 'delete' && kept.includes(resource));
  expect(deleted.filter(({ name }) => !isRendered({ metadata: { name } }))).toEqual([]);
});

test.each(STAMPED.map((kind) => [`${kind.kind}.${kind.group}`, kind]))(
  'each %s has gained its stamp with no edit, and was not taken for a restored one',
  async (_, kind) => {
    const objects = await list(kind);
    expect(objects.length).toBeGreaterThan(0);
    for (const object of objects) {
      expect(JSON.parse(annotationOf(object, STATE_ANNOTATION)).uid).toBe(object.metadata.uid);
      expect(stampedState(object).length).toBeGreaterThan(0);
      expect(annotationOf(object, RESTORED_ANNOTATION)).toBeUndefined();
    }
  },
);

test('each stamp was whole at the first pass, and so was written once', async () => {
  const expected = await Promise.all(
    STAMPED.map(async (kind) => (await list(kind)).map(({ metadata }) => `${kind.plural}/${metadata.name}`)),
  );
  const patched = requests
    .filter(
      ({ verb, resource, code }) =>
        verb === 'patch' && code === 200 && STAMPED.some(({ plural }) => plural === resource),
    )
    .map(({ resource, name }) => `${resource}/${name}`);
  expect(patched.sort()).toEqual(expected.flat().sort());
});
