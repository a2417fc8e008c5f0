import {
  ConfigMap,
  DaemonSet,
  Event,
  Namespace,
  Node,
  Pod,
  Secret,
  secretValue,
} from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { IpPool, NAMESPACE_LABEL, Vino } from '@plinth/api-vino';
import { findCondition } from '@plinth/conditions';
import { isWrite, Lab, mentioning, until } from '@plinth/lab';
import { restartPodsUntilReady, SimulatedMetal3, SimulatedNodes } from '@plinth/lab-stand-ins';
import { network, RUNTIME, template, vino } from './fixtures';

const KINDS = [BareMetalHost, ConfigMap, DaemonSet, IpPool, Namespace, Secret, Vino];

/** The lab of the test file at hand. */
export const world = { lab: undefined, nodes: undefined, metal3: undefined, app: undefined };

/** Gives the file a cluster of its own, with the default DaemonSet template, and the bundle under its own RBAC. */
export function useLab({ startApp = true, foreignKinds = [BareMetalHost] } = {}) {
  beforeAll(async () => {
    world.lab = await Lab.start({ crds: ['deploy/crds/vino-bmh'], foreignKinds });
    await world.lab.kubectl(['apply', '-f', 'deploy/vino-bmh/daemonset-template.yaml']);
    world.nodes = await SimulatedNodes.start(world.lab);
    if (foreignKinds.length > 0) world.metal3 = await SimulatedMetal3.start(world.lab);
    if (startApp) world.app = await world.lab.startApp('vino-bmh');
  }, 600_000);

  afterAll(async () => {
    // A namespace that is being deleted refuses new Events and markers with 403 too.
    const forbidden = world.lab
      ?.audit()
      .filter(
        ({ code, verb, resource }) =>
          code === 403 && !(verb === 'create' && /^(events|configmaps)$/.test(resource)),
      );
    await world.lab?.stop();
    expect(forbidden).toEqual([]);
  });
}

export const inRuntime = (name) => ({ namespace: RUNTIME, name });

export async function put(...objects) {
  for (const object of objects)
    await world.lab.client.apply(
      KINDS.find(({ kind }) => kind === object.kind),
      object,
    );
}

/** Waits until the Vino's `Ready` is as expected for its current generation, and checks the rest of its status. */
export const reports = (ref, expected) =>
  until(async () => {
    const { metadata, status } = await world.lab.client.get(Vino, ref);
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
let stages = 23;

/** One test's namespace, with a Vino `v`, a subnet and nodes that are all its own. */
export class Stage {
  /** With these nodes and the usual template, but no Vino yet. */
  static async create(nodes = { a: {} }) {
    const stage = new Stage(++stages);
    await put(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: stage.namespace } },
      template(stage.namespace),
    );
    for (const [name, options] of Object.entries(nodes)) await stage.addNode(name, options);
    return stage;
  }

  /** With a Vino that is ready. `specOf` gets the stage. */
  static async ready(specOf = () => ({}), nodes = undefined) {
    const stage = await Stage.create(nodes);
    await put(stage.vino(specOf(stage)));
    await stage.ready();
    return stage;
  }

  constructor(octet) {
    this.octet = octet;
    this.namespace = `t${String(octet).padStart(2, '0')}`;
    this.stem = `${this.namespace}-v`;
    this.ref = { namespace: this.namespace, name: 'v' };
    this.api = world.lab.client;
  }

  vino(spec = {}, name = 'v') {
    return vino(this.namespace, name, {
      nodeSelector: { matchLabels: { stage: this.namespace } },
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
    return world.nodes.add(this.nodeName(name), {
      address: '192.0.2.1',
      labels: { stage: this.namespace, ...labels },
      ...options,
    });
  }

  node(name = 'a') {
    return this.api.get(Node, { name: this.nodeName(name) });
  }

  labelNode(name, labels) {
    return this.api.mergePatch(Node, { name: this.nodeName(name) }, { metadata: { labels } });
  }

  edit(spec) {
    return this.api.mergePatch(Vino, this.ref, { spec });
  }

  host(vm = undefined, node = undefined) {
    return this.api.get(BareMetalHost, inRuntime(this.hostName(vm, node)));
  }

  patchHost(patch, vm = undefined, node = undefined) {
    return this.api.mergePatch(BareMetalHost, inRuntime(this.hostName(vm, node)), patch);
  }

  /** Waits until metal3 has made the host available. */
  available(vm = undefined) {
    return until(async () => expect((await this.host(vm)).status.provisioning.state).toBe('available'));
  }

  async secret(name, key) {
    return secretValue(await this.api.get(Secret, inRuntime(name)), key);
  }

  networkData(vm = undefined, node = undefined) {
    return this.secret(`${this.hostName(vm, node)}-network-data`, 'networkData');
  }

  /** The objects of a kind that were made for this stage. */
  async made(kind) {
    return (await this.api.list(kind, { namespace: RUNTIME, labels: { [NAMESPACE_LABEL]: this.namespace } }))
      .items;
  }

  async names(kind) {
    return (await this.made(kind)).map(({ metadata }) => metadata.name);
  }

  async pool() {
    return (await this.api.get(IpPool, inRuntime(`ippool-10-${this.octet}-0-0-16`))).spec;
  }

  /** Who holds each address, by its last number. */
  async holders() {
    return Object.fromEntries(
      (await this.pool()).allocatedIPs.map(({ ip, allocatedTo }) => [ip.split('.')[3], allocatedTo]),
    );
  }

  async events() {
    return (await this.api.list(Event, { namespace: this.namespace })).items;
  }

  ready() {
    return reports(this.ref, READY);
  }

  /** Deletes the pods that the Vino asks to have restarted, until it is ready. */
  async restarted() {
    await restartPodsUntilReady(this.api, this.ref);
    return this.ready();
  }

  waiting(...parts) {
    return reports(this.ref, {
      status: 'False',
      reason: 'Progressing',
      message: expect.stringMatching(mentioning(...parts)),
    });
  }

  stalled(...parts) {
    return reports(this.ref, {
      isStalled: true,
      reason: 'ReconciliationFailed',
      message: expect.stringMatching(mentioning(...parts)),
    });
  }

  /** Waits until the Vino is gone, and checks that it has left nothing. */
  async gone(nodes = ['a']) {
    await until(async () => expect(await this.api.get(Vino, this.ref)).toBeUndefined());
    for (const kind of [BareMetalHost, Secret, ConfigMap, DaemonSet])
      expect(await this.names(kind)).toEqual([]);
    const { allocatedIPs, allocatedRanges = [] } = await this.pool();
    expect([...allocatedIPs, ...allocatedRanges.filter(({ allocatedTo }) => allocatedTo)]).toEqual([]);
    for (const name of nodes)
      expect(Object.keys((await this.node(name)).metadata.annotations ?? {}).join()).not.toContain('vino');
    await until(async () => expect(await this.names(Pod)).toEqual([]));
  }

  /** What the API server has seen the app write for this stage. */
  writes() {
    const isOurs = ({ namespace, name }) =>
      namespace === this.namespace ||
      name.startsWith(this.namespace) ||
      name.startsWith(`ippool-10-${this.octet}-`);
    return world.lab.audit().filter((request) => isWrite(request) && isOurs(request));
  }
}
