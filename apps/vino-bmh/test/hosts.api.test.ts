import { ConfigMap, DaemonSet, Namespace, Node, Pod, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, METAL3_DETACHED } from '@plinth/api-machines';
import { IpPool, RELEASE_ANNOTATION, Vino } from '@plinth/api-vino';
import { findCondition } from '@plinth/conditions';
import { until } from '@plinth/lab';
import { CloudInit } from '@plinth/lab-stand-ins';
import { parse } from 'yaml';
import { daemonSetTemplate, network, oldNetwork, PASSWORD, POD, set, template, vino } from './fixtures';
import { inRuntime, put, READY, reports, Stage, useLab, world } from './harness';
import { valuesOn } from './plans';

useLab();

const workers = (count) => ({ nodes: [set({ count })] });
const CONSUMER = { kind: 'Machine', namespace: 'users', name: 'one' };
const RELEASED = { metadata: { annotations: { [RELEASE_ANNOTATION]: 'true' } } };
const versions = (objects) => objects.map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`);

test.concurrent(
  "the example becomes ready, and Debian's cloud-init converts its network data",
  async () => {
    const { lab, nodes } = world;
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
    const stage = await Stage.ready(
      () => ({ nodeLabelKeysToCopy: ['rack', 'row'], nodes: [set({ bmhLabels: { old: 'x' } })] }),
      { a: { labels: { rack: 'r1' } } },
    );
    await stage.edit({
      bmcCredentials: { password: 'new' },
      nodes: [set({ bmhLabels: { fresh: 'y' } })],
      vmBridge: 'br7',
      daemonSetOptions: { sushyImage: 'mine' },
    });
    await stage.restarted();
    for (const stem of [stage.stem, stage.hostName()])
      expect(await stage.secret(`${stem}-credentials`, 'password')).toBe('new');
    expect((await stage.made(DaemonSet))[0].spec.template.spec.containers[1].image).toBe('mine');
    await stage.edit({ vmBridge: 'br8' });
    await stage.ready();
    expect(parse((await stage.made(ConfigMap))[0].data['vino-spec']).vmBridge).toBe('br8');

    await put(template(stage.namespace, 'for {{ .Name }}'));
    await until(async () => expect(await stage.networkData()).toBe('for worker-0'));
    await stage.labelNode('a', { rack: null, row: '7' });
    await until(async () =>
      expect((await stage.host()).metadata.labels).toEqual({
        fresh: 'y',
        row: '7',
        'vino.airshipit.org/cr-name': 'v',
        'vino.airshipit.org/cr-namespace': stage.namespace,
      }),
    );
  },
);

test.concurrent("a consumer's and metal3's fields are left alone, and ours are repaired", async () => {
  const stage = await Stage.ready();
  // The field manager of most Go operators, the original among them.
  const other = world.lab.connect('manager');
  const theirs = {
    online: true,
    consumerRef: CONSUMER,
    image: { url: 'http://images.invalid/os', checksum: 'x' },
    networkData: { name: 'theirs' },
    bootMACAddress: '02:aa:aa:aa:aa:aa',
  };
  const mark = { metadata: { labels: { theirs: 'kept' }, annotations: { theirs: 'kept' } } };
  const marked = [
    [Secret, inRuntime(`${stage.hostName()}-credentials`)],
    [DaemonSet, inRuntime(stage.stem)],
    [Node, { name: stage.nodeName() }],
    [BareMetalHost, inRuntime(stage.hostName())],
    [IpPool, inRuntime(`ippool-10-${stage.octet}-0-0-16`)],
  ];
  for (const [kind, ref] of marked) await other.mergePatch(kind, ref, mark);
  await other.mergePatch(BareMetalHost, inRuntime(stage.hostName()), {
    spec: { ...theirs, bmc: { disableCertificateVerification: false } },
  });
  await stage.edit({
    bmcCredentials: { password: 'new' },
    daemonSetOptions: { sushyImage: 'mine' },
    nodes: [set({ count: 2, bmhLabels: { a: 'b' } })],
  });
  await stage.restarted();

  expect((await stage.host()).spec).toMatchObject({
    ...theirs,
    bmc: { disableCertificateVerification: true },
  });
  for (const [kind, ref] of marked) expect(await stage.api.get(kind, ref)).toMatchObject(mark);
  await stage.patchHost({ spec: { consumerRef: null, image: null } });
  await until(async () =>
    expect((await stage.host()).spec.networkData.name).toBe(`${stage.hostName()}-network-data`),
  );
});

test.concurrent("a node's new address is reported, and written once the host is detached", async () => {
  const stage = await Stage.ready();
  await stage.available();
  await until(async () => {
    const node = await stage.node();
    await stage.api.replaceStatus(Node, node, {
      ...node.status,
      addresses: [{ type: 'InternalIP', address: '192.0.2.2' }],
    });
  });
  await stage.stalled(stage.hostName(), '192.0.2.1', '192.0.2.2', METAL3_DETACHED);
  expect((await stage.host()).spec.bmc.address).toContain('192.0.2.1');
  await stage.patchHost({ metadata: { annotations: { [METAL3_DETACHED]: '' } } });
  await stage.ready();
  expect((await stage.host()).spec.bmc.address).toContain('192.0.2.2');
});

test.concurrent(
  'a node that joins gets its hosts, and whatever is deleted comes back the same, with no edit',
  async () => {
    const stage = await Stage.ready();
    await stage.addNode('b');
    await until(async () => expect(await stage.host('worker-0', 'b')).toBeDefined());
    expect(valuesOn(await stage.node()).nodeCount).toBe(2);

    const host = await stage.host();
    const data = await stage.networkData();
    const { allocatedIPs } = await stage.pool();
    await stage.api.delete(IpPool, inRuntime(`ippool-10-${stage.octet}-0-0-16`));
    await stage.api.delete(BareMetalHost, host.metadata);
    await stage.api.delete(Secret, inRuntime(`${stage.hostName()}-network-data`));
    await until(async () => {
      const again = await stage.host();
      expect(again.metadata.uid).not.toBe(host.metadata.uid);
      expect([again.spec, await stage.networkData(), (await stage.pool()).allocatedIPs]).toEqual([
        host.spec,
        data,
        allocatedIPs,
      ]);
    });
    await stage.ready();
    expect((await stage.api.get(Vino, stage.ref)).metadata.generation).toBe(1);
  },
);

test.concurrent(
  'a node that is down, or whose pod is not scheduled, is named and holds up no other',
  async () => {
    const stage = await Stage.create({ a: { pod: 'unready' }, b: { pod: 'unscheduled' }, c: {} });
    await put(stage.vino());
    await until(async () =>
      expect(await stage.names(BareMetalHost)).toEqual([stage.hostName('worker-0', 'c')]),
    );
    const status = await stage.waiting('1 of 3 pods ready', stage.nodeName('a'), stage.nodeName('b'));
    expect(findCondition(status.conditions, 'DaemonSetReady').status).toBe('False');
    expect(Object.values(await stage.holders()).join()).not.toContain(stage.nodeName('b'));

    for (const name of ['a', 'b']) world.nodes.decide(stage.nodeName(name), 'works');
    await stage.ready();
    expect(await stage.names(BareMetalHost)).toHaveLength(3);
  },
);

test.concurrent(
  'a lower count deletes the host, and its address is not reused while that lasts',
  async () => {
    const stage = await Stage.ready(() => workers(2));
    const surplus = stage.hostName('worker-1');
    await stage.available('worker-1');
    world.metal3.hold(inRuntime(surplus));
    await stage.edit({ nodes: [set(), set({ name: 'early' })] });
    await stage.stalled('the VM early-0');
    await stage.api.delete(Pod, (await stage.made(Pod))[0].metadata);
    await stage.waiting('finish deleting', surplus);
    await until(async () => expect(await stage.networkData('early-0')).toContain(`10.${stage.octet}.0.13 `));
    expect((await stage.holders())[12]).toBe(`${surplus}/net`);
    expect(await stage.secret(`${surplus}-credentials`, 'password')).toBe(PASSWORD);

    world.metal3.release(inRuntime(surplus));
    await until(async () => expect((await stage.holders())[12]).toBeUndefined());
    expect((await stage.names(Secret)).filter((name) => name.startsWith(surplus))).toEqual([]);
    await stage.edit({ nodes: [set(), set({ name: 'early' }), set({ name: 'late' })] });
    await stage.restarted();
    expect(await stage.networkData('late-0')).toMatch(/\.0\.12 52:54:00:..:00:04;$/);
  },
);

test.concurrent(
  'hosts go with a deselected node unless they are in use, with a deleted one once marked, and never with a pod',
  async () => {
    const stage = await Stage.ready(undefined, { a: {}, b: {}, c: {} });
    const { uid } = (await stage.host()).metadata;
    await stage.patchHost({ spec: { consumerRef: CONSUMER } }, 'worker-0', 'b');
    world.nodes.decide(stage.nodeName('a'), 'unscheduled');
    await stage.api.delete(
      Pod,
      (await stage.made(Pod)).find(({ spec }) => spec.nodeName === stage.nodeName('a')).metadata,
    );
    await stage.waiting(`the pod on node ${stage.nodeName('a')} is missing`);
    await stage.labelNode('b', { stage: null });
    await stage.api.delete(Node, { name: stage.nodeName('c') });

    await stage.stalled(stage.hostName('worker-0', 'b'), 'no longer selected', 'Machine users/one');
    await stage.patchHost(RELEASED, 'worker-0', 'c');
    await until(async () => expect(Object.keys(await stage.holders())).toHaveLength(4));
    expect(await stage.names(BareMetalHost)).toEqual([stage.hostName(), stage.hostName('worker-0', 'b')]);
    await stage.patchHost({ spec: { consumerRef: null } }, 'worker-0', 'b');
    await until(async () =>
      expect(Object.keys((await stage.node('b')).metadata.annotations ?? {}).join()).not.toContain('vino'),
    );
    expect(Object.values(await stage.holders())).toEqual([stage.nodeName(), `${stage.hostName()}/net`]);
    expect(
      (await stage.pool()).allocatedRanges.map(({ allocatedTo }) => allocatedTo).filter(Boolean),
    ).toEqual([stage.nodeName()]);
    expect((await stage.host()).metadata.uid).toBe(uid);
  },
);

test.concurrent(
  'deletion waits for a consumer and then for metal3, keeping the BMC until the hosts are gone',
  async () => {
    const stage = await Stage.ready(() => ({ vmBridge: 'br0' }));
    await stage.available();
    await stage.patchHost({ spec: { consumerRef: CONSUMER } });
    world.metal3.hold(inRuntime(stage.hostName()));
    await stage.api.delete(Vino, stage.ref);
    await stage.stalled('Machine users/one');
    await stage.patchHost({ spec: { consumerRef: null } });
    await stage.waiting('finish deleting');
    expect(
      [await stage.names(DaemonSet), await stage.names(Secret), Object.keys(await stage.holders())].map(
        ({ length }) => length,
      ),
    ).toEqual([1, 2, 2]);

    const before = stage.writes().length;
    world.metal3.release(inRuntime(stage.hostName()));
    await stage.gone();
    const order = stage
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
    const stage = await Stage.ready();
    await stage.api.mergePatch(Vino, stage.ref, {
      metadata: { annotations: { 'plinth.internal/paused': 'true' } },
    });
    await stage.edit({ pxeBootImageHost: 'seen' });
    await until(async () => expect((await stage.events()).map(({ reason }) => reason)).toContain('Paused'));
    await stage.api.delete(DaemonSet, inRuntime(stage.stem));
    await until(async () => expect(await stage.names(Pod)).toEqual([]));
    await stage.api.delete(Namespace, { name: stage.namespace });
    await stage.gone();
  },
);

test.concurrent(
  'a broken template or an exhausted pool is reported, changes nothing, and delays no other Vino',
  async () => {
    const stage = await Stage.ready(({ octet }) => ({
      networks: [network(octet, { staticAllocationStop: `10.${octet}.0.12` })],
    }));
    await stage.available();
    const state = async () => [
      versions([...(await stage.made(BareMetalHost)), ...(await stage.made(Secret))]),
      await stage.pool(),
    ];
    const before = await state();
    await put(template(stage.namespace, 'a: 1\n{{ range 9000000000 }}{{ end }}'));
    await stage.stalled(`Secret ${stage.namespace}/template`, 'line 2, column 4', 'steps');
    await Stage.ready(() => ({
      networks: [
        oldNetwork(stage.octet, {
          allocationStart: `10.${stage.octet}.1.1`,
          allocationStop: `10.${stage.octet}.1.1`,
        }),
      ],
    }));
    expect((await state())[0]).toEqual(before[0]);

    const { allocatedIPs } = await stage.pool();
    await stage.edit(workers(3));
    await put(template(stage.namespace));
    const status = await stage.stalled('exhausted', `${stage.hostName('worker-2')}/net`);
    expect(findCondition(status.conditions, 'DaemonSetReady').status).toBe('True');
    await Stage.ready();
    expect(await state()).toMatchObject([before[0], { allocatedIPs }]);
    await stage.edit(workers(2));
    await stage.restarted();
  },
);

test.concurrent(
  'the younger of two Vinos on a node, or with one name, reports a conflict until the older goes',
  async () => {
    const stage = await Stage.ready();
    const second = stage.vino({}, 'a-second');
    await put(second);
    await reports(second.metadata, {
      isStalled: true,
      message: expect.stringContaining(`older Vino ${stage.namespace}/v`),
    });
    expect(await stage.names(DaemonSet)).toEqual([stage.stem]);

    const namespace = `${stage.namespace}-a`;
    const twin = vino(namespace, 'second', { nodeSelector: { matchLabels: { no: 'node' } }, nodes: [] });
    await stage.api.delete(Vino, stage.ref);
    await reports(second.metadata, READY);
    await put({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }, twin);
    await reports(twin.metadata, {
      isStalled: true,
      message: expect.stringContaining(`Vino ${stage.namespace}/a-second`),
    });
    await stage.api.delete(Vino, twin.metadata);
    await until(async () => expect(await stage.api.get(Vino, twin.metadata)).toBeUndefined());
    expect(await stage.names(BareMetalHost)).toEqual([
      `${stage.namespace}-a-second-${stage.nodeName()}-worker-0`,
    ]);
    expect(await stage.names(DaemonSet)).toEqual([`${stage.namespace}-a-second`]);
  },
);

test.concurrent(
  'templates are waited for and followed, and one in a foreign namespace is never read',
  async () => {
    const stage = await Stage.create();
    await put(template('kube-system', 'foreign', 'foreign'));
    await put(
      stage.vino({
        daemonSetOptions: { namespacedName: { name: 'pods' } },
        nodes: [set({ networkDataTemplate: { namespace: 'kube-system', name: 'foreign' } })],
      }),
    );
    await stage.stalled('Secret kube-system/foreign', '--template-namespaces');
    expect(world.lab.audit().filter(({ name }) => name === 'foreign')).toEqual([]);

    await stage.edit(workers(1));
    await stage.waiting(`ConfigMap ${stage.namespace}/pods`, 'does not exist');
    await put(daemonSetTemplate(POD.replace('image:', 'imgae:'), stage.namespace, 'pods'));
    await reports(stage.ref, { reason: 'ReconciliationFailed', message: expect.stringContaining('imgae') });
    await put(daemonSetTemplate(POD, stage.namespace, 'pods'));
    await stage.ready();
  },
);

test.concurrent('a Vino with the longest name gets hosts that Kubernetes accepts', async () => {
  const stage = await Stage.create();
  const long = stage.vino(workers(2), 'v'.repeat(253));
  await put(long);
  await reports(long.metadata, READY);
  expect((await stage.names(BareMetalHost)).map(({ length }) => length)).toEqual([240, 240]);
  await stage.api.delete(Vino, long.metadata);
  await until(async () =>
    expect([await stage.names(BareMetalHost), await stage.names(Secret), await stage.holders()]).toEqual([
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
  const stage = await Stage.ready();
  const pods = await stage.names(Pod);
  await stage.edit(spec);
  const status = await stage.stalled(stage.nodeName(), lack, `Delete Pod vino-system/${pods[0]}`);
  expect(status.nodes).toMatchObject([{ name: stage.nodeName(), vms: ['worker-0'], restartNeeded: true }]);
  expect(await stage.names(Pod)).toEqual(pods);
  expect((await stage.events()).some(({ reason }) => reason === 'PodRestartNeeded')).toBe('nodes' in spec);

  await stage.api.delete(Pod, inRuntime(pods[0]));
  expect((await stage.ready()).nodes[0]).not.toHaveProperty('restartNeeded');
});

const IMAGE = { online: true, image: { url: 'http://images.invalid/os', checksum: 'x' } };

/** Two hosts on each of two nodes, of which one has an image, under a template that would roll its pods. */
async function provisioned() {
  const stage = await Stage.create({ a: {}, b: {} });
  const spec = { ...workers(2), daemonSetOptions: { namespacedName: { name: 'pods' } } };
  await put(daemonSetTemplate(POD, stage.namespace, 'pods'), stage.vino(spec));
  await stage.ready();
  await stage.patchHost({ spec: IMAGE });
  await until(async () => expect((await stage.made(DaemonSet))[0].spec.updateStrategy.type).toBe('OnDelete'));
  await stage.ready();
  return { stage, spec };
}

const uids = async (stage, kinds) =>
  (await Promise.all(kinds.map((kind) => stage.made(kind))))
    .flat()
    .map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);

const contentOf = async (stage) => [
  await stage.pool(),
  (await stage.made(BareMetalHost)).map(({ spec }) => spec),
  (await stage.made(Secret)).map(({ data }) => data),
  valuesOn(await stage.node()),
];

const everything = async (stage) => [
  await contentOf(stage),
  await uids(stage, [BareMetalHost, Secret, DaemonSet, Pod]),
];

test.concurrent(
  'typos are held back while a host has an image, and once corrected all is as it was',
  async () => {
    const { stage, spec } = await provisioned();
    const before = await everything(stage);
    const other = network(stage.octet + 100, { macPrefix: undefined });
    for (const [typo, ...parts] of [
      [{ nodeSelector: { matchLabels: { stage: 'typo' } } }, 'nodeSelector', RELEASE_ANNOTATION],
      [{ nodes: [set({ name: 'wroker', count: 2 })] }, 'spec.nodes', RELEASE_ANNOTATION],
      [workers(0), 'spec.nodes', RELEASE_ANNOTATION],
      [{ networks: [other] }, `10.${stage.octet}.0.11`, 'plinth.internal/confirm-addresses='],
    ]) {
      await stage.edit(typo);
      await stage.stalled('held back', stage.hostName(), ...parts);
      await stage.edit(stage.vino(spec).spec);
      await stage.ready();
      expect(await everything(stage)).toEqual(before);
    }
  },
);

test.concurrent(
  'another image replaces no pod under a host in use, stays ready, and the status names what runs',
  async () => {
    const { stage } = await provisioned();
    const before = await everything(stage);
    await put(daemonSetTemplate(POD.replace('image: sushy', 'image: newer'), stage.namespace, 'pods'));
    const { nodes } = await reports(stage.ref, {
      ...READY,
      message: expect.stringContaining('updated 0 of 2 pods'),
    });
    expect(nodes).toEqual(
      ['a', 'b'].map((name) => ({
        name: stage.nodeName(name),
        images: { sushy: 'sushy' },
        vms: ['worker-0', 'worker-1'],
      })),
    );
    expect(await everything(stage)).toEqual(before);
  },
);

test.concurrent('a Node that is absent for a while keeps its hosts, IPs and MACs', async () => {
  const { stage } = await provisioned();
  const state = async () => [await contentOf(stage), await uids(stage, [BareMetalHost, Secret])];
  const before = await state();
  for (const name of ['a', 'b']) await stage.api.delete(Node, { name: stage.nodeName(name) });
  await stage.waiting(
    `node ${stage.nodeName('a')} is absent`,
    `node ${stage.nodeName('b')} is absent`,
    RELEASE_ANNOTATION,
  );
  for (const name of ['b', 'a']) await stage.addNode(name);
  await stage.ready();
  expect(await state()).toEqual(before);
});

test.concurrent(
  'an orphaning delete keeps everything from other Vinos too, and the Vino takes it back',
  async () => {
    const { stage, spec } = await provisioned();
    const before = await everything(stage);
    await world.lab.kubectl(['delete', 'vino', '-n', stage.namespace, 'v', '--cascade=orphan']);
    const rival = stage.vino(spec, 'rival');
    await put(rival);
    await reports(rival.metadata, {
      isStalled: true,
      message: expect.stringContaining(`Vino ${stage.namespace}/v, which has`),
    });
    await world.lab.kubectl(['delete', 'vino', '-n', stage.namespace, 'rival']);
    expect(await everything(stage)).toEqual(before);

    await put(stage.vino(spec));
    await stage.ready();
    expect(await everything(stage)).toEqual(before);
    await stage.api.delete(Vino, stage.ref);
    await stage.gone(['a', 'b']);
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
    const { stage } = await provisioned();
    const before = await contentOf(stage);
    const poolRef = inRuntime(`ippool-10-${stage.octet}-0-0-16`);
    const backup = [
      await stage.api.get(Vino, stage.ref),
      await stage.api.get(IpPool, poolRef),
      ...(await stage.made(BareMetalHost)),
    ];
    await stage.api.delete(Vino, stage.ref);
    await stage.gone(['a', 'b']);
    await stage.api.delete(IpPool, poolRef);
    for (const name of ['a', 'b']) await world.nodes.remove(stage.nodeName(name));

    for (const [index, kind] of order.entries()) {
      // The second node comes first, and would get the first one's addresses.
      if (kind === 'Node') for (const name of ['b', 'a']) await stage.addNode(name);
      for (const { apiVersion, metadata, spec } of backup.filter((object) => object.kind === kind)) {
        const { namespace, name, labels, annotations } = metadata;
        await world.lab.kubectl(
          ['create', '-f', '-'],
          [{ apiVersion, kind, metadata: { namespace, name, labels, annotations }, spec }],
        );
      }
      if (index < order.indexOf('Vino') || index === order.length - 1) continue;
      await stage.waiting('was restored', `${order[index + 1]} `);
      expect([await stage.names(DaemonSet), await stage.names(Secret)]).toEqual([[], []]);
    }
    await stage.ready();
    expect(await contentOf(stage)).toEqual(before);
  },
);

test.concurrent('the password reaches only Secrets', async () => {
  const password = 'only-in-secrets';
  const stage = await Stage.ready(() => ({
    vmBridge: 'br0',
    bmcCredentials: { username: 'admin', password },
  }));
  await put(template(stage.namespace, '{{ fail .VNCPassword }}'));
  const status = await stage.stalled('fail');
  const others = await Promise.all(
    [ConfigMap, DaemonSet, Pod, BareMetalHost].map((kind) => stage.made(kind)),
  );
  expect(others.map(({ length }) => length)).toEqual([1, 1, 1, 1]);
  const metrics = await (await world.app.fetch('/metrics')).text();
  expect(
    JSON.stringify([status, others, await stage.node(), await stage.events(), world.app.output(), metrics]),
  ).not.toContain(password);
  expect(await stage.secret(`${stage.stem}-credentials`, 'password')).toBe(password);
  const pool = { pool: `ippool-10-${stage.octet}-0-0-16` };
  expect([
    await world.app.metric('plinth_vino_pool_used', pool),
    await world.app.metric('plinth_vino_pool_free', pool),
  ]).toEqual([2, 239]);
});
