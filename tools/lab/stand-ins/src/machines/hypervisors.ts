import { annotationOf, isTerminating, labelOf, type Labels, Lease, Node, Pod } from '@plinth/api-kubernetes';
import { GATEWAY_LABEL, ID_LABEL, NAME_LABEL, VALUES_ANNOTATION } from '@plinth/api-vino';
import { isTrue } from '@plinth/conditions';
import { type Lab, simulate } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';
import { SimulatedAgents } from './vino-agent';

const HEARTBEAT_MS = 15_000;

export interface NodeOptions {
  readonly labels?: Labels;
  /** Its InternalIP. It is made up, and nothing dials it. */
  readonly address?: string;
  /** What the first generation's labeler finds on the node's bridge. */
  readonly bridgeAddress?: string;
  readonly pod?: PodBehaviour;
}

/** How far a Vino's pod gets on a node. */
export type PodBehaviour = 'unscheduled' | 'unready' | 'works';

const targetOf = ({ spec }: Pod): string | undefined =>
  spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms[0]
    ?.matchFields?.[0]?.values?.[0];

function readyCondition() {
  const now = new Date().toISOString();
  return { type: 'Ready', status: 'True', lastHeartbeatTime: now, lastTransitionTime: now };
}

/**
 * Stands in for hypervisors: their Node objects and heartbeats, and the scheduler and kubelet for a Vino's pods. It
 * runs nothing. Like the real builder, a pod turns ready only once its node has the annotation. The nodes offer no
 * capacity, so a real scheduler puts nothing on them.
 */
export class SimulatedNodes {
  private readonly nodes = new Map<string, NodeOptions>();
  readonly agents = new SimulatedAgents((node) => this.nodes.has(node));
  private readonly pods = new Map<string, Map<string, Pod['metadata']>>();
  private wake: (pod: Pod['metadata']) => void = () => undefined;

  private constructor(private readonly client: ApiClient) {}

  /** It stops with the lab. */
  static async start(lab: Lab): Promise<SimulatedNodes> {
    const nodes = new SimulatedNodes(lab.connect('simulated-nodes'));
    nodes.wake = await simulate(lab, 'nodes', Pod, (pod) => nodes.run(pod));
    await simulate(lab, 'builder', Node, async (node) => {
      nodes.wakePodsOn(node.metadata.name);
      await nodes.reportReady(node);
    });
    await nodes.agents.start(lab);
    const timer = setInterval(() => {
      // A failed heartbeat is harmless, as the next one follows.
      for (const name of nodes.nodes.keys()) nodes.beat(name).catch(() => undefined);
    }, HEARTBEAT_MS);
    lab.onStop(() => clearInterval(timer));
    return nodes;
  }

  async add(name: string, options: NodeOptions = {}): Promise<void> {
    const { labels, address } = options;
    this.nodes.set(name, options);
    const node: Node = {
      apiVersion: Node.apiVersion,
      kind: Node.kind,
      metadata: { name, labels },
      status: {
        addresses: [
          { type: 'Hostname', address: name },
          ...(address ? [{ type: 'InternalIP', address }] : []),
        ],
        conditions: [readyCondition()],
      },
    };
    await this.client.create(Node, node);
  }

  async remove(name: string): Promise<void> {
    this.nodes.delete(name);
    this.pods.delete(name);
    await this.client.delete(Node, { name });
  }

  decide(name: string, pod: PodBehaviour): void {
    this.nodes.set(name, { ...this.nodes.get(name), pod });
    this.wakePodsOn(name);
  }

  private wakePodsOn(node: string): void {
    for (const pod of this.pods.get(node)?.values() ?? []) this.wake(pod);
  }

  /** As a kubelet does, when an outage of the API server has made its node count as unreachable. */
  private async reportReady(node: Node): Promise<void> {
    if (!this.nodes.has(node.metadata.name) || isTrue(node.status?.conditions, 'Ready')) return;
    await this.beat(node.metadata.name);
    await this.client.replaceStatus(Node, node, { ...node.status, conditions: [readyCondition()] });
  }

  private async beat(name: string): Promise<void> {
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const lease: Lease = {
      apiVersion: Lease.apiVersion,
      kind: Lease.kind,
      metadata: { namespace: 'kube-node-lease', name },
      spec: { holderIdentity: name, renewTime },
    };
    await this.client.apply(Lease, lease);
  }

  /** Makes one change to the pod, whose watch event runs this again. */
  private async run(pod: Pod): Promise<void> {
    const { namespace = '', name, uid } = pod.metadata;
    const nodeName = targetOf(pod) ?? '';
    const options = this.nodes.get(nodeName);
    if (!options || (labelOf(pod, NAME_LABEL) ?? labelOf(pod, ID_LABEL)) === undefined) return;
    this.pods.set(
      nodeName,
      (this.pods.get(nodeName) ?? new Map<string, Pod['metadata']>()).set(name, pod.metadata),
    );
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    if (isTerminating(pod)) {
      await this.client.request({
        method: 'DELETE',
        path,
        body: { gracePeriodSeconds: 0, preconditions: { uid } },
      });
    } else if (pod.spec?.nodeName) {
      await this.report(pod, nodeName, options);
    } else if (options.pod !== 'unscheduled') {
      const binding = { apiVersion: 'v1', kind: 'Binding', metadata: { name }, target: { name: nodeName } };
      await this.client.request({ method: 'POST', path: `${path}/binding`, body: binding });
    }
  }

  private async report(
    pod: Pod,
    name: string,
    { pod: result = 'works', bridgeAddress }: NodeOptions,
  ): Promise<void> {
    const node = await this.client.get(Node, { name });
    if (!node) return;
    const hasLabeler = pod.spec?.containers.some((container) => container.name === 'labeler');
    if (hasLabeler && bridgeAddress && labelOf(node, GATEWAY_LABEL) !== bridgeAddress)
      await this.client.mergePatch(
        Node,
        { name },
        { metadata: { labels: { [GATEWAY_LABEL]: bridgeAddress } } },
      );

    const wasReady = isTrue(pod.status?.conditions, 'Ready');
    const isReady = result === 'works' && (wasReady || annotationOf(node, VALUES_ANNOTATION) !== undefined);
    if (isReady === wasReady) return;
    const condition = {
      type: 'Ready',
      status: isReady ? 'True' : 'False',
      lastTransitionTime: pod.metadata.creationTimestamp,
    };
    await this.client.replaceStatus(Pod, pod, { ...pod.status, phase: 'Running', conditions: [condition] });
  }
}
