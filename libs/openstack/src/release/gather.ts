import { ConfigMap, Job } from '@plinth/api-kubernetes';
import type { Reader } from '@plinth/runtime';
import { refTo, type Subject } from '../service';
import { recordName } from './record';

export const EXAMINE = 'release';

/** The Jobs that a change of image may run. `prefix` is the Deployment's name. */
export const releaseJobNames = ({ profile: { upgrades } }: Subject, prefix: string): string[] =>
  [EXAMINE, ...[...upgrades.before, ...upgrades.after].map(({ name }) => name)].map(
    (suffix) => `${prefix}-${suffix}`,
  );

export async function gatherRelease(subject: Subject, prefix: string, read: Reader) {
  const recordRef = refTo(subject, recordName(subject));
  const [cached, ...jobs] = await Promise.all([
    read.get(ConfigMap, recordRef),
    ...releaseJobNames(subject, prefix).map((name) => read.get(Job, refTo(subject, name))),
  ]);
  // No record means no schema, and with that new keys. So a cache that lags is not believed.
  const record = cached ?? (await read.get(ConfigMap, recordRef, { fresh: true }));
  return { record, jobs: jobs.flatMap((job) => job ?? []) };
}
