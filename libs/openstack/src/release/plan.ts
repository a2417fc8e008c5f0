import { annotationOf, type EnvVar, hasEnded, isTerminating, jsonEqual } from '@plinth/api-kubernetes';
import type { ServiceStatus } from '@plinth/api-openstack';
import { done, ready, waiting } from '@plinth/conditions';
import type { Step, Work, Write } from '@plinth/runtime';
import { IN_PROGRESS } from '../outcomes';
import type { ServiceInputs } from '../service/inputs';
import { STEPS } from '../service/steps';
import { removeAnnotation } from '../service/subject';
import { replicasOf } from '../workload/deployment';
import { cancelJob } from '../workload/job';
import { SLEEP } from '../workload/pod';
import { afterStep, ALLOW_IMAGE, ALLOW_NEW_SCHEMA, buildOf, chooseCourse, type Course } from './course';
import { EXAMINE } from './gather';
import { examine, type JobSetting, runJob, save, schemaMayBe } from './jobs';
import { releaseOf, ROLL, stepName, stepsTo } from './path';
import { buildIn, recordIn } from './record';

export interface ReleasePlan {
  /** What the service runs now, which is the spec's image only once the schema suits it. */
  readonly image: string;
  /** The release that the schema was completed for, or is being made for. */
  readonly release: number | undefined;
  /**
   * The schema is `ahead` once it may have a later release's additions, which this one's migrations would not know.
   * It is `in doubt` while the spec's image is unknown or refused, as the database may be that image's.
   */
  readonly schema: 'current' | 'ahead' | 'in doubt';
  /** What the sync of the schema may find in the database. */
  readonly guard: readonly EnvVar[];
  /** In the service's ordered steps, before anything that runs `image`. */
  readonly gate: Step;
  /** In them too, after the schema's step. */
  readonly installed: Step;
  /** These name their own needs, so the old release is kept up while they wait. */
  readonly afterwards: readonly Step[];
  readonly irreversible: boolean;
  readonly status: ServiceStatus['release'];
}

/** Takes a service from the release that it runs to that of the spec's image. */
export function planRelease(inputs: ServiceInputs, setting: JobSetting): ReleasePlan {
  const { subject, image, apiPods, deployment, release, now } = inputs;
  const served = [...apiPods.filter((pod) => !hasEnded(pod)), deployment?.spec?.template];
  const isForced = annotationOf(subject.owner, ALLOW_IMAGE) === image;
  const stored = recordIn(release.record);
  const course = chooseCourse({
    path: subject.profile.upgrades,
    record: stored,
    image,
    predecessor: served.flatMap((pod) => pod?.spec?.containers[0]?.image ?? []).find((old) => old !== image),
    isForced,
    now: now.toISOString(),
  });
  const work = workFor(inputs, setting, course);
  const { record, serving } = course;
  const isInstall = course.kind === 'install';
  // After a return to an earlier image, a backup may be restored. So the upgrade's Jobs are cancelled.
  const step = ['upgrade', 'examine'].includes(course.kind) ? record.upgrade?.step : undefined;
  const active = [course.kind === 'examine' || lacksMigrations(course) ? EXAMINE : undefined, step];
  const spent = isForced && course.kind === 'keep' ? removeAnnotation(subject, ALLOW_IMAGE) : [];
  const unwanted = release.jobs
    .filter(({ metadata }) => !active.includes(metadata.name.slice(inputs.names.deployment.length + 1)))
    .flatMap((job) => cancelJob(subject, job, inputs.pods));
  const gate = serving ? { writes: [save(inputs, record), ...unwanted, ...spent], outcome: done } : work;
  const mayMigrate = isForced || stored.renewed !== undefined;
  const schema = isInstall ? serving : record.current;
  return {
    image: serving?.image ?? image,
    release: schema && releaseOf(schema),
    schema: schemaDuring(course),
    guard: schemaMayBe(isInstall ? ['empty', ...(mayMigrate ? (['older'] as const) : [])] : []),
    gate: { ...STEPS.releaseRecord, ...(planRenewal(inputs, course) ?? gate) },
    installed: {
      ...STEPS.schemaRecord,
      writes: isInstall ? [save(inputs, { current: course.serving })] : [],
      outcome: done,
    },
    afterwards: [
      ...(serving ? [{ ...STEPS.release, needs: [STEPS.releaseRecord.id], ...work }] : []),
      ...(course.kind === 'upgrade' ? upgradeSteps(inputs, setting, course) : []),
    ],
    // The step after the roll cannot be undone, and deleting a Job loses its answer.
    irreversible: (record.upgrade?.step === ROLL && hasRolled(inputs)) || deletes(work.writes),
    status: {
      current: record.current?.version,
      requested: buildIn(record, image)?.version,
      step: record.upgrade?.step,
    },
  };
}

/** Forgets the schema's release, which makes the next sync a first one. */
function planRenewal(inputs: ServiceInputs, { record, serving }: Course): Work | undefined {
  const { subject, image, now } = inputs;
  if (annotationOf(subject.owner, ALLOW_NEW_SCHEMA) !== 'true') return undefined;
  const known = buildIn(record, image) ?? serving;
  const next = { examined: known && buildOf(known), renewed: now.toISOString() };
  return {
    writes: [save(inputs, next), ...removeAnnotation(subject, ALLOW_NEW_SCHEMA)],
    outcome: IN_PROGRESS,
    notice: {
      reason: 'NewSchema',
      message: 'A schema that is missing or older will now be made or migrated',
    },
  };
}

const deletes = (writes: readonly Write[] = []): boolean => writes.some(({ type }) => type === 'delete');

function schemaDuring({ kind, record }: Course): ReleasePlan['schema'] {
  if (kind === 'install') return 'current';
  if (record.upgrade ?? record.abandoned) return 'ahead';
  return kind === 'keep' ? 'current' : 'in doubt';
}

/** The next upgrade checks the database against them, so they are looked up where a record has none. */
const lacksMigrations = ({ kind, record }: Course) =>
  kind === 'keep' && record.current?.migrations === undefined;

function workFor(inputs: ServiceInputs, setting: JobSetting, course: Course): Work {
  switch (course.kind) {
    case 'examine':
      return examine(inputs, setting, course);
    case 'refuse':
      return { outcome: course.refusal };
    case 'upgrade': {
      const { from, upgrade } = course;
      const cause = `upgrading from ${from.version} to ${upgrade.version}, at the step ${upgrade.step}`;
      if (upgrade.step !== ROLL || !isIdle(inputs)) return { outcome: waiting('Upgrading', cause) };
      const details = { remedy: 'set replicas above 0, without debugging', field: 'spec.replicas' };
      return {
        outcome: waiting('Upgrading', `${cause}, which needs a pod of the new release to serve`, details),
      };
    }
    case 'keep':
    case 'install': {
      const { abandoned } = course.record;
      const note = `the upgrade to ${abandoned ?? ''} was given up, and what it added to the schema stays`;
      const { record } = course;
      const lookUp =
        lacksMigrations(course) &&
        examine(inputs, setting, { kind: 'examine', as: 'current', image: inputs.image, record });
      return { writes: lookUp ? lookUp.writes : [], outcome: abandoned ? ready('Ready', note) : done };
    }
  }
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
        ? [{ ...STEPS.upgradeRoll, needs: [STEPS.deployment.id], ...advance }]
        : [];
    const id = step.condition;
    if (index < position) return [{ id, outcome: done }];
    // ReleaseReady waits all through an upgrade, so this shows as not started.
    if (index > position) return [{ id, needs: [STEPS.release.id], outcome: done }];
    const env = schemaMayBe(['older'], from.migrations);
    const run = { suffix: step.name, image: upgrade.image, args: step.args, attempt: upgrade.started, env };
    const { writes, outcome } = runJob(inputs, setting, run);
    return [
      { id, needs: [STEPS.releaseRecord.id], ...(outcome.kind === 'ready' ? advance : { writes, outcome }) },
    ];
  });
}
