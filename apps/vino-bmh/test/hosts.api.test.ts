import { complete, ConfigMap, DaemonSet, Node, Pod, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, METAL3_DETACHED } from '@plinth/api-machines';
import { IpPool, Vino } from '@plinth/api-vino';
import { findCondition } from '@plinth/conditions';
import { until } from '@plinth/lab';
import { CloudInit } from '@plinth/lab-stand-ins';
import { suite } from '@plinth/lab/testing';
import { parse } from 'yaml';
import { set, template, workers } from './fixtures';
import { inRuntime, put, READY, reports, useVinoBmh, VinoNamespace } from './setup';
import { valuesOn } from './plans';

useVinoBmh();

const CONSUMER = { kind: 'Machine', namespace: 'users', name: 'one' };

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
  };
  const mark = { metadata: { labels: { theirs: 'kept' }, annotations: { theirs: 'kept' } } };
  const marked = [
    [Secret, inRuntime(`${ns.hostName()}-credentials`)],
    [DaemonSet, inRuntime(ns.stem)],
    [Node, { name: ns.nodeName() }],
    [BareMetalHost, inRuntime(ns.hostName())],
    [IpPool, inRuntime(`ippool-10-${ns.octet}-0-0-16`)],
  ];
  await other.create(Secret, complete(Secret, { metadata: inRuntime('theirs') }));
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
  const status = await ns.stalled(ns.nodeName(), lack, `delete Pod vino-system/${pods[0]}`);
  expect(status.nodes).toMatchObject([{ name: ns.nodeName(), vms: ['worker-0'], restartNeeded: true }]);
  expect(await ns.madeNames(Pod)).toEqual(pods);
  const warnings = await ns.events('PodRestartNeeded');
  expect(warnings.some(({ message }) => message.includes('has no VM for'))).toBe('nodes' in spec);

  await ns.client.delete(Pod, inRuntime(pods[0]));
  expect((await ns.ready()).nodes[0]).not.toHaveProperty('restartNeeded');
});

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
