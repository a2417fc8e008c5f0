import { DaemonSet, Node, Pod, Secret, secretData } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import {
  IpPool,
  NAME_LABEL,
  NAMESPACE_LABEL,
  VALUES_ANNOTATION,
  Vino,
  VINO_FINALIZER,
} from '@plinth/api-vino';
import { FaultProxy, until } from '@plinth/lab';
import { suite, writes } from '@plinth/lab/testing';
import { daemonSetTemplate, oldNetwork, PASSWORD, POD, pool, RUNTIME, workers } from './fixtures';
import { inRuntime, put, useVinoBmh, VinoNamespace } from './setup';

useVinoBmh({ startApp: false });

const apps = [];
let leases = 0;

/** Each has a Lease of its own, so none waits for another, and two at once both lead. */
async function start(options = {}) {
  const app = await suite.lab.startApp('vino-bmh', { leaseNamespace: `lease-${++leases}`, ...options });
  apps.push(app);
  return app;
}

afterEach(() => Promise.all(apps.splice(0).map((app) => app.stop())));

test('without the BareMetalHost CRD a Vino says so, and goes on once it is installed', async () => {
  await suite.lab.kubectl(['delete', 'crd', 'baremetalhosts.metal3.io']);
  await start();
  const ns = await VinoNamespace.create();
  await put(ns.vino());
  await ns.waiting('BareMetalHost CRD is not installed');
  await suite.lab.install([], [BareMetalHost]);
  await ns.ready();
});

test('a hundred hosts take one write each, and a restart keeps every IP and MAC and changes nothing', async () => {
  const app = await start();
  const ns = await VinoNamespace.ready(() => workers(100));
  const counts = new Map();
  for (const { resource, name } of ns.writes().filter(({ resource }) => /secrets|ippools/.test(resource)))
    counts.set(`${resource}/${name}`, (counts.get(`${resource}/${name}`) ?? 0) + 1);
  expect([counts.size, Math.max(...counts.values())]).toEqual([202, 1]);

  await until(async () =>
    expect(
      (await ns.made(BareMetalHost)).filter(({ status }) => status?.provisioning.state !== 'available'),
    ).toEqual([]),
  );
  const state = async () => [
    await ns.pool(),
    await ns.made(BareMetalHost),
    await ns.made(Secret),
    await ns.made(DaemonSet),
    (await ns.node()).metadata.annotations,
  ];
  await app.idle();
  const before = await state();
  const written = writes().length;
  await app.stop();
  const again = await start();
  await again.idle();
  // The server adds defaults to a DaemonSet, so a new process has to ask once whether that differs.
  expect(
    writes()
      .slice(written)
      .filter(({ resource }) => resource !== 'daemonsets'),
  ).toEqual([]);
  expect(await state()).toEqual(before);

  const settled = writes().length;
  await again.reactsTo(() => ns.labelNode('a', { unrelated: 'x' }));
  expect(writes().slice(settled)).toEqual([]);
  await ns.client.delete(Vino, ns.ref());
  await ns.tornDown();
});

test('a pool that changes in the middle of an allocation is not overwritten', async () => {
  const proxy = await FaultProxy.start(suite.lab);
  const app = await start({ server: proxy.url });
  const ns = await VinoNamespace.ready();
  await app.idle();
  proxy.holdWatches(/ippools/);
  const theirs = { ip: `10.${ns.octet}.0.12`, mac: '02:ff:00:00:00:00', allocatedTo: 'someone' };
  const { allocatedIPs } = await ns.pool();
  await ns.client.mergePatch(IpPool, inRuntime(`ippool-10-${ns.octet}-0-0-16`), {
    spec: { allocatedIPs: [...allocatedIPs, theirs] },
  });
  await ns.setSpec(workers(2));
  await ns.restarted();
  expect(await ns.holders()).toMatchObject({ 12: 'someone', 13: `${ns.hostName('worker-1')}/net` });
  expect(ns.writes()).toContainEqual(expect.objectContaining({ resource: 'ippools', code: 409 }));

  // Nor is a host deleted that a consumer has claimed unseen.
  proxy.resumeWatches();
  await ns.available('worker-1');
  await app.idle();
  proxy.holdWatches(/baremetalhosts/);
  await ns.patchHost(
    { spec: { consumerRef: { kind: 'Machine', namespace: 'users', name: 'quick' } } },
    'worker-1',
  );
  await ns.setSpec(workers(1));
  await ns.stalled('Machine users/quick');
  expect((await ns.host('worker-1')).metadata.deletionTimestamp).toBeUndefined();
});

test('two leaders and four Vinos, on shared subnets and one MAC sequence, issue nothing twice', async () => {
  const namespaces = await Promise.all([0, 1, 2, 3].map(() => VinoNamespace.create({ a: {}, b: {} })));
  await Promise.all([start(), start()]);
  await Promise.all(
    namespaces.map((ns, index) =>
      put(ns.vino({ networks: [oldNetwork(namespaces[index % 3].octet)], ...workers(3) })),
    ),
  );
  await Promise.all(namespaces.map((ns) => ns.ready()));

  const shown = (await Promise.all(namespaces.map((ns) => ns.made(Secret))))
    .flat()
    .flatMap(({ data }) => (data.networkData ? [Buffer.from(data.networkData, 'base64').toString()] : []));
  const recorded = (await Promise.all(namespaces.slice(0, 3).map((ns) => ns.pool()))).flatMap(
    ({ allocatedIPs }) => allocatedIPs,
  );
  expect(shown.sort()).toEqual(recorded.map(({ ip, mac }) => `${ip} ${mac};`).sort());
  expect(new Set(recorded.flatMap(({ ip, mac }) => [ip, mac])).size).toBe(2 * 24);
});

describe('what the original left', () => {
  /** As the second generation makes it: without labels, and with the password in the pods. */
  async function leftBehind(more = {}) {
    const ns = await VinoNamespace.create();
    const original = suite.lab.connect('vino');
    const host = ns.hostName();
    const node = ns.nodeName();
    const ip = (last) => `10.${ns.octet}.0.${last}`;
    const spec = ns.vino({ nodeLabelKeysToCopy: ['rack'], ...more });
    const { macPrefix } = spec.spec.networks[0];
    const mac = (last) => `${macPrefix.slice(0, -2)}${last}`;
    const labels = { 'vino-role': 'vino-builder', [NAME_LABEL]: 'v', [NAMESPACE_LABEL]: ns.namespace };
    const create = (kind, name, content, metadata = {}) =>
      original.create(kind, {
        apiVersion: kind.apiVersion,
        kind: kind.kind,
        ...content,
        metadata: { ...inRuntime(name), ...metadata },
      });

    await put({ ...spec, metadata: { ...spec.metadata, finalizers: [VINO_FINALIZER] } });
    await original.create(
      IpPool,
      pool(`ippool-10-${ns.octet}-0-0-16`, {
        subnet: `10.${ns.octet}.0.0/16`,
        macPrefix,
        nextMAC: mac(43),
        allocatedIPs: [
          { ip: ip(41), mac: mac(41), allocatedTo: node },
          { ip: ip(42), mac: mac(42), allocatedTo: `${host}/net` },
        ],
        allocatedRanges: [{ start: `10.${ns.octet}.4.0`, stop: `10.${ns.octet}.4.15`, allocatedTo: node }],
      }),
    );
    const containers = [
      { name: 'sushy', image: 'old', env: [{ name: 'BASIC_AUTH_PASSWORD', value: PASSWORD }] },
      { name: 'sidecar', image: 'old' },
    ];
    await create(DaemonSet, ns.stem, {
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { nodeSelector: { test: ns.namespace }, containers } },
      },
    });
    await create(Secret, `${host}-credentials`, {
      data: secretData({ username: 'admin', password: PASSWORD }),
    });
    await create(Secret, `${host}-network-data`, {
      data: secretData({ networkData: `${ip(42)} ${mac(42)};` }),
    });
    await original.mergePatch(
      Node,
      { name: node },
      {
        metadata: {
          annotations: {
            [VALUES_ANNOTATION]: `domains: [{name: worker-0, interfaces: [{name: eth0, network: net, ipAddress: ${ip(42)}, macAddress: '${mac(42)}'}]}]`,
          },
        },
        spec: { podCIDR: '10.244.0.0/24' },
      },
    );
    const live = await create(
      BareMetalHost,
      host,
      {
        spec: {
          online: true,
          bootMACAddress: mac(42),
          bmc: {
            address: 'redfish+http://192.0.2.1:8000/redfish/v1/Systems/worker-0',
            credentialsName: `${host}-credentials`,
            disableCertificateVerification: true,
          },
          networkData: inRuntime(`${host}-network-data`),
          rootDeviceHints: { deviceName: '/dev/vda' },
        },
      },
      { labels: { rack: '' } },
    );
    return { ns, live, original, containers };
  }

  test('is taken over with its addresses, hosts and DaemonSet, or is cleared away if its Vino is deleted first', async () => {
    const [{ ns, live }, { ns: doomed }] = await Promise.all([leftBehind(), leftBehind()]);
    const before = await ns.pool();
    const data = await ns.networkData();
    const { uid } = (await ns.client.get(DaemonSet, inRuntime(ns.stem))).metadata;
    await doomed.client.delete(Vino, doomed.ref());
    await start({ args: [`--namespaces=${ns.namespace},${doomed.namespace}`] });

    await ns.ready();
    expect(await ns.pool()).toMatchObject({ ...before, ranges: [{}] });
    expect(await ns.networkData()).toBe(data);
    expect(await ns.host()).toMatchObject({ metadata: { uid: live.metadata.uid }, spec: live.spec });
    expect((await ns.host()).metadata.labels).toEqual({
      [NAME_LABEL]: 'v',
      [NAMESPACE_LABEL]: ns.namespace,
    });
    expect((await ns.node()).spec.podCIDR).toBe('10.244.0.0/24');
    const [daemonSet] = await ns.made(DaemonSet);
    expect(daemonSet.metadata.uid).toBe(uid);
    expect(daemonSet.spec.template.spec.containers.map(({ name }) => name)).toEqual([
      'libvirt',
      'sushy',
      'vino-builder',
    ]);
    expect(
      daemonSet.spec.template.spec.containers.flatMap(({ env }) => env).filter(({ value }) => value),
    ).toEqual([]);
    expect((await ns.events()).filter(({ type }) => type === 'Warning')).toEqual([]);

    await doomed.tornDown();
    for (const kind of [BareMetalHost, Secret, DaemonSet]) {
      const { items } = await doomed.client.list(kind, { namespace: RUNTIME });
      expect(items.filter(({ metadata }) => metadata.name.startsWith(doomed.stem))).toEqual([]);
    }
  });

  test("keeps its pods until they are deleted, and a provisioned host's network data, also after a rollback", async () => {
    const { ns, original, containers } = await leftBehind({
      daemonSetOptions: { namespacedName: { name: 'rolling' } },
    });
    await put(daemonSetTemplate(POD, ns.namespace, 'rolling'));
    const theirs = { data: secretData({ networkData: 'theirs' }) };
    await original.mergePatch(Secret, inRuntime(`${ns.hostName()}-network-data`), theirs);
    const pods = async () => (await ns.made(Pod)).map(({ metadata }) => metadata.uid);
    const strategy = async () =>
      (await ns.client.get(DaemonSet, inRuntime(ns.stem))).spec.updateStrategy.type;
    await ns.eventually(async () => expect(await pods()).toHaveLength(1));
    const before = await pods();
    await ns.patchHost({ spec: { consumerRef: { name: 'user' } } });

    for (let takeovers = 0; takeovers < 2; takeovers++) {
      const app = await start({ args: [`--namespaces=${ns.namespace}`] });
      await ns.eventually(async () =>
        expect(JSON.stringify(await ns.made(DaemonSet))).toContain('secretKeyRef'),
      );
      await ns.ready();
      expect([await pods(), await ns.networkData()]).toEqual([before, 'theirs']);
      await app.stop('SIGTERM');
      if (takeovers === 0)
        await original.mergePatch(DaemonSet, inRuntime(ns.stem), {
          spec: { template: { spec: { containers } } },
        });
    }

    await start({ args: [`--namespaces=${ns.namespace}`] });
    await ns.patchHost({ spec: { consumerRef: null } });
    await ns.eventually(async () => expect(await ns.networkData()).not.toBe('theirs'));
    expect([await pods(), await strategy()]).toEqual([before, 'OnDelete']);
    await ns.client.delete(Pod, (await ns.made(Pod))[0].metadata);
    await ns.eventually(async () => expect(await strategy()).toBe('RollingUpdate'));
  });
});
