import { DaemonSet, Namespace, Node, Pod, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { RELEASE_ANNOTATION, Vino } from '@plinth/api-vino';
import { findCondition } from '@plinth/conditions';
import { until } from '@plinth/lab';
import { suite } from '@plinth/lab/testing';
import {
  daemonSetTemplate,
  network,
  oldNetwork,
  PASSWORD,
  POD,
  set,
  template,
  vino,
  workers,
} from './fixtures';
import { inRuntime, put, READY, reports, useVinoBmh, VinoNamespace } from './setup';

useVinoBmh();

const CONSUMER = { kind: 'Machine', namespace: 'users', name: 'one' };
const GIVEN_UP = { metadata: { annotations: { [RELEASE_ANNOTATION]: 'true' } } };
const versions = (objects) => objects.map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`);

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
