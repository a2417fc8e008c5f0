import { type Kind, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { awaiting, findCondition, type Outcome, type SeverityCondition, waiting } from '@plinth/conditions';
import type { Work } from '@plinth/runtime';
import { removeFinalizers } from '../finalizers';
import type { Subject } from '../service/subject';

// The waits for mariadb-operator that a schema and an account have in common.

export function waitingForOperator(
  object: KubeObject & { status?: { conditions?: SeverityCondition[] } },
): Outcome {
  const said = findCondition(object.status?.conditions, 'Ready');
  const quote = said?.status === 'False' ? `, which says: ${said.message ?? ''}` : '';
  return waiting('WaitingForDatabase', `waiting for mariadb-operator on ${nameOf(object)}${quote}`, {
    awaited: awaiting(object),
  });
}

/** What mariadb-operator puts on an account's MariaDBDatabase. It puts it on the next one too. */
export const finalizerOfAccount = ({ metadata }: KubeObject): string =>
  `openstack.org/mariadbaccount-${metadata.name}`;

/** Lets an object that is being deleted go, so that it can be made again. */
export const allowDeletion = (
  subject: Subject,
  kind: Kind,
  live: KubeObject,
  others: readonly string[] = [],
): Work => ({
  writes: removeFinalizers(kind, [live], [...subject.profile.finalizers, ...others]),
  outcome: waiting('Deleting', `${nameOf(live)} is being deleted, and is made again once it is gone`, {
    awaited: awaiting(live),
  }),
});
