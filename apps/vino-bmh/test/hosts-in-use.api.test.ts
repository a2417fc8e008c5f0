import { DaemonSet, Node, Pod, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { IpPool, RELEASE_ANNOTATION, Vino } from '@plinth/api-vino';
import { until } from '@plinth/lab';
import { suite } from '@plinth/lab/testing';
import { daemonSetTemplate, network, POD, set, workers } from './fixtures';
import { inRuntime, put, READY, reports, useVinoBmh, VinoNamespace } from './setup';
import { valuesOn } from './plans';

useVinoBmh();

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
    // Whichever node has its pod first gets the first addresses.
    const [{ ipAddress }] = valuesOn(await ns.node()).domains[0].interfaces;
    for (const [typo, ...parts] of [
      [{ nodeSelector: { matchLabels: { test: 'typo' } } }, 'nodeSelector', RELEASE_ANNOTATION],
      [{ nodes: [set({ name: 'wroker', count: 2 })] }, 'spec.nodes', RELEASE_ANNOTATION],
      [workers(0), 'spec.nodes', RELEASE_ANNOTATION],
      [{ networks: [other] }, `${ipAddress} of BareMetalHost`, 'plinth.internal/confirm-addresses='],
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
