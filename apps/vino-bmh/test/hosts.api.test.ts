import { ConfigMap, DaemonSet, Namespace, Node, Pod, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, METAL3_DETACHED } from '@plinth/api-machines';
import { IpPool, RELEASE_ANNOTATION, Vino } from '@plinth/api-vino';
import { findCondition } from '@plinth/conditions';
import { until } from '@plinth/lab';
import { CloudInit } from '@plinth/lab-stand-ins';
import { suite } from '@plinth/lab/testing';
import { parse } from 'yaml';
import { daemonSetTemplate, network, oldNetwork, PASSWORD, POD, set, template, vino } from './fixtures';
import { inRuntime, put, READY, reports, useVinoBmh, VinoNamespace } from './setup';
import { valuesOn } from './plans';

useVinoBmh();

const workers = (count) => ({ nodes: [set({ count })] });
const CONSUMER = { kind: 'Machine', namespace: 'users', name: 'one' };
const GIVEN_UP = { metadata: { annotations: { [RELEASE_ANNOTATION]: 'true' } } };
const versions = (objects) => objects.map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`);

test.concurrent(
  "the example becomes ready, and Debian's cloud-init converts its network data",
  async () => {
    const { lab, nodes } = suite;
    await nodes.add('hv-1', { address: '192.0.2.11', labels: { 'example.com/hypervisor': 'true' } });
    await lab.kubectl(['apply', '-f', 'deploy/examples/00-namespace.yaml', '-f', 'deploy/examples/vino-bmh']);
    await reports({ namespace: 'openstack', name: 'lab' }, READY);

    const { data } = await lab.client.get(Secret, inRuntime('openstack-lab-hv-1-worker-1-network-data'));
    const cloudInit = await CloudInit.install();
    const files = await cloudInit.convertNetwork(
      Buffer.from(data.networkData, 'base64').toString(),
      'network_data.json',
    );
    expect(parse(files['etc/netplan/50-cloud-init.yaml']).network.ethernets).toMatchObject({
      eth0: {
        match: { macaddress: '52:54:00:23:00:02' },
        addresses: ['10.23.0.12/22'],
        mtu: 1500,
        routes: [{ to: '0.0.0.0/0', via: '10.23.0.10' }],
        nameservers: { addresses: ['10.23.0.2', '10.23.0.3'] },
      },
    });
  },
  300_000,
);

test.concurrent(
  "an edit to the password, a template, labels or a node's labels reaches what exists",
  async () => {
    const ns = await VinoNamespace.ready(
      () => ({ nodeLabelKeysToCopy: ['rack', 'row'], nodes: [set({ bmhLabels: { old: 'x' } })] }),
      { a: { labels: { rack: 'r1' } } },
    );
    await ns.setSpec({
      bmcCredentials: { password: 'new' },
      nodes: [set({ bmhLabels: { fresh: 'y' } })],
      vmBridge: 'br7',
      daemonSetOptions: { sushyImage: 'mine' },
    });
    await ns.restarted();
    for (const stem of [ns.stem, ns.hostName()])
      expect(await ns.secret(`${stem}-credentials`, 'password')).toBe('new');
    expect((await ns.made(DaemonSet))[0].spec.template.spec.containers[1].image).toBe('mine');
    await ns.setSpec({ vmBridge: 'br8' });
    await ns.ready();
    expect(parse((await ns.made(ConfigMap))[0].data['vino-spec']).vmBridge).toBe('br8');

    await put(template(ns.namespace, 'for {{ .Name }}'));
    await until(async () => expect(await ns.networkData()).toBe('for worker-0'));
    await ns.labelNode('a', { rack: null, row: '7' });
    await until(async () =>
      expect((await ns.host()).metadata.labels).toEqual({
        fresh: 'y',
        row: '7',
        'vino.airshipit.org/cr-name': 'v',
        'vino.airshipit.org/cr-namespace': ns.namespace,
      }),
    );
  },
);

test.concurrent("a consumer's and metal3's fields are left alone, and ours are repaired", async () => {
  const ns = await VinoNamespace.ready();
  // The field manager of most Go operators, the original among them.
  const other = suite.lab.connect('manager');
  const theirs = {
    online: true,
    consumerRef: CONSUMER,
    image: { url: 'http://images.invalid/os', checksum: 'x' },
    networkData: { name: 'theirs' },
    bootMACAddress: '02:aa:aa:aa:aa:aa',
  };
  const mark = { metadata: { labels: { theirs: 'kept' }, annotations: { theirs: 'kept' } } };
  const marked = [
    [Secret, inRuntime(`${ns.hostName()}-credentials`)],
    [DaemonSet, inRuntime(ns.stem)],
    [Node, { name: ns.nodeName() }],
    [BareMetalHost, inRuntime(ns.hostName())],
    [IpPool, inRuntime(`ippool-10-${ns.octet}-0-0-16`)],
  ];
  for (const [kind, ref] of marked) await other.mergePatch(kind, ref, mark);
  await other.mergePatch(BareMetalHost, inRuntime(ns.hostName()), {
    spec: { ...theirs, bmc: { disableCertificateVerification: false } },
  });
  await ns.setSpec({
    bmcCredentials: { password: 'new' },
    daemonSetOptions: { sushyImage: 'mine' },
    nodes: [set({ count: 2, bmhLabels: { a: 'b' } })],
  });
  await ns.restarted();

  expect((await ns.host()).spec).toMatchObject({
    ...theirs,
    bmc: { disableCertificateVerification: true },
  });
  for (const [kind, ref] of marked) expect(await ns.client.get(kind, ref)).toMatchObject(mark);
  await ns.patchHost({ spec: { consumerRef: null, image: null } });
  await until(async () =>
    expect((await ns.host()).spec.networkData.name).toBe(`${ns.hostName()}-network-data`),
  );
});

test.concurrent("a node's new address is reported, and written once the host is detached", async () => {
  const ns = await VinoNamespace.ready();
  await ns.available();
  await until(async () => {
    const node = await ns.node();
    await ns.client.replaceStatus(Node, node, {
      ...node.status,
      addresses: [{ type: 'InternalIP', address: '192.0.2.2' }],
    });
  });
  await ns.stalled(ns.hostName(), '192.0.2.1', '192.0.2.2', METAL3_DETACHED);
  expect((await ns.host()).spec.bmc.address).toContain('192.0.2.1');
  await ns.patchHost({ metadata: { annotations: { [METAL3_DETACHED]: '' } } });
  await ns.ready();
  expect((await ns.host()).spec.bmc.address).toContain('192.0.2.2');
});

test.concurrent(
  'a node that joins gets its hosts, and whatever is deleted comes back the same, with no edit',
  async () => {
    const ns = await VinoNamespace.ready();
    await ns.addNode('b');
    await until(async () => expect(await ns.host('worker-0', 'b')).toBeDefined());
    expect(valuesOn(await ns.node()).nodeCount).toBe(2);

    const host = await ns.host();
    const data = await ns.networkData();
    const { allocatedIPs } = await ns.pool();
    await ns.client.delete(IpPool, inRuntime(`ippool-10-${ns.octet}-0-0-16`));
    await ns.client.delete(BareMetalHost, host.metadata);
    await ns.client.delete(Secret, inRuntime(`${ns.hostName()}-network-data`));
    await until(async () => {
      const again = await ns.host();
      expect(again.metadata.uid).not.toBe(host.metadata.uid);
      expect([again.spec, await ns.networkData(), (await ns.pool()).allocatedIPs]).toEqual([
        host.spec,
        data,
        allocatedIPs,
      ]);
    });
    await ns.ready();
    expect((await ns.client.get(Vino, ns.ref())).metadata.generation).toBe(1);
  },
);

test.concurrent(
  'a node that is down, or whose pod is not scheduled, is named and holds up no other',
  async () => {
    const ns = await VinoNamespace.create({ a: { pod: 'unready' }, b: { pod: 'unscheduled' }, c: {} });
    await put(ns.vino());
    await until(async () =>
      expect(await ns.madeNames(BareMetalHost)).toEqual([ns.hostName('worker-0', 'c')]),
    );
    const status = await ns.waiting('1 of 3 pods ready', ns.nodeName('a'), ns.nodeName('b'));
    expect(findCondition(status.conditions, 'DaemonSetReady').status).toBe('False');
    expect(Object.values(await ns.holders()).join()).not.toContain(ns.nodeName('b'));

    for (const name of ['a', 'b']) suite.nodes.decide(ns.nodeName(name), 'works');
    await ns.ready();
    expect(await ns.madeNames(BareMetalHost)).toHaveLength(3);
  },
);

test.concurrent(
  'a lower count deletes the host, and its address is not reused while that lasts',
  async () => {
    const ns = await VinoNamespace.ready(() => workers(2));
    const surplus = ns.hostName('worker-1');
    await ns.available('worker-1');
    suite.metal3.hold(inRuntime(surplus));
    await ns.setSpec({ nodes: [set(), set({ name: 'early' })] });
    await ns.stalled('the VM early-0');
    await ns.client.delete(Pod, (await ns.made(Pod))[0].metadata);
    await ns.waiting('finish deleting', surplus);
    await until(async () => expect(await ns.networkData('early-0')).toContain(`10.${ns.octet}.0.13 `));
    expect((await ns.holders())[12]).toBe(`${surplus}/net`);
    expect(await ns.secret(`${surplus}-credentials`, 'password')).toBe(PASSWORD);

    suite.metal3.resume(inRuntime(surplus));
    await until(async () => expect((await ns.holders())[12]).toBeUndefined());
    expect((await ns.madeNames(Secret)).filter((name) => name.startsWith(surplus))).toEqual([]);
    await ns.setSpec({ nodes: [set(), set({ name: 'early' }), set({ name: 'late' })] });
    await ns.restarted();
    expect(await ns.networkData('late-0')).toMatch(/\.0\.12 52:54:00:..:00:04;$/);
  },
);

test.concurrent(
  'hosts go with a deselected node unless they are in use, with a deleted one once marked, and never with a pod',
  async () => {
    const ns = await VinoNamespace.ready(undefined, { a: {}, b: {}, c: {} });
    const { uid } = (await ns.host()).metadata;
    await ns.patchHost({ spec: { consumerRef: CONSUMER } }, 'worker-0', 'b');
    suite.nodes.decide(ns.nodeName('a'), 'unscheduled');
    await ns.client.delete(
      Pod,
      (await ns.made(Pod)).find(({ spec }) => spec.nodeName === ns.nodeName('a')).metadata,
    );
    await ns.waiting(`the pod on node ${ns.nodeName('a')} is missing`);
    await ns.labelNode('b', { test: null });
    await ns.client.delete(Node, { name: ns.nodeName('c') });

    await ns.stalled(ns.hostName('worker-0', 'b'), 'no longer selected', 'Machine users/one');
    await ns.patchHost(GIVEN_UP, 'worker-0', 'c');
    await until(async () => expect(Object.keys(await ns.holders())).toHaveLength(4));
    expect(await ns.madeNames(BareMetalHost)).toEqual([ns.hostName(), ns.hostName('worker-0', 'b')]);
    await ns.patchHost({ spec: { consumerRef: null } }, 'worker-0', 'b');
    await until(async () =>
      expect(Object.keys((await ns.node('b')).metadata.annotations ?? {}).join()).not.toContain('vino'),
    );
    expect(Object.values(await ns.holders())).toEqual([ns.nodeName(), `${ns.hostName()}/net`]);
    expect((await ns.pool()).allocatedRanges.map(({ allocatedTo }) => allocatedTo).filter(Boolean)).toEqual([
      ns.nodeName(),
    ]);
    expect((await ns.host()).metadata.uid).toBe(uid);
  },
);

test.concurrent(
  'deletion waits for a consumer and then for metal3, keeping the BMC until the hosts are gone',
  async () => {
    const ns = await VinoNamespace.ready(() => ({ vmBridge: 'br0' }));
    await ns.available();
    await ns.patchHost({ spec: { consumerRef: CONSUMER } });
    suite.metal3.hold(inRuntime(ns.hostName()));
    await ns.client.delete(Vino, ns.ref());
    await ns.stalled('Machine users/one');
    await ns.patchHost({ spec: { consumerRef: null } });
    await ns.waiting('finish deleting');
    expect(
      [await ns.madeNames(DaemonSet), await ns.madeNames(Secret), Object.keys(await ns.holders())].map(
        ({ length }) => length,
      ),
    ).toEqual([1, 2, 2]);

    const before = ns.writes().length;
    suite.metal3.resume(inRuntime(ns.hostName()));
    await ns.tornDown();
    const order = ns
      .writes()
      .slice(before)
      .map(({ resource }) => resource)
      .filter((resource) => !resource.startsWith('vinoes'));
    expect([...new Set(order)]).toEqual(['secrets', 'ippools', 'nodes', 'configmaps', 'daemonsets']);
  },
);

test.concurrent(
  'deletion finishes with the whole namespace, and without the DaemonSet or its pods',
  async () => {
    const ns = await VinoNamespace.ready();
    await ns.client.mergePatch(Vino, ns.ref(), {
      metadata: { annotations: { 'plinth.internal/paused': 'true' } },
    });
    await ns.setSpec({ pxeBootImageHost: 'seen' });
    await until(async () => expect((await ns.events()).map(({ reason }) => reason)).toContain('Paused'));
    await ns.client.delete(DaemonSet, inRuntime(ns.stem));
    await until(async () => expect(await ns.madeNames(Pod)).toEqual([]));
    await ns.client.delete(Namespace, { name: ns.namespace });
    await ns.tornDown();
  },
);

test.concurrent(
  'a broken template or an exhausted pool is reported, changes nothing, and delays no other Vino',
  async () => {
    const ns = await VinoNamespace.ready(({ octet }) => ({
      networks: [network(octet, { staticAllocationStop: `10.${octet}.0.12` })],
    }));
    await ns.available();
    const state = async () => [
      versions([...(await ns.made(BareMetalHost)), ...(await ns.made(Secret))]),
      await ns.pool(),
    ];
    const before = await state();
    await put(template(ns.namespace, 'a: 1\n{{ range 9000000000 }}{{ end }}'));
    await ns.stalled(`Secret ${ns.namespace}/template`, 'line 2, column 4', 'steps');
    await VinoNamespace.ready(() => ({
      networks: [
        oldNetwork(ns.octet, {
          allocationStart: `10.${ns.octet}.1.1`,
          allocationStop: `10.${ns.octet}.1.1`,
        }),
      ],
    }));
    expect((await state())[0]).toEqual(before[0]);

    const { allocatedIPs } = await ns.pool();
    await ns.setSpec(workers(3));
    await put(template(ns.namespace));
    const status = await ns.stalled('exhausted', `${ns.hostName('worker-2')}/net`);
    expect(findCondition(status.conditions, 'DaemonSetReady').status).toBe('True');
    await VinoNamespace.ready();
    expect(await state()).toMatchObject([before[0], { allocatedIPs }]);
    await ns.setSpec(workers(2));
    await ns.restarted();
  },
);

test.concurrent(
  'the younger of two Vinos on a node, or with one name, reports a conflict until the older goes',
  async () => {
    const ns = await VinoNamespace.ready();
    const second = ns.vino({}, 'a-second');
    await put(second);
    await reports(second.metadata, {
      isStalled: true,
      message: expect.stringContaining(`older Vino ${ns.namespace}/v`),
    });
    expect(await ns.madeNames(DaemonSet)).toEqual([ns.stem]);

    const namespace = `${ns.namespace}-a`;
    const twin = vino(namespace, 'second', { nodeSelector: { matchLabels: { no: 'node' } }, nodes: [] });
    await ns.client.delete(Vino, ns.ref());
    await reports(second.metadata, READY);
    await put({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }, twin);
    await reports(twin.metadata, {
      isStalled: true,
      message: expect.stringContaining(`Vino ${ns.namespace}/a-second`),
    });
    await ns.client.delete(Vino, twin.metadata);
    await until(async () => expect(await ns.client.get(Vino, twin.metadata)).toBeUndefined());
    expect(await ns.madeNames(BareMetalHost)).toEqual([`${ns.namespace}-a-second-${ns.nodeName()}-worker-0`]);
    expect(await ns.madeNames(DaemonSet)).toEqual([`${ns.namespace}-a-second`]);
  },
);

test.concurrent(
  'templates are waited for and followed, and one in a foreign namespace is never read',
  async () => {
    const ns = await VinoNamespace.create();
    await put(template('kube-system', 'foreign', 'foreign'));
    await put(
      ns.vino({
        daemonSetOptions: { namespacedName: { name: 'pods' } },
        nodes: [set({ networkDataTemplate: { namespace: 'kube-system', name: 'foreign' } })],
      }),
    );
    await ns.stalled('Secret kube-system/foreign', '--template-namespaces');
    expect(suite.lab.audit().filter(({ name }) => name === 'foreign')).toEqual([]);

    await ns.setSpec(workers(1));
    await ns.waiting(`ConfigMap ${ns.namespace}/pods`, 'does not exist');
    await put(daemonSetTemplate(POD.replace('image:', 'imgae:'), ns.namespace, 'pods'));
    await reports(ns.ref(), { reason: 'ReconciliationFailed', message: expect.stringContaining('imgae') });
    await put(daemonSetTemplate(POD, ns.namespace, 'pods'));
    await ns.ready();
  },
);

test.concurrent('a Vino with the longest name gets hosts that Kubernetes accepts', async () => {
  const ns = await VinoNamespace.create();
  const long = ns.vino(workers(2), 'v'.repeat(253));
  await put(long);
  await reports(long.metadata, READY);
  expect((await ns.madeNames(BareMetalHost)).map(({ length }) => length)).toEqual([240, 240]);
  await ns.client.delete(Vino, long.metadata);
  await until(async () =>
    expect([await ns.madeNames(BareMetalHost), await ns.madeNames(Secret), await ns.holders()]).toEqual([
      [],
      [],
      {},
    ]),
  );
});

test.concurrent.each([
  ['a higher count', workers(2), 'the VM worker-1'],
  ['a new password', { bmcCredentials: { password: 'new' } }, 'the new BMC credentials'],
])('after %s a Vino is not ready until a person has restarted its pod', async (_, spec, lack) => {
  const ns = await VinoNamespace.ready();
  const pods = await ns.madeNames(Pod);
  await ns.setSpec(spec);
  const status = await ns.stalled(ns.nodeName(), lack, `Delete Pod vino-system/${pods[0]}`);
  expect(status.nodes).toMatchObject([{ name: ns.nodeName(), vms: ['worker-0'], restartNeeded: true }]);
  expect(await ns.madeNames(Pod)).toEqual(pods);
  expect((await ns.events()).some(({ reason }) => reason === 'PodRestartNeeded')).toBe('nodes' in spec);

  await ns.client.delete(Pod, inRuntime(pods[0]));
  expect((await ns.ready()).nodes[0]).not.toHaveProperty('restartNeeded');
});

const IMAGE = { online: true, image: { url: 'http://images.invalid/os', checksum: 'x' } };

/** Two hosts on each of two nodes, of which one has an image, under a template that would roll its pods. */
async function provisioned() {
  const ns = await VinoNamespace.create({ a: {}, b: {} });
  const spec = { ...workers(2), daemonSetOptions: { namespacedName: { name: 'pods' } } };
  await put(daemonSetTemplate(POD, ns.namespace, 'pods'), ns.vino(spec));
  await ns.ready();
  await ns.patchHost({ spec: IMAGE });
  await until(async () => expect((await ns.made(DaemonSet))[0].spec.updateStrategy.type).toBe('OnDelete'));
  await ns.ready();
  return { ns, spec };
}

const uids = async (ns, kinds) =>
  (await Promise.all(kinds.map((kind) => ns.made(kind))))
    .flat()
    .map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);

const contentOf = async (ns) => [
  await ns.pool(),
  (await ns.made(BareMetalHost)).map(({ spec }) => spec),
  (await ns.made(Secret)).map(({ data }) => data),
  valuesOn(await ns.node()),
];

const everything = async (ns) => [
  await contentOf(ns),
  await uids(ns, [BareMetalHost, Secret, DaemonSet, Pod]),
];

test.concurrent(
  'typos are held back while a host has an image, and once corrected all is as it was',
  async () => {
    const { ns, spec } = await provisioned();
    const before = await everything(ns);
    const other = network(ns.octet + 100, { macPrefix: undefined });
    for (const [typo, ...parts] of [
      [{ nodeSelector: { matchLabels: { test: 'typo' } } }, 'nodeSelector', RELEASE_ANNOTATION],
      [{ nodes: [set({ name: 'wroker', count: 2 })] }, 'spec.nodes', RELEASE_ANNOTATION],
      [workers(0), 'spec.nodes', RELEASE_ANNOTATION],
      [{ networks: [other] }, `10.${ns.octet}.0.11`, 'plinth.internal/confirm-addresses='],
    ]) {
      await ns.setSpec(typo);
      await ns.stalled('held back', ns.hostName(), ...parts);
      await ns.setSpec(ns.vino(spec).spec);
      await ns.ready();
      expect(await everything(ns)).toEqual(before);
    }
  },
);

test.concurrent(
  'another image replaces no pod under a host in use, stays ready, and the status names what runs',
  async () => {
    const { ns } = await provisioned();
    const before = await everything(ns);
    await put(daemonSetTemplate(POD.replace('image: sushy', 'image: newer'), ns.namespace, 'pods'));
    const { nodes } = await reports(ns.ref(), {
      ...READY,
      message: expect.stringContaining('updated 0 of 2 pods'),
    });
    expect(nodes).toEqual(
      ['a', 'b'].map((name) => ({
        name: ns.nodeName(name),
        images: { sushy: 'sushy' },
        vms: ['worker-0', 'worker-1'],
      })),
    );
    expect(await everything(ns)).toEqual(before);
  },
);

test.concurrent('a Node that is absent for a while keeps its hosts, IPs and MACs', async () => {
  const { ns } = await provisioned();
  const state = async () => [await contentOf(ns), await uids(ns, [BareMetalHost, Secret])];
  const before = await state();
  for (const name of ['a', 'b']) await ns.client.delete(Node, { name: ns.nodeName(name) });
  await ns.waiting(
    `node ${ns.nodeName('a')} is absent`,
    `node ${ns.nodeName('b')} is absent`,
    RELEASE_ANNOTATION,
  );
  for (const name of ['b', 'a']) await ns.addNode(name);
  await ns.ready();
  expect(await state()).toEqual(before);
});

test.concurrent(
  'an orphaning delete keeps everything from other Vinos too, and the Vino takes it back',
  async () => {
    const { ns, spec } = await provisioned();
    const before = await everything(ns);
    await suite.lab.kubectl(['delete', 'vino', '-n', ns.namespace, 'v', '--cascade=orphan']);
    const rival = ns.vino(spec, 'rival');
    await put(rival);
    await reports(rival.metadata, {
      isStalled: true,
      message: expect.stringContaining(`Vino ${ns.namespace}/v, which has`),
    });
    await suite.lab.kubectl(['delete', 'vino', '-n', ns.namespace, 'rival']);
    expect(await everything(ns)).toEqual(before);

    await put(ns.vino(spec));
    await ns.ready();
    expect(await everything(ns)).toEqual(before);
    await ns.client.delete(Vino, ns.ref());
    await ns.tornDown(['a', 'b']);
  },
);

test.concurrent.each([
  ['Vino', 'IPPool', 'BareMetalHost', 'Node'],
  ['Node', 'Vino', 'BareMetalHost', 'IPPool'],
  ['BareMetalHost', 'Node', 'Vino', 'IPPool'],
  ['IPPool', 'Node', 'Vino', 'BareMetalHost'],
])(
  'a restore in the order %s, %s, %s, %s waits for what is missing, and makes nothing in its place',
  async (first, second, third, last) => {
    const order = [first, second, third, last];
    const { ns } = await provisioned();
    const before = await contentOf(ns);
    const poolRef = inRuntime(`ippool-10-${ns.octet}-0-0-16`);
    const backup = [
      await ns.client.get(Vino, ns.ref()),
      await ns.client.get(IpPool, poolRef),
      ...(await ns.made(BareMetalHost)),
    ];
    await ns.client.delete(Vino, ns.ref());
    await ns.tornDown(['a', 'b']);
    await ns.client.delete(IpPool, poolRef);
    for (const name of ['a', 'b']) await suite.nodes.remove(ns.nodeName(name));

    for (const [index, kind] of order.entries()) {
      // The second node comes first, and would get the first one's addresses.
      if (kind === 'Node') for (const name of ['b', 'a']) await ns.addNode(name);
      for (const { apiVersion, metadata, spec } of backup.filter((object) => object.kind === kind)) {
        const { namespace, name, labels, annotations } = metadata;
        await suite.lab.kubectl(
          ['create', '-f', '-'],
          [{ apiVersion, kind, metadata: { namespace, name, labels, annotations }, spec }],
        );
      }
      if (index < order.indexOf('Vino') || index === order.length - 1) continue;
      await ns.waiting('was restored', `${order[index + 1]} `);
      expect([await ns.madeNames(DaemonSet), await ns.madeNames(Secret)]).toEqual([[], []]);
    }
    await ns.ready();
    expect(await contentOf(ns)).toEqual(before);
  },
);

test.concurrent('the password reaches only Secrets', async () => {
  const password = 'only-in-secrets';
  const ns = await VinoNamespace.ready(() => ({
    vmBridge: 'br0',
    bmcCredentials: { username: 'admin', password },
  }));
  await put(template(ns.namespace, '{{ fail .VNCPassword }}'));
  const status = await ns.stalled('fail');
  const others = await Promise.all([ConfigMap, DaemonSet, Pod, BareMetalHost].map((kind) => ns.made(kind)));
  expect(others.map(({ length }) => length)).toEqual([1, 1, 1, 1]);
  const metrics = await (await suite.app.fetch('/metrics')).text();
  expect(
    JSON.stringify([status, others, await ns.node(), await ns.events(), suite.app.output(), metrics]),
  ).not.toContain(password);
  expect(await ns.secret(`${ns.stem}-credentials`, 'password')).toBe(password);
  const pool = { pool: `ippool-10-${ns.octet}-0-0-16` };
  expect([
    await suite.app.metric('plinth_vino_pool_used', pool),
    await suite.app.metric('plinth_vino_pool_free', pool),
  ]).toEqual([2, 239]);
});
