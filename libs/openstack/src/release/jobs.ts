// The Jobs that a change of image runs, and the answer of the one that looks up its release.
import { type EnvVar, type Event, hasEnded, Job, nameOf, type PodSpec } from '@plinth/api-kubernetes';
import { stalled, waiting } from '@plinth/conditions';
import { remove, type Work } from '@plinth/runtime';
import type { ServiceInputs } from '../service/inputs';
import { planJob, podsOf } from '../workload/job';
import { environment } from '../workload/pod';
import { ALLOW_IMAGE, type Course } from './course';
import { EXAMINE } from './gather';
import { versionIn } from './path';
import { type ReleaseRecord, store } from './record';

/** What a service's Jobs have in common. */
export interface JobSetting {
  /** A pod that gives `args` to the launcher. */
  readonly podFor: (
    name: string,
    image: string,
    args: readonly string[],
    options?: { asleep?: boolean; env?: readonly EnvVar[] },
  ) => PodSpec;
  /** A digest of the configuration. */
  readonly config: string;
  readonly secrets: readonly string[];
  readonly refusals: readonly Event[];
  /** Changes when the schema is to be made anew. */
  readonly renewed: string | undefined;
}

/** What is recorded for an image that has none of Alembic's. */
const NO_MIGRATIONS = '-';

/** What a Job may find in the database before it migrates: these states beside `current`, and these migrations. */
export const schemaMayBe = (states: readonly ('empty' | 'older')[], migrations?: string): EnvVar[] =>
  environment({
    PLINTH_SCHEMA_MAY_BE: ['current', ...states].join(' '),
    ...(migrations && migrations !== NO_MIGRATIONS && { PLINTH_SCHEMA_HAS: migrations }),
  });

export const save = ({ subject, release }: ServiceInputs, record: ReleaseRecord) =>
  store(subject, record, release.record);

export function runJob(
  { subject, names, release, pods }: ServiceInputs,
  setting: JobSetting,
  run: { suffix: string; image: string; args: readonly string[]; attempt?: string; env?: readonly EnvVar[] },
) {
  const name = `${names.deployment}-${run.suffix}`;
  const job = release.jobs.find(({ metadata }) => metadata.name === name);
  const { podFor, config } = setting;
  const pod = podFor(name, run.image, run.args, { env: run.env });
  return { job, ...planJob(subject, { name, pod, inputs: run.attempt, config }, { ...setting, job, pods }) };
}

/** The Job's pod leaves the version as its termination message. */
export function examine(
  inputs: ServiceInputs,
  setting: JobSetting,
  { image, as, record }: Extract<Course, { kind: 'examine' }>,
): Work {
  const { job, writes, outcome } = runJob(inputs, setting, { suffix: EXAMINE, image, args: ['release'] });
  const looking = waiting('LookingUpRelease', `looking up the release of the image ${image}`);
  if (outcome.kind === 'waiting') return { writes, outcome: looking };
  if (outcome.kind !== 'ready' || !job) {
    const remedy = `this is the earlier image, so to go on without its release, annotate this object with ${ALLOW_IMAGE}=${inputs.image}`;
    if (as !== 'current') return { writes, outcome };
    return {
      writes,
      outcome: { ...outcome, remedy: outcome.remedy ? `${outcome.remedy}; ${remedy}` : remedy },
    };
  }

  const pods = podsOf(job, inputs.pods);
  const ended = pods.flatMap(({ status }) => status?.containerStatuses?.[0]?.state?.terminated ?? []);
  const answer = ended.find(({ exitCode }) => exitCode === 0);
  // Either the pod's last change is on its way, or the pod has been collected with its answer.
  if (!answer) return { writes: pods.every(hasEnded) ? [remove(Job, job)] : [], outcome: looking };
  const version = versionIn(answer.message);
  const command = `${inputs.subject.profile.name}-manage --version`;
  if (version === undefined) {
    const details = { remedy: 'correct the image', field: 'spec.containerImage' };
    return { outcome: stalled('UnknownRelease', `${command} printed no version in ${nameOf(job)}`, details) };
  }
  const migrations = /^migrations: ([\w ]+)$/m.exec(answer.message ?? '')?.[1] ?? NO_MIGRATIONS;
  return { writes: [save(inputs, { ...record, [as]: { image, version, migrations } })], outcome: looking };
}
