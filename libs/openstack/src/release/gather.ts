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
  const [record, ...jobs] = await Promise.all([
    read.get(ConfigMap, refTo(subject, recordName(subject))),
    ...releaseJobNames(subject, prefix).map((name) => read.get(Job, refTo(subject, name))),
  ]);
  return { record, jobs: jobs.flatMap((job) => job ?? []) };
}
