import { annotationOf, digest, isTerminating } from '@plinth/api-kubernetes';
import type { NodePolicy, NodePolicyCondition } from '@plinth/api-node-network';
import { findCondition, isTrue } from '@plinth/conditions';

/**
 * nmstate's conditions name no generation, so after an edit they describe the old spec until it starts on the new
 * one. An edit therefore notes, in this annotation, the generation that it makes and the conditions that it found.
 */
const SUPERSEDED = 'plinth.internal/superseded-status';

// Heartbeat times are left out, because they change without a new verdict.
const fingerprint = ({ status }: NodePolicy) =>
  digest(
    (status?.conditions ?? []).map((condition) => ({ ...condition, lastHeartbeatTime: undefined })),
  ).slice(0, 16);

/** The annotations for a write that changes the spec of `live`. */
export const markSuperseded = (live: NodePolicy): Record<string, string> => ({
  [SUPERSEDED]: `${(live.metadata.generation ?? 0) + 1}/${fingerprint(live)}`,
});

/** The annotations for a write that leaves the spec as it is. */
export function keepMark(live: NodePolicy | undefined): Record<string, string> | undefined {
  const mark = live && annotationOf(live, SUPERSEDED);
  return mark === undefined ? undefined : { [SUPERSEDED]: mark };
}

function isSuperseded(policy: NodePolicy): boolean {
  const [generation, conditions] = annotationOf(policy, SUPERSEDED)?.split('/') ?? [];
  return (policy.metadata.generation ?? 0) >= Number(generation) && conditions === fingerprint(policy);
}

/** Whether the last change of spec, deletion aside, was an edit of ours. A current verdict then describes that edit. */
export function isLastEditOurs(policy: NodePolicy): boolean {
  const edited = (policy.metadata.generation ?? 0) - (isTerminating(policy) ? 1 : 0);
  return parseInt(annotationOf(policy, SUPERSEDED) ?? '') >= edited;
}

/** What nmstate says of a policy's current spec. */
export interface Verdict {
  /** `unseen`: it has not started on this spec. `unmatched`: the selector matches no node. */
  readonly phase: 'unseen' | 'applying' | 'configured' | 'failed' | 'unmatched';
  readonly condition?: NodePolicyCondition;
}

export function verdictOn(policy: NodePolicy): Verdict {
  const conditions = policy.status?.conditions ?? [];
  const available = findCondition(conditions, 'Available');
  if (conditions.length === 0 || isSuperseded(policy)) return { phase: 'unseen' };
  if (isTrue(conditions, 'Progressing'))
    return { phase: 'applying', condition: findCondition(conditions, 'Progressing') };
  if (isTrue(conditions, 'Degraded') && available?.reason !== 'NoMatchingNode')
    return { phase: 'failed', condition: findCondition(conditions, 'Degraded') };
  if (available?.reason === 'NoMatchingNode') return { phase: 'unmatched', condition: available };
  if (available?.status === 'True' && available.reason === 'SuccessfullyConfigured')
    return { phase: 'configured', condition: available };
  return { phase: available?.status === 'Unknown' ? 'applying' : 'unseen', condition: available };
}

/** nmstate reports success without the nodes that are not ready. Only its message tells of them. */
export const skipsNodes = (condition: NodePolicyCondition | undefined): boolean =>
  condition?.message?.includes('NotReady') ?? false;
