import {
  annotationOf,
  controllerOf,
  digest,
  type Event,
  hasEnded,
  isControlledBy,
  isRunning,
  isTerminating,
  Job,
  nameOf,
  own,
  type Pod,
  type PodSpec,
  type PodTemplateSpec,
} from '@plinth/api-kubernetes';
import {
  awaiting,
  done,
  failed,
  findCondition,
  isTrue,
  type Outcome,
  stalled,
  waiting,
} from '@plinth/conditions';
import { createIfAbsent, obstacleIn, remove, update, type Work, type Write } from '@plinth/runtime';
import { IN_PROGRESS, podRefused } from '../outcomes';
import { COMPONENT, labelsOf, ownedMetadata, type Subject } from '../service/subject';
import { diagnose } from './diagnose';
import { remedyFor } from './remedies';

export const POD_REFUSED = 'FailedCreate';

const TTL_SECONDS = 600;
const CONFIG = 'plinth.internal/config';
const CAUSE = 'plinth.internal/cause';

export interface JobRun {
  readonly name: string;
  /** Its key in `status.hash`. Without one, the caller keeps its own record of a success. */
  readonly key?: string;
  readonly pod: PodSpec;
  /** What else must make it run again when it changes, such as a password that the pod reads from a Secret. */
  readonly inputs: unknown;
  /** Needed if `inputs` hold a password, as the hash is shown. */
  readonly salt?: string;
  /** Stands for the image, so that another image of one release reruns nothing. */
  readonly release?: number;
  /** A digest of the configuration. When it or the pod changes, a Job that has not succeeded starts again. */
  readonly config: string;
}

export interface JobInputs {
  readonly job: Job | undefined;
  /** All the service's pods. */
  readonly pods: readonly Pod[];
  readonly secrets: readonly string[];
  /** The Events in which Jobs say that a pod was refused. */
  readonly refusals: readonly Event[];
}

/** The pods of Jobs carry the labels that the Services select. A readiness gate that is never set keeps requests away from them. */
export const batchTemplate = (subject: Subject, pod: PodSpec, restartPolicy: string): PodTemplateSpec => ({
  metadata: {
    labels: { ...labelsOf(subject), ...COMPONENT.job },
    annotations: subject.owner.spec.podAnnotations,
  },
  spec: { ...pod, restartPolicy, readinessGates: [{ conditionType: 'plinth.internal/serves-requests' }] },
});

/** Runs a Job once for each hash of its command and inputs. The report must store `recordedHash`. */
export function planJob(subject: Subject, run: JobRun, inputs: JobInputs): Work & { hash: string } {
  const hash = hashOf(run);
  const config = digest([run.config, run.pod, subject.owner.spec.podAnnotations]);
  return { ...workFor(subject, { ...run, config }, inputs, hash), hash };
}

/** What the Job does. Its files, where it runs and what guards it do not count. */
function hashOf({ pod, release, inputs, salt }: JobRun): string {
  const tasks = pod.containers.map(({ image, command, env = [] }) => [
    release ?? image,
    command,
    env.filter(({ name }) => !name.startsWith('PLINTH_')),
  ]);
  return digest([salt, tasks, inputs]);
}

export const podsOf = (job: Job, pods: readonly Pod[]): Pod[] =>
  pods.filter((pod) => controllerOf(pod)?.uid === job.metadata.uid);

/** A Job of ours whose deletion would interrupt nothing. */
export const isRemovable = (subject: Subject, job: Job, pods: readonly Pod[]): boolean =>
  isControlledBy(job, subject.owner) && !podsOf(job, pods).some(isRunning);

/** Deletes a Job that is no longer wanted and would go on trying. One that is running is left to finish. */
export const cancelJob = (subject: Subject, job: Job, pods: readonly Pod[]): Write[] =>
  isRemovable(subject, job, pods) && !isTrue(job.status?.conditions, 'Complete') ? [remove(Job, job)] : [];

/** The kubelet may restart a container after its Job is deleted, and two migrations must never overlap. */
function outlivesItsJob(pod: Pod, absentJob: string): boolean {
  const owner = controllerOf(pod);
  return owner?.kind === Job.kind && !hasEnded(pod) && (owner.name === absentJob || isTerminating(pod));
}

/** A Job has no condition for a pod that it may not make. Each try has another name for the pod. */
const refusalOf = (job: Job, events: readonly Event[]): string | undefined =>
  events
    .findLast(
      ({ reason, involvedObject }) => reason === POD_REFUSED && involvedObject.uid === job.metadata.uid,
    )
    ?.message?.replace(/^.*?Error creating: (pods "[^"]*" is forbidden: )?/, '');

function workFor(
  subject: Subject,
  run: JobRun,
  { job, pods, secrets, refusals }: JobInputs,
  hash: string,
): Work {
  const { name, key, pod, config } = run;
  const ttlSecondsAfterFinished = subject.owner.spec.preserveJobs ? undefined : TTL_SECONDS;
  const recorded = key && own(subject.owner.status?.hash, key);
  const isRecorded = recorded === hash;

  if (!job) {
    if (isRecorded) return { outcome: done };
    // The old hash is withdrawn first. Otherwise going back to the old inputs would seem to need no run.
    if (recorded) return { outcome: IN_PROGRESS };
    const leftover = pods.find((other) => outlivesItsJob(other, name));
    if (leftover)
      return {
        outcome: waiting('EarlierJobRunning', `${nameOf(leftover)} of an earlier Job has to stop first`, {
          awaited: awaiting(leftover),
        }),
      };
    const manifest = {
      metadata: { ...ownedMetadata(subject, name), annotations: { hash, [CONFIG]: config } },
      spec: { ttlSecondsAfterFinished, template: batchTemplate(subject, pod, 'OnFailure') },
    };
    return { writes: [createIfAbsent(Job, manifest, job)], outcome: IN_PROGRESS };
  }
  if (isTerminating(job)) return { outcome: isRecorded ? done : IN_PROGRESS };
  const obstacle = obstacleIn(subject.owner, job);
  if (obstacle) return { outcome: obstacle };

  const ownPods = podsOf(job, pods);
  const conditions = job.status?.conditions;
  const mayBeCured = !isRecorded && !isTrue(conditions, 'Complete') && annotationOf(job, CONFIG) !== config;
  // A hash is withdrawn before any other run begins, so the Job beside a recorded hash is that run.
  const isThisRun = isRecorded || annotationOf(job, 'hash') === hash;
  if (!isThisRun || mayBeCured) {
    // A migration is never interrupted. One that cannot start, or is between two crashes, is not running.
    if (ownPods.some(isRunning))
      return {
        outcome: waiting('EarlierJobRunning', `an earlier ${nameOf(job)} has to finish first`, {
          awaited: awaiting(job),
        }),
      };
    return { writes: [remove(Job, job)], outcome: IN_PROGRESS };
  }

  // The pod is deleted when the Job gives up, so the cause is kept on the Job.
  const diagnosis = diagnose(ownPods, secrets);
  const cause = diagnosis?.cause ?? annotationOf(job, CAUSE);
  const annotations = { ...job.metadata.annotations, ...(cause && { [CAUSE]: cause }) };
  const metadata = { ...job.metadata, annotations };
  const writes = job.spec
    ? [update(Job, { metadata, spec: { ...job.spec, ttlSecondsAfterFinished } }, job)]
    : [];
  if (isRecorded || isTrue(conditions, 'Complete')) return { writes, outcome: done };
  const { remedy, field } = remedyFor(cause ?? '', subject.owner.spec) ?? diagnosis ?? {};
  if (isTrue(conditions, 'Failed')) {
    const why = cause ?? findCondition(conditions, 'Failed')?.message ?? '';
    const details = { remedy: `${remedy ?? 'correct that'}, or delete the Job to try again`, field };
    return { writes, outcome: stalled('JobFailed', `${nameOf(job)} has given up: ${why}`, details) };
  }
  const refusal = ownPods.length === 0 ? refusalOf(job, refusals) : undefined;
  if (refusal) return { writes, outcome: podRefused(nameOf(job), refusal) };
  return {
    writes,
    outcome: cause ? failed('JobFailing', `${nameOf(job)}: ${cause}`, { remedy, field }) : IN_PROGRESS,
  };
}

/** What `status.hash` holds for a Job after its step: its hash once it has succeeded, and `''` while it has to run again. */
export function recordedHash(
  before: string | undefined,
  hash: string,
  outcome: Outcome | undefined,
): string | undefined {
  if (outcome?.kind === 'ready') return hash;
  return outcome && before !== undefined ? '' : before;
}
