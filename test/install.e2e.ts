import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { NetConfig, VmSet } from '@plinth/api-director';
import { KeystoneApi } from '@plinth/api-keystone';
import { complete, ConfigMap, Lease, Namespace, Pod, Service } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { toPermissiveCrd } from '@plinth/api-schema';
import { Vino } from '@plinth/api-vino';
import { isTrue } from '@plinth/conditions';
import { condaTool, isWrite, SYSTEM_NAMESPACE, until } from '@plinth/lab';
import { buildAppImages, ctr, OPENSTACK_IMAGE, startFullLab } from '@plinth/lab-node';
import { FOREIGN_KINDS, startEnvironment } from '@plinth/lab-start';
import { shardOf } from '@plinth/runtime';
import { recordLeaseTerms, startLoad } from './scaling';

// These tests run in order: install, scale, uninstall, and then each app alone.

jest.setTimeout(600_000);

const APPS = ['controlplane', 'keystone', 'netconfig', 'placement', 'vino-bmh'];
const run = promisify(execFile);
const eventually = (check) => until(check, { timeoutMs: 60_000 });
let lab, environment;

const helm = async (...args) =>
  run(await condaTool('helm'), [...args, `--namespace=${SYSTEM_NAMESPACE}`], {
    env: { HOME: lab.folder, KUBECONFIG: lab.controlPlane.kubeconfig },
  });
const flagValues = () =>
  [...environment.flags].flatMap(([app, flags]) =>
    Object.entries(flags).map(([flag, value]) => `--set=${app}.flags.${flag}=${value}`),
  );
const podsOf = async (labels) =>
  (await lab.client.list(Pod, { labels: { 'app.kubernetes.io/part-of': 'plinth', ...labels } })).items;
const running = (count, labels) =>
  eventually(async () => {
    const pods = await podsOf(labels);
    expect(
      pods.map(({ metadata, status }) => !metadata.deletionTimestamp && isTrue(status.conditions, 'Ready')),
    ).toEqual(Array(count).fill(true));
    return pods;
  });
const forbidden = (since = 0) => lab.audit().filter(({ code, from }) => code === 403 && from > since);

beforeAll(async () => {
  lab = await startFullLab({ foreignKinds: FOREIGN_KINDS });
  // As if another operator had brought it.
  await lab.kubectl(['create', '-f', '-'], [toPermissiveCrd(OpenStackVersion)]);
  await buildAppImages(lab);
  environment = await startEnvironment({ lab, image: OPENSTACK_IMAGE });
  const restricted = {
    name: SYSTEM_NAMESPACE,
    labels: { 'pod-security.kubernetes.io/enforce': 'restricted' },
  };
  await lab.client.create(Namespace, complete(Namespace, { metadata: restricted }));
  await lab.kubectl(['apply', '-f', 'deploy/examples/00-namespace.yaml']);
});
afterAll(() => lab?.stop());

test('helm installs the five apps with rights in one namespace, and the examples converge with no forbidden request', async () => {
  await helm('install', 'plinth', 'deploy/chart', '--set=namespaces={openstack}', ...flagValues());
  const pods = await running(5);
  expect(pods.map(({ spec }) => spec.serviceAccountName)).toEqual(APPS.map((app) => `plinth-${app}`));
  expect(
    (await lab.client.get(ConfigMap, { namespace: 'vino-system', name: 'plinth.vino-agent' })).data,
  ).toEqual({
    agent: 'localhost/plinth/vino-agent:0.1.0',
    libvirt: 'localhost/plinth/vino-libvirt:0.1.0',
  });
  const shown = await environment.runExamples(new AbortController().signal);
  // Both come from the real openstack client, which needs a token for either.
  expect(shown).toMatch(/\| placement +\| public +\| http:\/\/placement-public\.openstack\.svc:8778/);
  expect(shown).toMatch(/\| name +\| compute-0/);
  expect(forbidden()).toEqual([]);
  expect(
    new Set(
      lab
        .audit()
        .filter(({ namespace }) => namespace === 'openstack')
        .map(({ pod }) => pod),
    ),
  ).toEqual(new Set(pods.map(({ metadata }) => metadata.name)));
});

test('an image has the labels of its app, and its process is not root and cannot write', async () => {
  const [{ metadata }] = await podsOf({ 'app.kubernetes.io/name': 'netconfig' });
  const probe =
    "const fs = require('fs'); try { fs.writeFileSync('/app/x', '') } catch ({ code }) { console.log(process.getuid(), process.release.lts !== undefined, code, fs.readdirSync('/app').join()) }";
  expect(await lab.kubectl(['exec', '-n', SYSTEM_NAMESPACE, metadata.name, '--', 'node', '-e', probe])).toBe(
    '65532 true EROFS bom.cdx.json,main.js,package.json\n',
  );
  expect(
    await ctr('containers', 'list', '--quiet', 'labels."org.opencontainers.image.title"==plinth-netconfig'),
  ).toMatch(/^[0-9a-f]{64}\n$/);
});

describe('keystone under load in many namespaces', () => {
  const keystone = { 'app.kubernetes.io/name': 'keystone' };
  const scale = (replicas) =>
    lab.kubectl(['scale', '-n', SYSTEM_NAMESPACE, 'deployment/plinth-keystone', `--replicas=${replicas}`]);
  const holders = async () =>
    (
      await lab.client.list(Lease, {
        namespace: SYSTEM_NAMESPACE,
        labels: { 'plinth.internal/app': 'plinth-keystone' },
      })
    ).items.map(({ spec }) => spec.holderIdentity);
  const shared = (sizes) =>
    eventually(async () => {
      const all = await holders();
      expect([
        all.includes(''),
        [...new Set(all)].map((holder) => all.filter((each) => each === holder).length).sort(),
      ]).toEqual([false, sizes]);
      await load.answered();
    });
  const others = async () =>
    (await podsOf())
      .filter(({ metadata }) => !metadata.name.includes('keystone'))
      .map(({ metadata, status }) => [metadata.uid, status.containerStatuses[0].restartCount]);
  const writes = () =>
    lab
      .audit()
      .filter(
        (request) =>
          isWrite(request) && load.namespaces.includes(request.namespace) && request.pod.includes('keystone'),
      );
  const firstWriteOn = (shard, since, isWriter) =>
    writes().find(
      ({ namespace, from, pod }) => shardOf(namespace, 4) === shard && from > since && isWriter(pod),
    );
  let load, terms, before, upgradedAt;

  beforeAll(async () => {
    // The load and the API server share the node's two cores with the pods, and would starve a smaller request.
    await helm(
      'upgrade',
      'plinth',
      'deploy/chart',
      '--set=keystone.resources.requests.cpu=450m',
      ...flagValues(),
    );
    await eventually(async () => expect(JSON.stringify(await running(5))).not.toContain('--namespaces'));
    [before, upgradedAt] = [await others(), Date.now()];
    terms = await recordLeaseTerms(lab, 'plinth-keystone');
    load = await startLoad(lab);
    await shared([4]);
  });
  afterAll(() => load?.stop());

  test('three replicas each take a share', async () => {
    await scale(3);
    const pods = await running(3, keystone);
    await shared([1, 1, 2]);
    await eventually(() =>
      expect(new Set(writes().map(({ pod }) => pod))).toEqual(
        new Set(pods.map(({ metadata }) => metadata.name)),
      ),
    );
  });

  test('work resumes within the Lease time of a kill', async () => {
    const [{ metadata, status }] = await podsOf(keystone);
    const lost = terms.current().filter(({ pod }) => pod === metadata.name);
    await ctr(
      'tasks',
      'kill',
      '--signal=SIGKILL',
      status.containerStatuses[0].containerID.replace('containerd://', ''),
    );
    const killedAt = Date.now();
    for (const { shard, holder } of lost) {
      const next = await eventually(() => {
        expect(terms.current()[shard].holder).not.toBe(holder);
        return terms.all.find((term) => term.shard === shard && term.from > killedAt);
      });
      // The Lease is 15 s from the renewal before the kill. The last half second is for the request that takes it.
      expect(next.from - killedAt).toBeLessThan(15_500);
      await eventually(() =>
        expect(firstWriteOn(shard, next.from, () => true).from - next.from).toBeLessThan(2000),
      );
    }
    await running(3, keystone);
    await shared([1, 1, 2]);
  });

  test('a replica that is cut off from the API server gives its shards up before others take them', async () => {
    const [, { metadata, status }] = await podsOf(keystone);
    const leads = async () =>
      /^leader_election_master_status.* 1$/m.test(
        await (await fetch(`http://${status.podIP}:8080/metrics`)).text(),
      );
    const lost = terms.current().filter(({ pod }) => pod === metadata.name);
    expect(await leads()).toBe(true);
    const rule = `ip saddr ${status.podIP} tcp dport ${new URL(lab.controlPlane.url).port} drop`;
    await run('nft', [
      `add table ip cut; add chain ip cut input { type filter hook input priority 0; }; add rule ip cut input ${rule}`,
    ]);
    await eventually(async () => expect(await leads()).toBe(false));
    expect(terms.current().filter(({ pod }) => pod === metadata.name)).toEqual(lost);
    await eventually(() => expect(terms.current().map(({ pod }) => pod)).not.toContain(metadata.name));
    await load.answered();
    await run('nft', ['delete table ip cut']);
    await shared([1, 1, 2]);
  });

  test('work resumes within 2 s of a graceful stop', async () => {
    const held = terms.current();
    await scale(1);
    const [{ metadata }] = await running(1, keystone);
    await shared([4]);
    const moved = held.filter(({ pod }) => pod !== metadata.name);
    expect(moved.length).toBeGreaterThanOrEqual(2);
    for (const { shard, pod } of moved) {
      const last = writes().findLast((write) => write.pod === pod && shardOf(write.namespace, 4) === shard);
      expect(firstWriteOn(shard, last.to, (writer) => writer !== pod).from - last.to).toBeLessThan(2000);
    }
  });

  test('throughout, only the holder of a shard wrote to its objects, and no other app restarted', async () => {
    await load.stop();
    const isWithinTerm = ({ namespace, pod, from, to }) =>
      terms.all.some(
        (term) =>
          term.shard === shardOf(namespace, 4) && term.pod === pod && term.from <= from && to <= term.to,
      );
    const stored = writes().filter(({ code }) => code < 300);
    expect(stored.length).toBeGreaterThan(500);
    expect([stored.filter((write) => !isWithinTerm(write)), await others(), forbidden(upgradedAt)]).toEqual([
      [],
      before,
      [],
    ]);
  });
});

test('the apps move into one Deployment, and one moves out again and goes on working', async () => {
  await buildAppImages(lab, ['cli']);
  const upgrade = (...values) =>
    helm('upgrade', 'plinth', 'deploy/chart', '--reuse-values', ...values.map((value) => `--set=${value}`));
  const holders = async () => {
    const { items } = await lab.client.list(Lease, { labels: { 'plinth.internal/app': 'plinth-keystone' } });
    return new Set(items.map(({ spec }) => /^plinth-[a-z]*/.exec(spec.holderIdentity)?.[0]));
  };
  const began = Date.now();
  await upgrade('combined.enabled=true', 'keystone.replicas=1');
  await running(1);
  await eventually(async () => expect(await holders()).toEqual(new Set(['plinth-combined'])));
  await upgrade('keystone.runsIn=both');
  await running(2);
  await eventually(async () =>
    expect(await holders()).toEqual(new Set(['plinth-combined', 'plinth-keystone'])),
  );
  await upgrade('keystone.runsIn=leaving');
  await eventually(async () => expect(await holders()).toEqual(new Set(['plinth-keystone'])));
  await running(2);
  await upgrade('keystone.runsIn=own');
  expect(forbidden(began)).toEqual([]);
  const ref = { namespace: 'openstack', name: 'openstack-config' };
  await lab.client.delete(ConfigMap, ref);
  await eventually(async () => expect(await lab.client.get(ConfigMap, ref)).toBeDefined());
});

test('neither the install nor the upgrade has replaced the core CRD that was there', async () => {
  expect(
    await lab.kubectl([
      'get',
      'crd',
      'openstackversions.core.openstack.org',
      '-o',
      'jsonpath={.metadata.generation}{.metadata.annotations}',
    ]),
  ).toBe('1');
});

test("uninstalling deletes no CRD and none of the user's objects", async () => {
  const kept = async () => {
    const lists = await Promise.all(
      [NetConfig, VmSet, KeystoneApi, PlacementApi, CoreControlPlane, Vino].map((kind) =>
        lab.client.list(kind),
      ),
    );
    const objects = lists
      .flatMap(({ items }) => items)
      .map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);
    return [
      await lab.kubectl([
        'get',
        'crd',
        '-o',
        'jsonpath={range .items[*]}{.metadata.uid}{.metadata.deletionTimestamp} {end}',
      ]),
      objects,
    ];
  };
  const before = await kept();
  await helm('uninstall', 'plinth');
  await running(0);
  expect(await kept()).toEqual(before);
});

test.each([
  ['netconfig', NetworkAttachmentDefinition, 'openstack', 'storage'],
  ['controlplane', VirtualMachine, 'openstack', 'control-2'],
  ['keystone', ConfigMap, 'openstack', 'openstack-config'],
  ['placement', Service, 'openstack', 'placement-internal'],
  ['vino-bmh', BareMetalHost, 'vino-system', 'openstack-lab-hv-2-worker-1'],
])(
  '%s alone, from its kustomize base, becomes ready and restores what it owns',
  async (app, kind, namespace, name) => {
    const ref = { namespace, name };
    const began = Date.now();
    const { uid } = (await lab.client.get(kind, ref)).metadata;
    await lab.client.delete(kind, ref);
    const flags = Object.entries(environment.flags.get(app)).map(([flag, value]) => ({
      op: 'add',
      path: '/spec/template/spec/containers/0/args/-',
      value: `--${flag}=${value}`,
    }));
    const overlay = join(lab.folder, app);
    mkdirSync(overlay);
    const patches =
      flags.length > 0 ? [{ target: { kind: 'Deployment' }, patch: JSON.stringify(flags) }] : undefined;
    writeFileSync(
      join(overlay, 'kustomization.yaml'),
      JSON.stringify({ resources: [relative(overlay, `deploy/${app}`)], patches }),
    );

    await lab.kubectl(['apply', '-k', patches ? overlay : `deploy/${app}`]);
    expect((await running(1))[0].spec.serviceAccountName).toBe(`plinth-${app}`);
    await eventually(async () =>
      expect([uid, undefined]).not.toContain((await lab.client.get(kind, ref))?.metadata.uid),
    );
    expect(forbidden(began)).toEqual([]);
    await lab.kubectl(['scale', '-n', `plinth-${app}`, `deployment/plinth-${app}`, '--replicas=0']);
    await running(0);
    await lab.kubectl(['delete', '-k', `deploy/${app}`, '--wait=false']);
  },
);
