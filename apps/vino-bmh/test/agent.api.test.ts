import { X509Certificate } from 'node:crypto';
import { ConfigMap, DaemonSet, Pod, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, METAL3_DETACHED } from '@plinth/api-machines';
import { AGENT_ANNOTATION, Hypervisor, Vino } from '@plinth/api-vino';
import { suite } from '@plinth/lab/testing';
import { daemonSetTemplate, network, oldNetwork, PASSWORD, POD, set, workers } from './fixtures';
import { inRuntime, put, useVinoBmh, VinoNamespace } from './setup';

// The agent is simulated here. test/vms runs the real one.

useVinoBmh({ hasAgent: true });

const IMAGE = { online: true, image: { url: 'http://images.invalid/os', checksum: 'x' } };

const recordOf = (ns, node) => ns.client.get(Hypervisor, inRuntime(ns.nodeName(node)));
const vmsOf = (ns, node) => suite.nodes.agents.vmsOn(ns.nodeName(node));
const decide = (ns, behaviour) => suite.nodes.agents.decide(ns.nodeName(), behaviour);
const podUids = async (ns) => (await ns.made(Pod)).map(({ metadata }) => metadata.uid);

test.concurrent(
  'a Vino with no template gets two DaemonSets, and hosts with TLS from its own CA',
  async () => {
    const ns = await VinoNamespace.ready(() => ({
      redfish: { virtualMedia: true, verifyCertificate: true },
      nodes: [set({ enableVNC: true })],
    }));
    expect(await ns.madeNames(DaemonSet)).toEqual([`agent.${ns.stem}`, ns.stem]);
    expect((await ns.host()).spec).toMatchObject({
      bootMode: 'UEFI',
      bmc: {
        address: 'redfish-virtualmedia+https://192.0.2.1:8002/redfish/v1/Systems/worker-0',
        disableCertificateVerification: false,
      },
    });
    const certificate = new X509Certificate((await recordOf(ns)).spec.certificate);
    const ca = new X509Certificate(await ns.secret(`${ns.stem}-ca`, 'ca.crt'));
    expect([certificate.checkIP('192.0.2.1'), certificate.verify(ca.publicKey)]).toEqual(['192.0.2.1', true]);
    expect(JSON.stringify([await ns.node(), await recordOf(ns)])).not.toContain('p@ss');
    expect((await ns.get(Vino)).status.nodes).toMatchObject([
      { vms: ['worker-0'], images: { agent: expect.any(String) } },
    ]);
  },
);

test.concurrent(
  'a host appears only once its VM is defined, and a higher count replaces no pod',
  async () => {
    const ns = await VinoNamespace.ready();
    const pods = await podUids(ns);
    decide(ns, { reason: 'NodeTooSmall', cause: 'VM worker-1 needs 4096 MiB' });
    await ns.setSpec(workers(2));
    await ns.stalled('VM worker-1 needs 4096 MiB');
    expect(await ns.host('worker-1')).toBeUndefined();
    decide(ns, undefined);
    await ns.ready();
    expect([await ns.madeNames(BareMetalHost), await podUids(ns)]).toEqual([
      [ns.hostName(), ns.hostName('worker-1')],
      pods,
    ]);
  },
);

test.concurrent(
  'a VM keeps its address until it is deleted, and its name is then given to a new VM',
  async () => {
    const ns = await VinoNamespace.ready(() => workers(2));
    const before = vmsOf(ns);
    decide(ns, { reason: 'LibvirtUnavailable', cause: 'libvirt is not running' });
    await ns.setSpec(workers(1));
    await ns.eventually(async () => expect((await recordOf(ns)).spec.removals).toEqual([before['worker-1']]));
    await ns.waiting('libvirt is not running');
    expect(Object.values(await ns.holders())).toContain(`${ns.hostName('worker-1')}/net`);
    await ns.setSpec(workers(2));
    await ns.waiting('libvirt is not running');
    expect(await ns.host('worker-1')).toBeUndefined();
    decide(ns, undefined);
    await ns.ready();
    expect(vmsOf(ns)).toEqual({
      'worker-0': before['worker-0'],
      'worker-1': expect.not.stringMatching(before['worker-1']),
    });
  },
);

test.concurrent(
  'a host in use whose VM was lost with its node stalls the Vino until it is released',
  async () => {
    const ns = await VinoNamespace.ready(() => workers(2));
    await ns.patchHost({ spec: IMAGE });
    suite.nodes.agents.wipe(ns.nodeName());
    await ns.stalled(`lost the VM of BareMetalHost ${ns.hostName()}`);
    expect((await ns.get(Vino)).status.causes.map(({ reason }) => reason)).toEqual(['VMReplaced']);
    await ns.patchHost({ spec: { image: null, online: false } });
    await ns.ready();
    expect((await ns.host()).metadata.annotations['plinth.internal/vm-uuid']).toBe(vmsOf(ns)['worker-0']);
  },
);

test.concurrent('a VM that no record named is reported and kept', async () => {
  const ns = await VinoNamespace.ready(() => workers(2));
  const before = vmsOf(ns);
  decide(ns, 'stopped');
  await ns.setSpec(workers(1));
  await ns.eventually(async () => expect(await ns.host('worker-1')).toBeUndefined());
  await ns.client.delete(Hypervisor, inRuntime(ns.nodeName()));
  await ns.eventually(async () => expect((await recordOf(ns)).spec.vms).toHaveLength(1));
  decide(ns, undefined);
  await ns.until(Vino, 'v', ({ status }) =>
    expect(status.conditions[0].message).toContain('worker-1 on node'),
  );
  expect(vmsOf(ns)).toEqual(before);
});

test.concurrent('a machine in use keeps its hardware, and gets the new one when it is released', async () => {
  const ns = await VinoNamespace.ready(() => workers(2));
  await ns.patchHost({ spec: IMAGE });
  await ns.setSpec({ nodes: [set({ count: 2, cpus: 4, diskGiB: 99, firmware: 'bios' })] });
  const sizes = async () => (await recordOf(ns)).spec.vms.map(({ cpus, disks }) => [cpus, disks[0].sizeGiB]);
  expect((await ns.ready()).conditions[0].message).toContain('VM worker-0 on node');
  expect([await sizes(), (await ns.host()).spec.bootMode, (await ns.host('worker-1')).spec.bootMode]).toEqual(
    [
      [
        [1, 20],
        [4, 99],
      ],
      'UEFI',
      'legacy',
    ],
  );
  await ns.patchHost({ spec: { image: null } });
  await ns.eventually(async () =>
    expect(await sizes()).toEqual([
      [4, 99],
      [4, 99],
    ]),
  );
});

test.concurrent.each([
  ['second', () => ({}), (ns) => `${ns.hostName()}-credentials`],
  [
    'first',
    (ns) => ({ vmBridge: 'br0', networks: [oldNetwork(ns.octet)] }),
    (ns) => `${ns.stem}-credentials`,
  ],
])(
  'a host of the %s generation gets a new password only once its agent accepts it',
  async (_, specOf, secretOf) => {
    const ns = await VinoNamespace.ready(specOf);
    decide(ns, 'stopped');
    await ns.setSpec({ bmcCredentials: { password: 'next-pw-2' } });
    await ns.waiting('to act on its record');
    expect([await ns.secret(secretOf(ns), 'password'), (await recordOf(ns)).spec.credentials.length]).toEqual(
      [PASSWORD, 2],
    );
    decide(ns, undefined);
    await ns.ready();
    expect([await ns.secret(secretOf(ns), 'password'), (await recordOf(ns)).spec.credentials.length]).toEqual(
      ['next-pw-2', 1],
    );
  },
);

test.concurrent('a lost CA is not replaced until a person asks', async () => {
  const ns = await VinoNamespace.ready();
  const ca = () => ns.secret(`${ns.stem}-ca`, 'ca.crt');
  const [first, vms] = [await ca(), vmsOf(ns)];
  await ns.client.delete(Secret, inRuntime(`${ns.stem}-ca`));
  await ns.stalled('the CA of the BMCs, is gone', 'kubectl delete hypervisors');
  expect(await ca()).toBeUndefined();
  await ns.client.delete(Hypervisor, inRuntime(ns.nodeName()));
  await ns.ready();
  expect([[first, undefined].includes(await ca()), vmsOf(ns)]).toEqual([false, vms]);
});

test.concurrent('a Vino is not ready while metal3 reports an error for a host', async () => {
  const ns = await VinoNamespace.ready();
  suite.metal3.fail(inRuntime(ns.hostName()), 'the BMC refused');
  await ns.waiting(ns.hostName(), 'the BMC refused');
  suite.metal3.resume(inRuntime(ns.hostName()));
  await ns.ready();
});

test.concurrent('a node that loses its label keeps its pods until its VMs and bridge are gone', async () => {
  const ns = await VinoNamespace.ready(undefined, { a: {}, b: {} });
  const pods = await podUids(ns);
  decide(ns, 'stopped');
  await ns.labelNode('a', { test: null });
  await ns.waiting('to remove its VMs and bridges', 'delete Hypervisor');
  expect([await podUids(ns), Object.values(await ns.holders())]).toEqual([
    pods,
    expect.arrayContaining([ns.nodeName()]),
  ]);
  decide(ns, undefined);
  await ns.ready();
  expect([vmsOf(ns), await recordOf(ns), Object.values(await ns.holders()).sort()]).toEqual([
    {},
    undefined,
    [`${ns.hostName('worker-0', 'b')}/net`, ns.nodeName('b')],
  ]);
});

test.concurrent(
  'a mistyped selector, another bridge and a template that is named later are held back',
  async () => {
    const ns = await VinoNamespace.ready();
    await ns.patchHost({ spec: IMAGE });
    const before = [await podUids(ns), vmsOf(ns)];
    await ns.setSpec({ nodeSelector: { matchLabels: { test: 'typo' } } });
    await ns.stalled('held back', 'nodeSelector');
    await ns.setSpec({ ...ns.vino().spec, networks: [network(ns.octet, { bridgeName: 'typo' })] });
    await ns.stalled('held back', 'the bridge vino-net of BareMetalHost');
    await ns.setSpec({ ...ns.vino().spec, daemonSetOptions: { namespacedName: { name: 'pods' } } });
    await ns.stalled('held back', 'runs the agent');
    await ns.setSpec({ daemonSetOptions: null });
    await ns.ready();
    expect([await podUids(ns), vmsOf(ns)]).toEqual(before);
  },
);

test.concurrent(
  'deleting a Vino deletes its VMs, and an orphaning delete keeps them for the same manifest',
  async () => {
    const ns = await VinoNamespace.ready();
    const before = [await podUids(ns), vmsOf(ns)];
    await ns.orphan(Vino);
    await put(ns.vino());
    await ns.ready();
    expect([await podUids(ns), vmsOf(ns)]).toEqual(before);
    await ns.delete(Vino);
    await ns.tornDown();
    expect([vmsOf(ns), await recordOf(ns), (await ns.node()).metadata.labels]).toEqual([
      {},
      undefined,
      { test: ns.namespace },
    ]);
  },
);

test.concurrent(
  'a Vino with a template moves to the agent on request, node by node, and keeps its addresses',
  async () => {
    const ns = await VinoNamespace.create();
    await put(
      daemonSetTemplate(POD, ns.namespace, 'pods'),
      ns.vino({ daemonSetOptions: { namespacedName: { name: 'pods' } } }),
    );
    await ns.ready();
    await ns.patchHost({ spec: IMAGE });
    const [pool, pods] = [await ns.pool(), await podUids(ns)];
    await ns.setSpec({ daemonSetOptions: null });
    await ns.waiting('vino-daemonset-template', 'does not exist');

    await ns.annotate(Vino, 'v', { [AGENT_ANNOTATION]: 'true' });
    await ns.stalled("still runs the template's pod");
    expect(await podUids(ns)).toEqual(pods);
    expect((await ns.restarted()).conditions[0].message).toContain('keep their redfish+http addresses');
    expect([await ns.pool(), (await recordOf(ns)).spec.vms[0].plainHttp]).toEqual([pool, true]);

    await ns.patchHost({ metadata: { annotations: { [METAL3_DETACHED]: '' } } });
    await ns.eventually(async () => expect((await recordOf(ns)).spec.vms[0].plainHttp).toBeUndefined());
    expect((await ns.host()).spec.bmc.address).toMatch(/^redfish\+https:.*:8002\//);
  },
);

test.concurrent(
  'a network that was added can be taken back, unless it is on the bridge of a host in use',
  async () => {
    const ns = await VinoNamespace.ready();
    await ns.patchHost({ spec: IMAGE });
    const addAndRemove = async (bridgeName) => {
      const added = network(ns.octet + 100, { name: 'added', macPrefix: undefined, bridgeName });
      await ns.setSpec({ networks: [network(ns.octet), added] });
      await ns.ready();
      await ns.setSpec({ networks: [network(ns.octet)] });
    };
    await addAndRemove('other');
    await ns.ready();
    await addAndRemove('vino-net');
    await ns.stalled('held back', `10.${ns.octet + 100}.0.10`);
  },
);

describe('with ConfigMaps that every Vino reads', () => {
  test('vino-flavors supplies the sizes that a set leaves out, and a default template changes no Vino that runs the agent', async () => {
    const ns = await VinoNamespace.ready(() => ({ nodes: [set({ cpus: 3 })] }));
    const data = { 'flavors.yaml': 'flavors:\n  worker: {vcpus: 2, memory: 1.5, rootSize: 30}\n' };
    await put(daemonSetTemplate(), {
      apiVersion: 'v1',
      kind: ConfigMap.kind,
      metadata: inRuntime('vino-flavors'),
      data,
    });
    await ns.eventually(async () =>
      expect((await recordOf(ns)).spec.vms).toMatchObject([
        { cpus: 3, memoryMiB: 1536, disks: [{ sizeGiB: 30 }] },
      ]),
    );
    await ns.ready();
    expect((await ns.made(DaemonSet)).map(({ spec }) => spec.template.spec.containers[0].name)).toEqual([
      'agent',
      'libvirt',
    ]);
  });
});
