import { annotationOf, isTerminating, Job, jsonEqual, nameOf, type PodSpec } from '@plinth/api-kubernetes';
import type { ServiceStatus } from '@plinth/api-openstack';
import { done, ready, stalled, waiting } from '@plinth/conditions';
import { remove, type Step } from '@plinth/runtime';
import type { ServiceInputs } from '../gather';
import { spend, type Work } from '../service';
import { replicasOf } from '../workload/deployment';
import { hasEnded } from '../workload/diagnose';
import { callOff, planJob, podsOf } from '../workload/job';
import { SLEEP } from '../workload/pod';
import { afterStep, ALLOW_IMAGE, chooseCourse, type Course, type Request } from './course';
import { EXAMINE } from './gather';
import { releaseOf, ROLL, stepName, stepsTo, versionIn } from './path';
import { type Build, type ReleaseRecord, recordIn, store } from './record';

/** What a service's Jobs have in common. */
export interface JobSetting {
  /** A pod that gives `args` to the launcher. */
  readonly podFor: (name: string, image: string, args: readonly string[]) => PodSpec;
  /** A digest of the configuration. */
  readonly config: string;
  readonly secrets: readonly string[];
}

export interface ReleasePlan {
  /** What the service runs now, which is the spec's image only once the schema suits it. */
  readonly image: string;
  /** The release that the schema was completed for, or is being made for. */
  readonly release: number;
  /**
   * The schema is `ahead` once it may have a later release's additions, which this one's migrations would not know.
   * It is `in doubt` while the spec's image is unknown or refused, as the database may be that image's.
   */
  readonly schema: 'current' | 'ahead' | 'in doubt';
  /** In the service's ordered steps, before anything that runs `image`. */
  readonly gate: Step;
  /** In them too, after the schema's step. */
  readonly installed: Step;
  /** These name their own needs, so the old release is kept up while they wait. */
  readonly afterwards: readonly Step[];
  readonly irreversible: boolean;
  readonly status: ServiceStatus['release'];
}

const GATE = 'ReleaseReady/record';

/** Takes a service from the release that it runs to that of the spec's image. */
export function planRelease(inputs: ServiceInputs, setting: JobSetting): ReleasePlan {
  const { subject, image, apiPods, deployment, releases, now } = inputs;
  const served = [...apiPods.filter((pod) => !hasEnded(pod)), deployment?.spec?.template];
  const isForced = annotationOf(subject.owner, ALLOW_IMAGE) === image;
  const { course, work } = decide(inputs, setting, {
    path: subject.profile.upgrades,
    record: recordIn(releases.record),
    image,
    predecessor: served.flatMap((pod) => pod?.spec?.containers[0]?.image ?? []).find((old) => old !== image),
    isForced,
    now: now.toISOString(),
  });
  const { record, serving } = course;
  const isInstall = course.kind === 'install';
  // Whoever goes back to an earlier image may restore a backup next, which no Job of the upgrade may meet.
  const step = ['upgrade', 'examine'].includes(course.kind) ? record.upgrade?.step : undefined;
  const active = [course.kind === 'examine' ? EXAMINE : undefined, step];
  const spent = isForced && course.kind === 'keep' ? spend(subject, ALLOW_IMAGE) : [];
  const unwanted = releases.jobs
    .filter(({ metadata }) => !active.includes(metadata.name.slice(inputs.names.deployment.length + 1)))
    .flatMap((job) => callOff(subject, job, inputs.pods));
  const schema = isInstall ? serving : record.current;
  const known = [record.current, record.upgrade, record.examined];
  return {
    image: serving?.image ?? image,
    release: schema ? releaseOf(schema) : 0,
    schema: schemaDuring(course),
    gate: serving
      ? { id: GATE, writes: [save(inputs, record), ...unwanted, ...spent], outcome: done }
      : { id: GATE, ...work },
    installed: {
      id: 'DBSyncReady/record',
      ...(isInstall ? markInstalled(inputs, course.serving) : { outcome: done }),
    },
    afterwards: [
      ...(serving ? [{ id: 'ReleaseReady', needs: [GATE], ...work }] : []),
      ...(course.kind === 'upgrade' ? upgradeSteps(inputs, setting, course) : []),
    ],
    // No way leads back from the step after the roll, nor to the answer of a Job that is deleted.
    irreversible:
      (record.upgrade?.step === ROLL && hasRolled(inputs)) ||
      (work.writes ?? []).some(({ type }) => type === 'delete'),
    status: {
      current: record.current?.version,
      requested: known.find((build) => build?.image === image)?.version,
      step: record.upgrade?.step,
    },
  };
}

/** A first install begins in the pass that learns the release. Any other course waits until that is stored. */
function decide(inputs: ServiceInputs, setting: JobSetting, request: Request) {
  const course = chooseCourse(request);
  const { learned, ...work } = workFor(inputs, setting, course);
  const next = learned && !inputs.releases.record && chooseCourse({ ...request, record: learned });
  return next && next.kind === 'install' ? { course: next, work: { outcome: done } } : { course, work };
}

function schemaDuring({ kind, record }: Course): ReleasePlan['schema'] {
  if (kind === 'install') return 'current';
  if (record.upgrade ?? record.abandoned) return 'ahead';
  return kind === 'keep' ? 'current' : 'in doubt';
}

const save = ({ subject, releases }: ServiceInputs, record: ReleaseRecord) =>
  store(subject, record, releases.record);

/** A record that the gate has only just made can be changed by the next pass. */
const markInstalled = (inputs: ServiceInputs, current: Build): Work =>
  inputs.releases.record
    ? { writes: [save(inputs, { current })], outcome: done }
    : { outcome: waiting('Requested', '') };

interface ReleaseWork extends Work {
  /** The record with the answer of a look-up, which the writes store. */
  readonly learned?: ReleaseRecord;
}

function workFor(inputs: ServiceInputs, setting: JobSetting, course: Course): ReleaseWork {
  switch (course.kind) {
    case 'examine':
      return examine(inputs, setting, course);
    case 'refuse':
      return { outcome: stalled(course.reason, course.message) };
    case 'upgrade': {
      const { from, upgrade } = course;
      const message = `upgrading from ${from.version} to ${upgrade.version}, at the step ${upgrade.step}`;
      const remedy =
        ', which needs a pod of the new release to serve; set replicas above 0, without debugging';
      return {
        outcome: waiting('Requested', message + (upgrade.step === ROLL && isIdle(inputs) ? remedy : '')),
      };
    }
    case 'keep':
    case 'install': {
      const { abandoned } = course.record;
      const note = `the upgrade to ${abandoned ?? ''} was given up, and what it added to the schema stays`;
      return { outcome: abandoned ? ready('Ready', note) : done };
    }
  }
}

function runJob(
  { subject, names, releases, pods }: ServiceInputs,
  { podFor, config, secrets }: JobSetting,
  run: { suffix: string; image: string; args: readonly string[]; attempt?: string },
) {
  const name = `${names.deployment}-${run.suffix}`;
  const job = releases.jobs.find(({ metadata }) => metadata.name === name);
  const pod = podFor(name, run.image, run.args);
  return { job, ...planJob(subject, { name, pod, inputs: run.attempt, config }, { job, pods, secrets }) };
}

/** The Job's pod leaves the version as its termination message. */
function examine(
  inputs: ServiceInputs,
  setting: JobSetting,
  { image, as, record }: Extract<Course, { kind: 'examine' }>,
): ReleaseWork {
  const { job, writes, outcome } = runJob(inputs, setting, { suffix: EXAMINE, image, args: ['release'] });
  const looking = waiting('Requested', `looking up the release of the image ${image}`);
  if (outcome.kind === 'waiting') return { writes, outcome: looking };
  if (outcome.kind !== 'ready' || !job) {
    const wayOut = `. That is the earlier image; to go on without its release, annotate this object with ${ALLOW_IMAGE}=${inputs.image}`;
    return { writes, outcome: { ...outcome, message: outcome.message + (as === 'current' ? wayOut : '') } };
  }

  const pods = podsOf(job, inputs.pods);
  const ended = pods.flatMap(({ status }) => status?.containerStatuses?.[0]?.state?.terminated ?? []);
  const answer = ended.find(({ exitCode }) => exitCode === 0);
  // Either the pod's last change is on its way, or the pod has been collected with its answer.
  if (!answer) return { writes: pods.every(hasEnded) ? [remove(Job, job)] : [], outcome: looking };
  const version = versionIn(answer.message);
  const command = `${inputs.subject.profile.name}-manage --version`;
  if (version === undefined) {
    const message = `${command} printed no version in ${nameOf(job)}; correct the image`;
    return { outcome: stalled('UnknownRelease', message) };
  }
  const learned = { ...record, [as]: { image, version } };
  return { writes: [save(inputs, learned)], outcome: looking, learned };
}

/** No pod is meant to serve, so a rollout shows nothing about the new release. */
const isIdle = ({ subject, deployment }: ServiceInputs): boolean =>
  replicasOf(subject) === 0 || jsonEqual(deployment?.spec?.template.spec?.containers[0]?.command, SLEEP);

/** A Deployment counts as rolled out while its old pods are still stopping. */
function hasRolled(inputs: ServiceInputs): boolean {
  const alive = inputs.apiPods.filter((pod) => !hasEnded(pod));
  return !isIdle(inputs) && alive.length === replicasOf(inputs.subject) && !alive.some(isTerminating);
}

function upgradeSteps(
  inputs: ServiceInputs,
  setting: JobSetting,
  { from, upgrade }: Extract<Course, { kind: 'upgrade' }>,
): Step[] {
  const { upgrades } = inputs.subject.profile;
  const steps = stepsTo(upgrades, releaseOf(upgrade));
  const position = steps.map(stepName).indexOf(upgrade.step);
  const next = afterStep(upgrades, from, upgrade);
  const advance = {
    writes: [save(inputs, next)],
    outcome: done,
    notice: next.upgrade
      ? undefined
      : { reason: 'Upgraded', message: `Upgraded from ${from.version} to ${upgrade.version}` },
  };
  return steps.flatMap((step, index): Step[] => {
    if (step === ROLL)
      return index === position && hasRolled(inputs)
        ? [{ id: 'DeploymentReady/upgrade', needs: ['DeploymentReady'], ...advance }]
        : [];
    const id = step.condition;
    if (index < position) return [{ id, outcome: done }];
    // ReleaseReady waits all through an upgrade, so this shows as not started.
    if (index > position) return [{ id, needs: ['ReleaseReady'], outcome: done }];
    const run = { suffix: step.name, image: upgrade.image, args: step.args, attempt: upgrade.started };
    const { writes, outcome } = runJob(inputs, setting, run);
    return [{ id, needs: [GATE], ...(outcome.kind === 'ready' ? advance : { writes, outcome }) }];
  });
}
