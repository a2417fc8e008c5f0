import { ConfigMap, DaemonSet, Node, Pod, Secret, secretValue } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { IpPool, NAMESPACE_LABEL, Vino } from '@plinth/api-vino';
import { findCondition } from '@plinth/conditions';
import { mentioning, until } from '@plinth/lab';
import {
  installVinoAgent,
  restartPodsUntilReady,
  SimulatedMetal3,
  SimulatedNodes,
} from '@plinth/lab-stand-ins';
import { suite, TestNamespace, useLab } from '@plinth/lab/testing';
import { network, RUNTIME, template, vino } from './fixtures';

const KINDS = [BareMetalHost, IpPool, Vino];

/** With a DaemonSet template under the default name, or else with what the agent needs. */
export function useVinoBmh({ startApp = true, hasAgent = false } = {}) {
  useLab();
  beforeAll(async () => {
    const { lab } = suite;
    await (hasAgent
      ? installVinoAgent(lab)
      : lab.kubectl(['apply', '-f', 'tools/lab/workloads/vino-template.yaml']));
    suite.nodes = await SimulatedNodes.start(lab);
    suite.metal3 = await SimulatedMetal3.start(lab);
    if (startApp) suite.app = await lab.startApp('vino-bmh');
  });
}

export const inRuntime = (name) => ({ namespace: RUNTIME, name });

export const put = (...objects) => new TestNamespace(suite.lab, RUNTIME, { kinds: KINDS }).put(...objects);

/** Waits until the Vino's `Ready` is as expected for its current generation, and checks the rest of its status. */
export const reports = (ref, expected) =>
  new TestNamespace(suite.lab, ref.namespace).onChange([Vino], ref.name, async () => {
    const { metadata, status } = await suite.lab.client.get(Vino, ref);
    const ready = findCondition(status?.conditions, 'Ready');
    expect({ ...ready, isStalled: !!findCondition(status?.conditions, 'Stalled') }).toMatchObject(expected);
    expect(
      new Set([status, ...status.conditions].map(({ observedGeneration }) => observedGeneration)),
    ).toEqual(new Set([metadata.generation]));
    const unready = status.conditions.filter(
      ({ type, status: value }) => /.Ready$/.test(type) && value !== 'True',
    );
    const trouble = status.conditions.filter(({ type }) => type === 'Reconciling' || type === 'Stalled');
    expect([unready.length > 0, trouble.length]).toEqual(ready.status === 'True' ? [false, 0] : [true, 1]);
    return status;
  });

export const READY = { status: 'True', reason: 'ReconciliationSucceeded' };

/** Above the example's subnet, 10.23.0.0/22. */
let lastOctet = 23;

/** One test's namespace, with a Vino `v`, a subnet and nodes that are all its own. */
export class VinoNamespace extends TestNamespace {
  /** With these nodes and the usual template, but no Vino yet. */
  static async create(nodes = { a: {} }) {
    const ns = await new VinoNamespace(++lastOctet).create();
    await put(template(ns.namespace));
    for (const [name, options] of Object.entries(nodes)) await ns.addNode(name, options);
    return ns;
  }

  /** With a Vino that is ready. `specOf` gets the namespace. */
  static async ready(specOf = () => ({}), nodes = undefined) {
    const ns = await VinoNamespace.create(nodes);
    await put(ns.vino(specOf(ns)));
    await ns.ready();
    return ns;
  }

  constructor(octet) {
    super(suite.lab, `t${octet}`, { kinds: KINDS, name: 'v' });
    this.octet = octet;
    this.stem = `${this.namespace}-v`;
  }

  vino(spec = {}, name = 'v') {
    return vino(this.namespace, name, {
      nodeSelector: { matchLabels: { test: this.namespace } },
      networks: [network(this.octet)],
      ...spec,
    });
  }

  nodeName(node = 'a') {
    return `${this.namespace}${node}`;
  }

  hostName(vm = 'worker-0', node = 'a') {
    return `${this.stem}-${this.nodeName(node)}-${vm}`;
  }

  addNode(name, { labels = {}, ...options } = {}) {
    return suite.nodes.add(this.nodeName(name), {
      address: '192.0.2.1',
      labels: { test: this.namespace, ...labels },
      ...options,
    });
  }

  node(name = 'a') {
    return this.client.get(Node, { name: this.nodeName(name) });
  }

  labelNode(name, labels) {
    return this.client.mergePatch(Node, { name: this.nodeName(name) }, { metadata: { labels } });
  }

  setSpec(spec) {
    return this.client.mergePatch(Vino, this.ref(), { spec });
  }

  host(vm = undefined, node = undefined) {
    return this.client.get(BareMetalHost, inRuntime(this.hostName(vm, node)));
  }

  patchHost(patch, vm = undefined, node = undefined) {
    return this.client.mergePatch(BareMetalHost, inRuntime(this.hostName(vm, node)), patch);
  }

  /** Waits until metal3 has made the host available. */
  available(vm = undefined) {
    return until(async () => expect((await this.host(vm)).status.provisioning.state).toBe('available'));
  }

  async secret(name, key) {
    return secretValue(await this.client.get(Secret, inRuntime(name)), key);
  }

  networkData(vm = undefined, node = undefined) {
    return this.secret(`${this.hostName(vm, node)}-network-data`, 'networkData');
  }

  /** The objects of a kind that were made for this test. */
  async made(kind) {
    return (
      await this.client.list(kind, { namespace: RUNTIME, labels: { [NAMESPACE_LABEL]: this.namespace } })
    ).items;
  }

  async madeNames(kind) {
    return (await this.made(kind)).map(({ metadata }) => metadata.name);
  }

  async pool() {
    return (await this.client.get(IpPool, inRuntime(`ippool-10-${this.octet}-0-0-16`))).spec;
  }

  /** Who holds each address, by its last number. */
  async holders() {
    return Object.fromEntries(
      (await this.pool()).allocatedIPs.map(({ ip, allocatedTo }) => [ip.split('.')[3], allocatedTo]),
    );
  }

  ready() {
    return reports(this.ref(), READY);
  }

  /** Deletes the pods that the Vino asks to have restarted, until it is ready. */
  async restarted() {
    await restartPodsUntilReady(this.client, this.ref());
    return this.ready();
  }

  waiting(...parts) {
    return reports(this.ref(), {
      status: 'False',
      reason: 'Progressing',
      message: expect.stringMatching(mentioning(...parts)),
    });
  }

  stalled(...parts) {
    return reports(this.ref(), {
      isStalled: true,
      reason: 'ReconciliationFailed',
      message: expect.stringMatching(mentioning(...parts)),
    });
  }

  /** Waits until the Vino is gone, and checks that it has left nothing. */
  async tornDown(nodes = ['a']) {
    await until(async () => expect(await this.client.get(Vino, this.ref())).toBeUndefined());
    for (const kind of [BareMetalHost, Secret, ConfigMap, DaemonSet])
      expect(await this.madeNames(kind)).toEqual([]);
    const { allocatedIPs, allocatedRanges = [] } = await this.pool();
    expect([...allocatedIPs, ...allocatedRanges.filter(({ allocatedTo }) => allocatedTo)]).toEqual([]);
    for (const name of nodes)
      expect(Object.keys((await this.node(name)).metadata.annotations ?? {}).join()).not.toContain('vino');
    await until(async () => expect(await this.madeNames(Pod)).toEqual([]));
  }

  isOwnRequest({ namespace, name }) {
    return (
      namespace === this.namespace ||
      name.startsWith(this.namespace) ||
      name.startsWith(`ippool-10-${this.octet}-`)
    );
  }
}
