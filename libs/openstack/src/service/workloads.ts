import { dropOldRevisions } from '../config/revision';
import type { DatabaseConnection } from '../database/connection';
import { planRelease } from '../release/plan';
import { recordIn } from '../release/record';
import { planSchemaSync } from '../release/schema';
import { commonMounts, joinMounts } from '../workload/pod';
import { planRollout } from '../workload/rollout';
import type { Configuration } from './hooks';
import type { ServiceInputs } from './inputs';
import { jobPods, type Rendered, releaseOfImage } from './render';

/** The Jobs and the API pods that run on the rendered files. `secrets` are kept out of what their logs say. */
export function planWorkloads(
  inputs: ServiceInputs,
  configuration: Configuration,
  { revision, inputHash, processes }: Rendered,
  { connection, secrets }: { connection: DatabaseConnection; secrets: readonly string[] },
) {
  const { subject, names, refusals } = inputs;
  const { server = {} } = configuration;
  const mounts = joinMounts(commonMounts(subject, revision), configuration.mounts ?? joinMounts());
  const { renewed } = recordIn(inputs.release.record);
  const jobs = { podFor: jobPods(inputs, mounts), config: inputHash, secrets, refusals, renewed };
  const release = planRelease(inputs, jobs);
  const pod = jobs.podFor(names.dbSync, release.image, subject.profile.syncSchema, {
    asleep: configuration.isSyncAsleep,
    env: release.guard,
  });
  const schema = planSchemaSync(inputs, jobs, release, { pod, connection });
  const oldRevisions = dropOldRevisions(subject, inputs.revisions, revision, inputs.pods);
  const rollout = planRollout(inputs, {
    ...server,
    image: release.image,
    release: releaseOfImage(inputs, release.image),
    processes,
    dropUnused: [...(server.dropUnused ?? []), ...oldRevisions],
    mounts: [mounts, ...(server.mounts ?? [])],
    inputHash,
    secrets,
  });
  const workload = { revision: rollout.revision, isAsleep: server.asleep ?? false, connection };
  return { jobs, release, schema, rollout, workload };
}
