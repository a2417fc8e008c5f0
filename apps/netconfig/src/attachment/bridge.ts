import {
  inTheWay,
  LABELS,
  type NetAttachment,
  netConfigOf,
  notInstalled,
  ownerLabels,
} from '@plinth/api-director';
import {
  finalizersOf,
  isTerminating,
  jsonEqual,
  type Manifest,
  mergeMetadata,
  nameOf,
} from '@plinth/api-kubernetes';
import { NodePolicy } from '@plinth/api-node-network';
import { awaiting, done, type Outcome, ready, stalled, waiting } from '@plinth/conditions';
import { apply, changeFinalizers, remove, type Step, update } from '@plinth/runtime';
import { CONTROLLERS, FINALIZERS } from '../common/names';
import { type Inputs, ownsPolicy } from './gather';
import { isLastEditOurs, keepMark, markSuperseded, skipsNodes, type Verdict, verdictOn } from './nmstate';
import { removalState } from './removal-state';

const ERROR = 'NNCPError';
const CONFIGURING = 'ConfigurationProgressing';

const removeFinalizer = (policy: NodePolicy) =>
  changeFinalizers(NodePolicy, policy, { remove: [FINALIZERS.attachment] });

function renderPolicy(
  attachment: NetAttachment,
  bridge: string,
  annotations: Record<string, string> | undefined,
): Manifest<NodePolicy> {
  const netConfig = netConfigOf(attachment);
  const labels = {
    ...ownerLabels(attachment, CONTROLLERS.attachment),
    [LABELS.bridge]: bridge,
    ...(netConfig && { [LABELS.netConfig]: netConfig }),
  };
  return {
    metadata: { name: bridge, labels, annotations, finalizers: [FINALIZERS.attachment] },
    spec: attachment.spec.attachConfiguration.nodeNetworkConfigurationPolicy,
  };
}

function outcomeOf(name: string, { phase, condition }: Verdict): Outcome {
  const policy = `${NodePolicy.kind} ${name}`;
  const awaited = { kind: NodePolicy.kind, name };
  switch (phase) {
    case 'unseen':
      return waiting(CONFIGURING, `waiting for nmstate to start on ${policy}`, { awaited });
    case 'applying':
      return waiting(CONFIGURING, `${policy}: ${condition?.message || 'nmstate is applying it'}`, {
        awaited,
      });
    case 'configured':
      return ready('SuccessfullyConfigured', `${policy}: ${condition?.message ?? ''}`);
    case 'failed':
      return stalled(ERROR, `${policy}: ${condition?.message ?? ''}`, {
        remedy: `"kubectl get nnce" shows each node's error`,
        awaited,
      });
    case 'unmatched':
      return waiting('NoMatchingNode', `${policy} matches no node`, {
        remedy: 'label a node, or correct the nodeSelector',
        field: 'spec.attachConfiguration.nodeNetworkConfigurationPolicy.nodeSelector',
        awaited,
      });
  }
}

export function planBridge({ attachment, policies, hasNmstate }: Inputs, bridge: string): Step {
  const id = 'bridge';
  if (!hasNmstate) return { id, outcome: notInstalled(NodePolicy, 'kubernetes-nmstate') };
  const live = policies.find(({ metadata }) => metadata.name === bridge);
  if (live && !ownsPolicy(attachment, live))
    return { id, outcome: inTheWay(ERROR, live, 'use another bridge') };
  // Deleting a policy leaves the nodes as they are, so making it again disturbs nothing.
  if (live && isTerminating(live)) {
    return {
      id,
      writes: [removeFinalizer(live)],
      outcome: waiting(CONFIGURING, `${nameOf(live)} was deleted, and is made again once it is gone`, {
        awaited: awaiting(live),
      }),
      failureReason: ERROR,
    };
  }
  const verdict: Verdict = live ? verdictOn(live) : { phase: 'unseen' };
  if (verdict.phase === 'applying') return { id, outcome: outcomeOf(bridge, verdict) };

  const differs =
    live && !jsonEqual(live.spec, attachment.spec.attachConfiguration.nodeNetworkConfigurationPolicy);
  const policy = renderPolicy(attachment, bridge, differs ? markSuperseded(live) : keepMark(live));
  return {
    id,
    // Exact, so that the edit is refused if nmstate has started since the policy was read.
    writes: [apply(NodePolicy, policy, live, { exact: true })],
    outcome: outcomeOf(bridge, verdict),
    ifChanged: differs ? outcomeOf(bridge, { phase: 'unseen' }) : undefined,
    failureReason: ERROR,
  };
}

export const planPolicyOrphaning = (policy: NodePolicy): Step => ({
  id: `orphan ${policy.metadata.name}`,
  writes: [removeFinalizer(policy)],
  outcome: done,
  failureReason: 'RemoveFinalizerError',
});

/** Takes the bridge off the nodes, and then lets its policy go. Each step is read off the policy, so any can be resumed. */
export function planBridgeRemoval(policy: NodePolicy, { allPolicies }: Inputs): Step {
  const id = `remove ${policy.metadata.name}`;
  if (isTerminating(policy) && !finalizersOf(policy).includes(FINALIZERS.attachment))
    return { id, outcome: done };
  const { phase, condition } = verdictOn(policy);
  const pending = waiting(
    'Deleting',
    `waiting for nmstate to take the bridge of ${nameOf(policy)} off the nodes`,
    { awaited: awaiting(policy) },
  );
  if (phase === 'applying') return { id, outcome: pending };

  const spec = { ...policy.spec, desiredState: removalState(policy, allPolicies) };
  const isUndone = jsonEqual(spec, policy.spec);
  if (!isUndone || !isTerminating(policy)) {
    // Marked even if the spec stays as it is: deletion is a new generation too.
    const ours = {
      name: policy.metadata.name,
      finalizers: [FINALIZERS.attachment],
      annotations: markSuperseded(policy),
    };
    const next = { metadata: mergeMetadata(policy.metadata, ours), spec };
    return {
      id,
      writes: [update(NodePolicy, next, policy), remove(NodePolicy, policy)],
      outcome: pending,
      failureReason: ERROR,
    };
  }

  // A verdict from before the deletion may describe the bridge while it was up, unless it followed our last edit.
  const isFinal =
    isLastEditOurs(policy) ||
    Date.parse(condition?.lastTransitionTime ?? '') > Date.parse(policy.metadata.deletionTimestamp ?? '');
  const orLeaveIt = `or take the finalizer ${FINALIZERS.attachment} off the policy to leave the bridge on them`;
  if (isFinal && phase === 'configured' && skipsNodes(condition)) {
    const cause = `${pending.cause}: ${condition?.message ?? ''}`;
    return {
      id,
      outcome: { ...pending, cause, remedy: `bring those nodes back or delete them, ${orLeaveIt}` },
    };
  }
  if (phase === 'unmatched' || (isFinal && phase === 'configured'))
    return { id, writes: [removeFinalizer(policy)], outcome: done, failureReason: 'RemoveFinalizerError' };
  if (!isFinal || phase !== 'failed') return { id, outcome: pending };
  const remedy = `repair the nodes, ${orLeaveIt}`;
  return {
    id,
    outcome: stalled(
      ERROR,
      `nmstate cannot remove the bridge of ${nameOf(policy)}: ${condition?.message ?? ''}`,
      { remedy, awaited: awaiting(policy) },
    ),
  };
}
