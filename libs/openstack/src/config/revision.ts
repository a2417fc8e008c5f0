// A pod's files are in Secrets that are named after their content. So a change reaches new pods only.
import {
  compareText,
  controllerOf,
  digest,
  hasEnded,
  isControlledBy,
  labelOf,
  type Pod,
  Secret,
  secretData,
} from '@plinth/api-kubernetes';
import { combine, ensure, type Reader, remove, type Work, type Write } from '@plinth/runtime';
import { ownedMetadata, ownerLabelsOf, type Subject } from '../service/subject';
import type { Files } from './files';

/** One Secret of files. */
export interface Frozen {
  readonly name: string;
  readonly files: Files;
}

export interface Revision {
  readonly config: Frozen;
  readonly scripts: Frozen;
}

const KINDS = ['config-data', 'scripts'] as const;

/** `identity` is what the name follows. It needs a salt if the files hold a password. */
export const freeze = (
  { owner }: Subject,
  kind: (typeof KINDS)[number],
  files: Files,
  identity: unknown = files,
): Frozen => ({ name: `${owner.metadata.name}-${kind}-${digest(identity).slice(0, 10)}`, files });

/** A Secret's key cannot have a slash. */
export const keyOf = (path: string): string => path.replaceAll('/', '_');

/** Where each file is in the service's folder. */
export const itemsOf = ({ profile }: Subject, { files }: Frozen): { key: string; path: string }[] =>
  Object.keys(files)
    .sort(compareText)
    .map((path) => ({
      key: keyOf(path),
      path: path === 'custom.conf' ? `${profile.name}.conf.d/${path}` : path,
    }));

/** The Secrets of all revisions, and the two that the original wrote, whose names have no digest. */
export async function gatherRevisions({ owner }: Subject, read: Reader): Promise<Secret[]> {
  const { namespace, name } = owner.metadata;
  const lists = KINDS.map(async (kind) => {
    const namePrefix = `${name}-${kind}`;
    const found = await read.list(Secret, { namespace, namePrefix });
    return found.filter(({ metadata }) => /^(-[0-9a-f]{10})?$/.test(metadata.name.slice(namePrefix.length)));
  });
  return (await Promise.all(lists)).flat();
}

/** Backups drop owner references, and keep labels. */
export const isRestoredRevision = ({ profile, owner }: Subject, secret: Secret): boolean =>
  !controllerOf(secret) && labelOf(secret, `${profile.name}.openstack.org/name`) === owner.metadata.name;

export function planRevision(subject: Subject, live: readonly Secret[], revision: Revision): Work {
  const works = [revision.scripts, revision.config].map(({ name, files }) => {
    const byKey = Object.entries(files).map(([path, text]) => [keyOf(path), text] as const);
    const manifest = {
      metadata: ownedMetadata(subject, name, ownerLabelsOf(subject)),
      data: secretData(Object.fromEntries(byKey)),
    };
    return ensure(
      subject.owner,
      Secret,
      manifest,
      live.find(({ metadata }) => metadata.name === name),
    );
  });
  return combine(...works);
}

/** Call it only once a rollout is over. Until then, an old ReplicaSet may make a pod at any time. */
export function dropOldRevisions(
  subject: Subject,
  live: readonly Secret[],
  revision: Revision,
  pods: readonly Pod[],
): Write[] {
  const mounted = pods
    .filter((pod) => !hasEnded(pod))
    .flatMap(({ spec }) => spec?.volumes ?? [])
    .map(({ secret }) => secret?.secretName);
  const kept = [revision.config.name, revision.scripts.name, ...mounted];
  return live
    .filter((secret) => isControlledBy(secret, subject.owner) || isRestoredRevision(subject, secret))
    .filter(({ metadata }) => !kept.includes(metadata.name))
    .map((secret) => remove(Secret, secret));
}
