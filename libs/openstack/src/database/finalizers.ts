import { finalizersOf } from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase } from '@plinth/api-openstack';
import { discard, type Write } from '@plinth/runtime';
import { removeFinalizers } from '../finalizers';
import type { Subject } from '../service/subject';
import { accountName, type DatabaseInputs } from './gather';

/** Gives up the account and schema of an earlier spec. It must wait for the rollout, as mariadb-operator then drops the user that old pods log in as. */
export function dropUnusedDatabase(
  subject: Subject,
  { protocol, database, accounts }: DatabaseInputs,
): Write[] {
  const { finalizers } = subject.profile;
  const unused = accounts.filter(
    ({ metadata }) => protocol !== 'account' || metadata.name !== accountName(subject),
  );
  const hasSchema =
    protocol === 'external' && database && finalizersOf(database).some((name) => finalizers.includes(name));
  return [
    ...removeFinalizers(MariaDbAccount, unused, finalizers),
    ...(hasSchema
      ? [
          ...removeFinalizers(MariaDbDatabase, [database], finalizers),
          // An account would hold it, and the external login may be that account's.
          ...(accounts.length > 0 ? [] : (discard(subject.owner, MariaDbDatabase, database).writes ?? [])),
        ]
      : []),
  ];
}

/** For the owner's deletion. The schema and its data stay. */
export const removeDatabaseFinalizers = (
  { profile }: Subject,
  { databases, accounts }: DatabaseInputs,
): Write[] => [
  ...removeFinalizers(MariaDbAccount, accounts, profile.finalizers),
  ...removeFinalizers(MariaDbDatabase, databases, profile.finalizers),
];
