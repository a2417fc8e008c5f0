// Two Vinos can share neither a name nor a node: a node has one annotation, and one port 8000.
import {
  annotationOf,
  byAge,
  compareText,
  type DaemonSet,
  hasLabels,
  isTerminating,
  type Labels,
  nameOf,
  type Node,
} from '@plinth/api-kubernetes';
import { AGENT_ANNOTATION, HOLDER_ANNOTATION, NODE_ANNOTATION, type Vino } from '@plinth/api-vino';
import { awaiting, type Outcome, stalled, waiting } from '@plinth/conditions';
import type { Inputs } from '../inputs';
import { keyOf, labelsOf, ownerIn, stemOf } from '../names';

const ownerOf = ({ spec }: DaemonSet): string | undefined => ownerIn(spec?.template.metadata?.labels);

/** The DaemonSet of this Vino's name, unless it was made for another. */
export function daemonSetOf(vino: Vino, { daemonSets }: Inputs): DaemonSet | undefined {
  const found = daemonSets.get(stemOf(vino));
  return found && [undefined, ownerIn(labelsOf(vino))].includes(ownerOf(found)) ? found : undefined;
}

/** The Vino's selector as the DaemonSet has it. With the agent, that is the first term of its node affinity. */
export function selectorIn(daemonSet: DaemonSet): Labels {
  const pod = daemonSet.spec?.template.spec;
  if (annotationOf(daemonSet, AGENT_ANNOTATION) !== 'true') return pod?.nodeSelector ?? {};
  const [term] =
    pod?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return Object.fromEntries(
    (term?.matchExpressions ?? []).map(({ key, values }) => [key, values?.[0] ?? '']),
  );
}

/** Undefined if the Vino leaves it to a template that has not been used yet. */
export function knownSelectorOf(vino: Vino, inputs: Inputs): Labels | undefined {
  const daemonSet = daemonSetOf(vino, inputs);
  return vino.spec.nodeSelector?.matchLabels ?? (daemonSet && selectorIn(daemonSet));
}

/** The older Vino wins. Ages have whole seconds, so a tie goes to the one with the older DaemonSet. */
function outranks(rival: Vino, inputs: Inputs): boolean {
  const since = (vino: Vino) => daemonSetOf(vino, inputs)?.metadata.creationTimestamp ?? 'never';
  const { vino } = inputs;
  return (
    (byAge(rival, vino) || compareText(since(rival), since(vino)) || compareText(keyOf(rival), keyOf(vino))) <
    0
  );
}

/** `a-b/c` and `a/b-c` would name all their objects alike. A restore can change ages, so a DaemonSet decides first. */
export function nameConflict(inputs: Inputs): Outcome | undefined {
  const { vino, otherVinos, daemonSets, settings } = inputs;
  const stem = stemOf(vino);
  if (daemonSetOf(vino, inputs)) return undefined;
  const taken = daemonSets.get(stem);
  const twin = otherVinos.find((other) => stemOf(other) === stem && outranks(other, inputs));
  const winner = taken ? ownerOf(taken) : twin && keyOf(twin);
  if (winner === undefined) return undefined;
  const cause = `conflict with Vino ${winner}, which has the name ${stem} in ${settings.namespace}`;
  return stalled('NameConflict', cause, { remedy: 'give this Vino another name', field: 'metadata.name' });
}

/** Why this Vino may not use a node that it selects, if so. */
export function nodeConflict(node: Node, inputs: Inputs): Outcome | undefined {
  const { name } = node.metadata;
  const senior = inputs.otherVinos.find((other) => {
    const selector = knownSelectorOf(other, inputs);
    const isActive = !isTerminating(other) && stemOf(other) !== stemOf(inputs.vino);
    return isActive && selector && hasLabels(node, selector) && outranks(other, inputs);
  });
  const field = 'spec.nodeSelector';
  if (senior)
    return stalled(
      'NodeConflict',
      `conflict with the older Vino ${keyOf(senior)}, which also selects node ${name}`,
      { remedy: 'change a nodeSelector', field, awaited: awaiting(senior) },
    );
  // Even an older Vino waits: with the same Redfish addresses, its hosts would wipe the VMs of those that are there.
  const holder = inputs.otherVinos.find((other) => keyOf(other) === annotationOf(node, HOLDER_ANNOTATION));
  if (holder)
    return waiting('NodeConflict', `waiting for Vino ${keyOf(holder)} to leave node ${name}`, {
      awaited: awaiting(holder),
    });
  if (annotationOf(node, HOLDER_ANNOTATION) === keyOf(inputs.vino)) return undefined;
  // An orphaning delete leaves hosts without a Vino, and a Node that registers again does not name its own.
  const host = inputs.othersHosts.find((other) => annotationOf(other, NODE_ANNOTATION) === name);
  return (
    host &&
    stalled(
      'NodeConflict',
      `conflict with Vino ${ownerIn(host.metadata.labels) ?? ''}, which has ${nameOf(host)} on node ${name}`,
      {
        remedy: 'change a nodeSelector, or delete that Vino; if it was orphaned, apply it again first',
        field,
        awaited: awaiting(host),
      },
    )
  );
}
