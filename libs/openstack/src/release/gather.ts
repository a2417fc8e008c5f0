import { ConfigMap, Job } from '@plinth/api-kubernetes';
import { beside, type Reader } from '@plinth/runtime';
import type { Subject } from '../service/subject';
import { recordName } from './record';

export const EXAMINE = 'release';

/** The Jobs that a change of image may run. `prefix` is the Deployment's name. */
export const releaseJobNames = ({ profile: { upgrades } }: Subject, prefix: string): string[] =>
  [EXAMINE, ...[...upgrades.before, ...upgrades.after].map(({ name }) => name)].map(
    (suffix) => `${prefix}-${suffix}`,
  );

export interface ReleaseInputs {
  readonly record: ConfigMap | undefined;
  readonly jobs: readonly Job[];
}

export async function gatherRelease(subject: Subject, prefix: string, read: Reader): Promise<ReleaseInputs> {
  const recordRef = beside(subject.owner, recordName(subject));
  const [cached, ...jobs] = await Promise.all([
    read.get(ConfigMap, recordRef),
    ...releaseJobNames(subject, prefix).map((name) => read.get(Job, beside(subject.owner, name))),
  ]);
  // Without a record, new keys may be made. So its absence is confirmed with the API server.
  const record = cached ?? (await read.get(ConfigMap, recordRef, { fresh: true }));
  return { record, jobs: jobs.flatMap((job) => job ?? []) };
}
