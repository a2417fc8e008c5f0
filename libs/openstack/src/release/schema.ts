import { Job, own, type PodSpec } from '@plinth/api-kubernetes';
import { done } from '@plinth/conditions';
import { remove, type Work } from '@plinth/runtime';
import type { DatabaseConnection } from '../database/connection';
import { saltOf } from '../passwords';
import type { ServiceInputs } from '../service/inputs';
import { STEPS } from '../service/steps';
import { cancelJob, isRemovable, planJob } from '../workload/job';
import type { JobSetting } from './jobs';
import type { ReleasePlan } from './plan';

/** The ordered steps that leave a schema which `release.image` can run on. `pod` migrates it all at once. */
export function planSchemaSync(
  { subject, names, dbSync, pods, database }: ServiceInputs,
  setting: JobSetting,
  release: ReleasePlan,
  { pod, connection }: { pod: PodSpec; connection: DatabaseConnection },
) {
  const key = 'dbsync';
  const step = STEPS.schema;
  const { hash, ...work } = planJob(
    subject,
    {
      name: names.dbSync,
      key,
      pod,
      inputs: [connection, setting.renewed],
      salt: saltOf(database.secret),
      release: release.release,
      config: setting.config,
    },
    { ...setting, job: dbSync, pods },
  );
  const around = (sync: Work, toRecord: string) => ({
    sequence: [release.gate, { ...step, ...sync }, release.installed],
    job: { key, hash: toRecord, step },
  });
  if (release.schema === 'current') return around(work, hash);

  // In both other cases nothing is migrated, and the pods go on following the spec.
  if (release.schema === 'in doubt') {
    const writes = dbSync ? cancelJob(subject, dbSync, pods) : [];
    return around({ writes, outcome: done }, own(subject.owner.status?.hash, key) ?? '');
  }
  // The last run is forgotten, so that a forced return to its release has to run it again.
  const isOver = dbSync && isRemovable(subject, dbSync, pods);
  return around({ writes: isOver ? [remove(Job, dbSync)] : [], outcome: done }, '');
}
