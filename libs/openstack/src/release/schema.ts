import type { PodSpec } from '@plinth/api-kubernetes';
import { done } from '@plinth/conditions';
import type { Step } from '@plinth/runtime';
import type { DatabaseConnection } from '../database/connection';
import type { ServiceInputs } from '../gather';
import { planJob } from '../workload/job';
import type { JobSetting, ReleasePlan } from './plan';

/** The ordered steps that leave a schema which `release.image` can run on. `pod` migrates it all at once. */
export function planSchemaSync(
  { subject, names, dbSync, pods }: ServiceInputs,
  { config, secrets }: JobSetting,
  release: ReleasePlan,
  { pod, connection }: { pod: PodSpec; connection: DatabaseConnection },
) {
  const [key, step] = ['dbsync', 'DBSyncReady'];
  const { hash, ...work } = planJob(
    subject,
    { name: names.dbSync, key, pod, inputs: connection, release: release.release, config },
    { job: dbSync, pods, secrets },
  );
  const sequence: Step[] = [
    release.gate,
    { id: step, ...(release.isSchemaAhead ? { outcome: done } : work) },
    release.installed,
  ];
  return { sequence, job: { key, hash, step } };
}
