// The steps for one node. They need no other node's, so each advances on its own.
import { type KubeObject, nameOf, Node } from '@plinth/api-kubernetes';
import { HOLDER_ANNOTATION, ID_LABEL, VALUES_ANNOTATION, type Vino } from '@plinth/api-vino';
import { awaiting, done, listSome, type Outcome, stalled, waiting } from '@plinth/conditions';
import { type Step, update } from '@plinth/runtime';
import type { Design } from '../agent/design';
import { agentStateOf } from '../agent/steps';
import type { Inputs } from '../inputs';
import type { Addressing, Host } from '../ledger/addressing';
import { publishedOn } from '../ledger/published';
import {
  credentialsNameOf,
  idOf,
  isLabelledFor,
  isUnlabelled,
  keyOf,
  networkDataNameOf,
  ownerIn,
} from '../names';
import { renderNodeValues } from '../render/node-values';
import type { Credentials } from '../spec/credentials';
import { STEP } from '../workload';
import { convergeHost } from './host-step';
import { restartNeeded, undefinedVms } from './restart';
import type { Site, Survey } from './survey';

/** Names can coincide: Vino `a` on node `b-c`, and Vino `a-b` on node `c`. What has no labels is adopted. */
export function ownerConflict(object: KubeObject | undefined, vino: Vino): Outcome | undefined {
  if (!object || isUnlabelled(object) || isLabelledFor(vino, object)) return undefined;
  const cause = `conflict with Vino ${ownerIn(object.metadata.labels) ?? ''}, which has ${nameOf(object)}`;
  return stalled('NameConflict', cause, { remedy: 'rename this Vino or a set', awaited: awaiting(object) });
}

/** The first of a node's hosts and their Secrets that belongs to another Vino. */
export const siteConflict = ({ hostNames }: Site, { vino, hosts, secrets }: Inputs): Outcome | undefined =>
  hostNames
    .flatMap((name) => [
      hosts.get(name),
      secrets.get(credentialsNameOf(name)),
      secrets.get(networkDataNameOf(name)),
    ])
    .flatMap((object) => ownerConflict(object, vino) ?? [])[0];

/** What the steps of all of a Vino's nodes have in common. */
interface Shared {
  /** By the host's name. */
  readonly networkData: ReadonlyMap<string, Buffer>;
  readonly credentials: Credentials;
  readonly nodeCount: number;
  readonly hostsByNode: Survey['hostsByNode'];
  /** Set if the Vino runs the agent. */
  readonly design: Design | undefined;
}

/** The id of the step that a node has while its pod needs a restart. */
export const restartStepOf = (node: string): string => `restart/${node}`;

export function siteSteps(addressing: Addressing, shared: Shared, inputs: Inputs): Step[] {
  const { site, hosts, isStored } = addressing;
  const id = `node/${site.name}`;
  if (!isStored)
    return [{ id, outcome: waiting('RecordingAddresses', `recording the addresses of node ${site.name}`) }];

  const { design, credentials } = shared;
  const existing = shared.hostsByNode.get(site.name) ?? [];
  const agent = design && agentStateOf(addressing, { design, credentials, hosts: existing }, [id], inputs);
  // A builder needs the annotation in order to turn ready, and a new host needs its VM.
  const hasVm = ({ vm }: Host) =>
    site.pod === 'ready' && (!agent || (agent.isServing && agent.vms.has(vm.name)));
  const due = hosts.filter((host) => hasVm(host) || inputs.hosts.has(host.name));
  const podOutcome =
    site.pod === 'ready' ? done : waiting('PodNotReady', `the pod on node ${site.name} is ${site.pod}`);
  const restart = site.start && restartNeeded(site.start, hosts);
  return [
    {
      id,
      needs: site.start ? [site.start.step.id] : [],
      ...annotate(addressing, shared, inputs),
      outcome: done,
    },
    { id: `pod/${site.name}`, outcome: podOutcome },
    ...(agent?.steps ?? []),
    ...(restart ? [{ id: restartStepOf(site.name), needs: [id, STEP.credentials], outcome: restart }] : []),
    ...due.map((host) => ({
      id: `host/${host.name}`,
      needs: [id, STEP.credentials],
      ...convergeHost(
        host,
        { addressing, networkData: shared.networkData.get(host.name), credentials, agent },
        inputs,
      ),
    })),
  ];
}

function annotate(
  addressing: Addressing,
  { nodeCount, design }: Shared,
  { vino }: Inputs,
): Pick<Step, 'writes' | 'notice'> {
  const { node, name, start } = addressing.site;
  const values = renderNodeValues(vino, addressing, { nodeCount, hasAgent: design !== undefined });
  const annotations = {
    ...node.metadata.annotations,
    [VALUES_ANNOTATION]: values,
    [HOLDER_ANNOTATION]: keyOf(vino),
  };
  const labels = design ? { ...node.metadata.labels, [ID_LABEL]: idOf(vino) } : node.metadata.labels;
  const writes = [update(Node, { metadata: { ...node.metadata, labels, annotations } }, node)];

  const added = start
    ? undefinedVms(start, addressing.hosts).filter((vm) => !publishedOn(node).vms.has(vm))
    : [];
  if (added.length === 0) return { writes };
  const message =
    `Node ${name} has no VM for ${listSome(added)} until its pod restarts, since the builder reads its input once. ` +
    'A restart stops libvirt there, so delete the pod when that suits';
  return { writes, notice: { type: 'Warning', reason: 'PodRestartNeeded', message } };
}
