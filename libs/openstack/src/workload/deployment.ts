import {
  byAge,
  controllerOf,
  Deployment,
  isTerminating,
  type Labels,
  type Manifest,
  type Pod,
  PodDisruptionBudget,
  type PodSpec,
} from '@plinth/api-kubernetes';
import { done, failed, findCondition, type Outcome, stalled, waiting } from '@plinth/conditions';
import { combine, discard, ensure, type Work } from '@plinth/runtime';
import { podRefused } from '../outcomes';
import { COMPONENT, labelsOf, ownedMetadata, type Owner, type Subject } from '../service/subject';
import { diagnose, type Diagnosis } from './diagnose';
import { remedyFor } from './remedies';

/** A selector cannot change, so one that an earlier operator chose stays. */
export const selectorOf = (subject: Subject, live: Deployment | undefined): Labels =>
  live?.spec?.selector.matchLabels ?? labelsOf(subject);

/** The API pods alone. */
export const apiLabelsOf = (subject: Subject, live: Deployment | undefined): Labels => ({
  ...COMPONENT.api,
  ...selectorOf(subject, live),
});

export const apiPodsAmong = (pods: readonly Pod[]): Pod[] =>
  pods.filter((pod) => controllerOf(pod)?.kind === 'ReplicaSet');

export const replicasOf = ({ owner }: Subject): number => owner.spec.replicas;

export interface DeploymentInputs {
  readonly deployment: Deployment | undefined;
  readonly budget: PodDisruptionBudget | undefined;
  readonly pods: readonly Pod[];
  readonly secrets: readonly string[];
}

export interface Template {
  readonly name: string;
  readonly annotations: Labels | undefined;
  readonly pod: PodSpec;
}

/** The Deployment and, above one replica, its disruption budget. Ready only once every pod is of the current spec. */
export function planDeployment(
  subject: Subject,
  { name, annotations, pod }: Template,
  inputs: DeploymentInputs,
): Work {
  const { deployment, budget } = inputs;
  const replicas = replicasOf(subject);
  const selector = { matchLabels: selectorOf(subject, deployment) };
  const manifest: Manifest<Deployment> = {
    metadata: ownedMetadata(subject, name),
    spec: {
      replicas,
      selector,
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: '25%' } },
      template: {
        metadata: { labels: { ...labelsOf(subject), ...apiLabelsOf(subject, deployment) }, annotations },
        spec: pod,
      },
    },
  };
  // Not maxUnavailable, which Kubernetes cannot work out while a Job's pod matches the selector.
  const protection = {
    metadata: ownedMetadata(subject, name),
    spec: { selector, minAvailable: replicas - 1 },
  };
  const children = combine(
    ensure(subject.owner, Deployment, manifest, deployment),
    replicas > 1
      ? ensure(subject.owner, PodDisruptionBudget, protection, budget)
      : discard(subject.owner, PodDisruptionBudget, budget),
  );
  return {
    ...combine(children, { outcome: rollout(name, subject.owner, inputs) }),
    // A change may be what cures a rollout, but not a name that is someone else's.
    ifChanged: children.outcome.kind === 'stalled' ? undefined : rollingOut(name),
  };
}

const rollingOut = (name: string) =>
  waiting('RollingOut', `Deployment ${name} is rolling out`, { awaited: { kind: Deployment.kind, name } });

/** Apache outlives a service that cannot load, and exits with 0 when a probe then stops it. */
const NEVER_READY: Diagnosis = { cause: 'a pod does not turn ready', remedy: "read that pod's log" };

const CRASH_LOOP_RESTARTS = 3;

const isCrashLooping = ({ status }: Pod) =>
  status?.containerStatuses?.some(
    ({ ready, restartCount }) => !ready && restartCount >= CRASH_LOOP_RESTARTS,
  ) ?? false;

function rollout(name: string, { spec }: Owner, { deployment, pods, secrets }: DeploymentInputs): Outcome {
  const {
    observedGeneration,
    replicas = 0,
    updatedReplicas = 0,
    readyReplicas = 0,
    conditions,
  } = deployment?.status ?? {};
  const isObserved = deployment !== undefined && observedGeneration === deployment.metadata.generation;
  if (isObserved && [replicas, updatedReplicas, readyReplicas].every((count) => count === spec.replicas))
    return done;
  if (!isObserved) return rollingOut(name);

  const refusal = findCondition(conditions, 'ReplicaFailure');
  if (refusal?.status === 'True') return podRefused(`Deployment ${name}`, refusal.message ?? '');
  const own = apiPodsAmong(pods).filter((pod) => !isTerminating(pod));
  const diagnosis = diagnose(own, secrets);
  const isOverdue = findCondition(conditions, 'Progressing')?.reason === 'ProgressDeadlineExceeded';
  // Older pods may still crash for a cause that the newest is there to cure.
  const isStuck = isOverdue || own.toSorted(byAge).slice(-1).some(isCrashLooping);
  if (!diagnosis && !isStuck) return rollingOut(name);
  const { cause, ...details } = diagnosis ?? NEVER_READY;
  const remedy = remedyFor(cause, spec) ?? details;
  return isStuck
    ? stalled('RolloutStuck', `Deployment ${name}: ${cause}`, remedy)
    : failed('RolloutFailing', `Deployment ${name}: ${cause}`, remedy);
}
